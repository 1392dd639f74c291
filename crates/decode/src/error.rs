use std::io;

/// Why a trace cannot be decoded at all. Damage further in is reported by the [`Summary`](crate::Summary).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is not even a header.
    #[error("too short for a thread trace: expected at least 8 bytes, found {0}")]
    TooShort(usize),
    /// The first eight bytes are no known header.
    #[error("not a thread trace: expected a gfx9 to gfx1250 trace header at offset 0, found {0:#018x}")]
    UnknownHeader(u64),
    /// The generation is known, but not its tokens.
    #[error("traces of {0} are not supported")]
    Unsupported(wavetap_core::Generation),
    /// The bytes to cut out are none, or not all in the trace.
    #[error("cannot cut out bytes {} to {} of a trace of {size} bytes", bytes.start, bytes.end)]
    OutsideTrace {
        /// Those asked for.
        bytes: std::ops::Range<u64>,
        /// The size of the trace.
        size: u64,
    },
    /// The input failed.
    #[error("cannot read at offset {offset}: {cause}")]
    Read {
        /// How many bytes had been read.
        offset: u64,
        /// The input's own error.
        cause: io::Error,
    },
    /// What follows a gfx9 header is other data, as in a buffer that the hardware never wrote to.
    #[error("not a thread trace: expected tokens behind the gfx9 header at offset 8, found other data")]
    NotTokens,
}
