//! What an engine's registers ask for at the moment it is turned on.

use wavetap_core::Bits;

use super::registers::Register;
use crate::chip::Family;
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
    pub fn read(family: Family, register: impl Fn(Register) -> u32) -> Option<Self> {
        match family {
            Family::Gfx9 => Self::gfx9(register),
            Family::Gfx10 | Family::Gfx11 => {
                let size = register(Register::Size);
                Self::rdna(Bits::range(0, 3).of_dword(size), Bits::range(8, 29).of_dword(size), register)
            }
            Family::Gfx12 => {
                let high = Bits::range(0, 12).of_dword(register(Register::BaseHigh));
                Self::rdna(high, Bits::range(0, 21).of_dword(register(Register::Size)), register)
            }
        }
    }

    fn gfx9(register: impl Fn(Register) -> u32) -> Option<Self> {
        let [mode, mask, tokens] = [Register::Mode, Register::Mask, Register::TokenMask].map(&register);
        let keeps = |types: &[u8]| types.iter().all(|&bit| Bits::at(bit, 1).of_dword(tokens) == 1);
        let traces_compute = Bits::range(18, 20).of_dword(mode) != 0;
        let array_exists = Bits::at(5, 1).of_dword(mask) == 0;
        (Bits::range(21, 22).of_dword(mode) == 1).then(|| Self {
            address: address(
                register(Register::Base),
                Bits::range(0, 3).of_dword(register(Register::BaseHigh)),
            ),
            capacity: u64::from(Bits::range(0, 21).of_dword(register(Register::Size))) * PAGE_BYTES,
            cu: Bits::range(0, 3).of_dword(mask) as u8,
            simds: (0..4).filter(|&simd| Bits::range(8, 11).of_dword(mask) >> simd & 1 == 1).collect(),
            keeps_waves: traces_compute && keeps(&[3, 5, 6]),
            keeps_instructions: keeps(&[10, 13]) && register(Register::InstructionMask) != 0 && array_exists,
            keeps_markers: keeps(&[2]),
        })
    }

    fn rdna(high: u32, pages: u32, register: impl Fn(Register) -> u32) -> Option<Self> {
        let [mask, tokens] = [Register::Mask, Register::TokenMask].map(&register);
        // The opposite of gfx9: a set bit removes tokens.
        let keeps = |types: &[u8]| types.iter().all(|&bit| Bits::at(bit, 1).of_dword(tokens) == 0);
        let traces_compute = Bits::at(16, 1).of_dword(mask) == 1;
        (Bits::range(0, 1).of_dword(register(Register::Mode)) == 1).then(|| Self {
            address: address(register(Register::Base), high),
            capacity: u64::from(pages) * PAGE_BYTES,
            cu: (Bits::at(9, 1).of_dword(mask) * 128 + Bits::range(4, 7).of_dword(mask)) as u8,
            simds: vec![Bits::range(0, 1).of_dword(mask) as u8],
            keeps_waves: traces_compute && keeps(&[4]),
            keeps_instructions: keeps(&[2, 5, 8]),
            keeps_markers: keeps(&[6]),
        })
    }
}

fn address(low: u32, high: u32) -> u64 {
    u64::from(low) << 12 | u64::from(high) << 44
}
