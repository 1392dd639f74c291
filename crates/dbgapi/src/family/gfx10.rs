//! RDNA 1 and 2.

use wavetap_core::Bits;

use super::gfx9::VEGA;
use super::{Family, InstructionRules, OddPairs, RegisterFile, SaveAreaLayout, TtmpLayout};
use crate::Register;
use crate::cwsr::Allocation;
use crate::register::flag_types;

pub(super) const RDNA1: Family = Family {
    instructions: InstructionRules {
        largest_size: 20,
        null_operand: Some(125),
        odd_pairs: OddPairs::UndefinedInCalls,
        ..VEGA.instructions
    },
    registers: RegisterFile {
        scalars: 106,
        aliased_scalars: 2,
        wave32: true,
        xnack_mask: Some(Register::XNACK_MASK_32),
        flag_registers: flag_types::GFX10,
        ..VEGA.registers
    },
    save_area: SaveAreaLayout {
        state_words: 2,
        decode_state: rdna_state,
        scratch_slot: Bits::range(0, 9),
        shader_engine: Bits::range(24, 25),
        scratch_enabled: Bits::at(11, 1),
        first_wave: Bits::at(12, 1),
        last_wave: Bits::at(29, 1),
        padding: 0,
        hardware_slots: &[
            (Register::SAVED_STATUS, 5),
            (Register::TRAPSTS, 6),
            (Register::XNACK_MASK_LO, 7),
            (Register::MODE, 8),
            (Register::FLAT_SCRATCH_LO, 9),
            (Register::FLAT_SCRATCH_HI, 10),
        ],
    },
    ..VEGA
};

pub(super) const RDNA1_GENERIC: Family =
    Family { registers: RegisterFile { xnack_mask: None, ..RDNA1.registers }, ..RDNA1 };

pub(super) const RDNA2: Family =
    Family { ttmps: TtmpLayout { parks_from_abi: None, ..RDNA1.ttmps }, ..RDNA1_GENERIC };

pub(super) fn rdna_state(word: u32, lds_granule: u32) -> Allocation {
    let (lanes, granule) = if Bits::at(24, 1).of_dword(word) != 0 { (32, 8) } else { (64, 4) };
    Allocation {
        lanes,
        vgprs: (Bits::range(0, 5).of_dword(word) + 1) * granule,
        agprs: 0,
        shared_vgprs: Bits::range(26, 29).of_dword(word) * 8,
        sgpr_slots: 128,
        lds_bytes: Bits::range(10, 17).of_dword(word) * lds_granule,
    }
}
