//! Bit ranges of saved registers.

use wavetap_core::Bits;

use crate::Register;

/// Some bits of a saved 32-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub register: Register,
    pub bits: Bits,
}

impl Field {
    /// Both ends are included.
    pub const fn range(register: Register, first: u8, last: u8) -> Self {
        Self { register, bits: Bits::range(first, last) }
    }

    pub const fn bit(register: Register, index: u8) -> Self {
        Self::range(register, index, index)
    }

    pub const fn mask(self) -> u32 {
        self.bits.mask() as u32
    }

    /// The register's `word` with these bits set to `value`.
    pub const fn replace(self, word: u32, value: u32) -> u32 {
        self.bits.replace(word as u64, value as u64) as u32
    }
}
