//! RDNA 1 and 2.

use super::gfx9::VEGA;
use super::{Family, InstructionRules, OddPairs, RegisterFile, SaveAreaLayout, TtmpLayout};
use crate::Register;
use crate::bits::{bit, bits};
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
        scratch_slot: bits(9, 0),
        shader_engine: bits(25, 24),
        scratch_enabled: bit(11),
        first_wave: bit(12),
        last_wave: bit(29),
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

pub(super) fn rdna_state(word: u32) -> Allocation {
    let (lanes, granule) = if bit(24).is_set(word) { (32, 8) } else { (64, 4) };
    Allocation {
        lanes,
        vgprs: (bits(5, 0).get(word) + 1) * granule,
        agprs: 0,
        shared_vgprs: bits(29, 26).get(word) * 8,
        sgpr_slots: 128,
        lds_bytes: bits(17, 10).get(word) * 512,
    }
}
