use crate::{Bits, Generation, Target};

const MAGIC: Bits = Bits::range(0, 12);
const VERSION: Bits = Bits::range(13, 15);
const SIMD_MASK: Bits = Bits::range(16, 19);
const CU: Bits = Bits::range(20, 24);
const ENGINE: Bits = Bits::range(26, 31);
const DOUBLE_BUFFERED: Bits = Bits::range(32, 32);
/// Some tools write 0 instead.
const MAGIC_NUMBER: u64 = 0x11;

/// The word in front of a gfx9 trace. The capturing software writes it, as that hardware writes no header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gfx9Header {
    /// As [`Target::trace_version`] gives it.
    pub version: u8,
    /// The traced SIMDs.
    pub simd_mask: u8,
    /// The compute unit whose instructions are traced.
    pub cu: u8,
    /// The shader engine, counted over all XCCs.
    pub engine: u8,
    /// The capture switched between two buffers.
    pub double_buffered: bool,
}

impl Gfx9Header {
    /// The header of engine 0, with all four SIMDs of one compute unit traced.
    pub fn new(version: u8, cu: u8) -> Self {
        Self { version, simd_mask: 0xf, cu, engine: 0, double_buffered: false }
    }

    /// Reads the first eight bytes of a trace, as a little-endian word, if they are such a header.
    pub fn from_word(word: u64) -> Option<Self> {
        let field = |bits: Bits| bits.of(word) as u8;
        let version = field(VERSION);
        let is_known = Target::from_trace_version(Generation::Gfx9, version).is_some();
        (matches!(MAGIC.of(word), 0 | MAGIC_NUMBER) && is_known).then(|| Self {
            version,
            simd_mask: field(SIMD_MASK),
            cu: field(CU),
            engine: field(ENGINE),
            double_buffered: field(DOUBLE_BUFFERED) != 0,
        })
    }

    /// The word to write.
    pub fn to_word(self) -> u64 {
        MAGIC.place(MAGIC_NUMBER)
            | VERSION.place(self.version.into())
            | SIMD_MASK.place(self.simd_mask.into())
            | CU.place(self.cu.into())
            | ENGINE.place(self.engine.into())
            | DOUBLE_BUFFERED.place(self.double_buffered.into())
    }
}
