use std::{fmt, io};

use wavetap_core::{GpuAddress, Target};

use crate::{MemoryError, Role, Shape};

/// Why a trace cannot be set up or read back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of its range, on any GPU or on this one.
    #[error(transparent)]
    Option(#[from] InvalidOption),
    /// The GPU's trace registers are not known.
    #[error(
        "cannot trace on {0}; expected gfx900, gfx902, gfx906, gfx908, gfx90a, gfx94x, gfx950, gfx10xx, \
         gfx11xx or gfx120x"
    )]
    UnsupportedGpu(Target),
    /// No product is on record for this target.
    #[error("the usual number of shader engines and CUs of {0} is not known")]
    NoUsualShape(Target),
    /// The GPU's description contradicts itself, or exceeds what the hardware can address.
    #[error(
        "{target} cannot have {shape}; expected 1 to 64 engines, spread evenly over 1 to 8 XCCs (one from \
         gfx10 on), with a CU in every array"
    )]
    ImpossibleShape {
        /// The GPU.
        target: Target,
        /// What it was said to have.
        shape: Shape,
    },
    /// A buffer lies where the hardware cannot be pointed.
    #[error(
        "the {role} address must be a multiple of {alignment} and its {bytes} bytes must end below 2^48, found {address}"
    )]
    Address {
        /// Which buffer.
        role: Role,
        /// Where it starts.
        address: GpuAddress,
        /// Its size.
        bytes: u64,
        /// The alignment that it needs.
        alignment: u64,
    },
    /// The caller's memory refused an allocation.
    #[error("cannot allocate {bytes} bytes for the {role} buffer")]
    Allocate {
        /// Which buffer.
        role: Role,
        /// Its size.
        bytes: u64,
        /// What the memory said.
        source: MemoryError,
    },
    /// The caller's memory refused a read or a write.
    #[error("cannot access {bytes} bytes at offset {offset} of the {role} buffer")]
    Access {
        /// Which buffer.
        role: Role,
        /// Where the access starts.
        offset: u64,
        /// Its size.
        bytes: usize,
        /// What the memory said.
        source: MemoryError,
    },
    /// A stream cannot be wrapped in an AQL packet.
    #[error(transparent)]
    Stream(#[from] wavetap_pm4::BufferError),
    /// The writer that was to take a trace failed.
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// An option that is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{option} must be {expected}, found {found}")]
#[non_exhaustive]
pub struct InvalidOption {
    /// The option in words, such as `target CU`.
    pub option: &'static str,
    /// The values that it takes.
    pub expected: String,
    /// The value that it has.
    pub found: String,
}

impl InvalidOption {
    pub(crate) fn new(option: &'static str, expected: impl fmt::Display, found: impl fmt::Display) -> Self {
        Self { option, expected: expected.to_string(), found: found.to_string() }
    }
}
