use wavetap_core::GpuAddress;

use crate::{AddressSpace, Register};

/// Why an instruction, register or address could not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Global memory is not there.
    #[error("cannot access {size} bytes at {address}")]
    Memory {
        /// Where the access starts.
        address: GpuAddress,
        /// How long it is.
        size: usize,
    },
    /// The architecture or the wave has no such register.
    #[error("register {} is not available", .0.number())]
    UnavailableRegister(Register),
    /// A value does not have the size of its register.
    #[error("expected a register value of {expected} bytes, found {found}")]
    RegisterSize {
        /// The size of the register.
        expected: usize,
        /// The size of the value.
        found: usize,
    },
    /// A per-lane address came with no lane, or with one that the wave lacks.
    #[error("expected a lane below {lane_count}")]
    InvalidLane {
        /// How many lanes the wave has.
        lane_count: u32,
    },
    /// An address lies outside the wave's LDS or scratch, or has no equivalent in another space.
    #[error("{address:#x} in {} memory is out of reach", .space.name())]
    OutOfReach {
        /// The space of the address.
        space: AddressSpace,
        /// The address.
        address: u64,
    },
    /// An instruction address is not a multiple of four.
    #[error("expected an instruction address that is a multiple of 4, found {0}")]
    Misaligned(GpuAddress),
    /// The bytes are no instruction of this architecture, or are cut short.
    #[error("illegal instruction")]
    IllegalInstruction,
}
