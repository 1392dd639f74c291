//! What an engine's registers ask for at the moment it is turned on.

use wavetap_core::Generation;

use super::registers::{Register, bits};
use crate::memory::PAGE_BYTES;

pub struct Setup {
    pub address: u64,
    pub capacity: u64,
    /// On gfx10 and later, `shader array * 128 + WGP`.
    pub cu: u8,
    /// The SIMDs whose instructions are traced.
    pub simds: Vec<u8>,
    pub keeps_waves: bool,
    pub keeps_instructions: bool,
    pub keeps_markers: bool,
}

impl Setup {
    /// `None` if the registers leave tracing off.
    pub fn read(generation: Generation, register: impl Fn(Register) -> u32) -> Option<Self> {
        match generation {
            Generation::Gfx9 => Self::gfx9(register),
            _ => Self::rdna(generation, register),
        }
    }

    fn gfx9(register: impl Fn(Register) -> u32) -> Option<Self> {
        let [mode, mask, tokens] = [Register::Mode, Register::Mask, Register::TokenMask].map(&register);
        let keeps = |types: &[u32]| types.iter().all(|&bit| bits(tokens, bit, bit) == 1);
        let traces_compute = bits(mode, 20, 18) != 0;
        let array_exists = bits(mask, 5, 5) == 0;
        (bits(mode, 22, 21) == 1).then(|| Self {
            address: address(register(Register::Base), bits(register(Register::BaseHigh), 3, 0)),
            capacity: u64::from(bits(register(Register::Size), 21, 0)) * PAGE_BYTES,
            cu: bits(mask, 3, 0) as u8,
            simds: (0..4).filter(|&simd| bits(mask, 11, 8) >> simd & 1 == 1).collect(),
            keeps_waves: traces_compute && keeps(&[3, 5, 6]),
            keeps_instructions: keeps(&[10, 13]) && register(Register::InstructionMask) != 0 && array_exists,
            keeps_markers: keeps(&[2]),
        })
    }

    fn rdna(generation: Generation, register: impl Fn(Register) -> u32) -> Option<Self> {
        let [size, mask, tokens] = [Register::Size, Register::Mask, Register::TokenMask].map(&register);
        // The opposite of gfx9: a set bit removes tokens.
        let keeps = |types: &[u32]| types.iter().all(|&bit| bits(tokens, bit, bit) == 0);
        let traces_compute = bits(mask, 16, 16) == 1;
        let (high, pages) = match generation {
            Generation::Gfx10 | Generation::Gfx11 => (bits(size, 3, 0), bits(size, 29, 8)),
            _ => (bits(register(Register::BaseHigh), 12, 0), bits(size, 21, 0)),
        };
        (bits(register(Register::Mode), 1, 0) == 1).then(|| Self {
            address: address(register(Register::Base), high),
            capacity: u64::from(pages) * PAGE_BYTES,
            cu: (bits(mask, 9, 9) * 128 + bits(mask, 7, 4)) as u8,
            simds: vec![bits(mask, 1, 0) as u8],
            keeps_waves: traces_compute && keeps(&[4]),
            keeps_instructions: keeps(&[2, 5, 8]),
            keeps_markers: keeps(&[6]),
        })
    }
}

fn address(low: u32, high: u32) -> u64 {
    u64::from(low) << 12 | u64::from(high) << 44
}
