//! Bit ranges of words and of registers.

use crate::Register;

/// An inclusive range of bits in a 32-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub high: u32,
    pub low: u32,
}

pub(crate) const fn bits(high: u32, low: u32) -> Bits {
    Bits { high, low }
}

pub(crate) const fn bit(index: u32) -> Bits {
    bits(index, index)
}

impl Bits {
    pub const fn mask(self) -> u32 {
        (u32::MAX >> (31 - self.high)) & (u32::MAX << self.low)
    }

    pub const fn get(self, word: u32) -> u32 {
        (word & self.mask()) >> self.low
    }

    pub const fn is_set(self, word: u32) -> bool {
        word & self.mask() != 0
    }

    pub const fn replace(self, word: u32, value: u32) -> u32 {
        (word & !self.mask()) | ((value << self.low) & self.mask())
    }

    pub const fn of(self, register: Register) -> Field {
        Field { register, bits: self }
    }
}

/// Some bits of a saved 32-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub register: Register,
    pub bits: Bits,
}
