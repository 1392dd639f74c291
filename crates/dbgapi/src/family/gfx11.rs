//! RDNA 3 and 3.5.

use super::gfx9::trapsts;
use super::gfx10::RDNA2;
use super::{
    Family, FlagLayout, InstructionRules, OddPairs, RegisterFile, SaveAreaLayout, ScratchLayout, TtmpLayout,
};
use crate::Register;
use crate::bits::{bit, bits};
use crate::register::flag_types;

pub(super) const RDNA3: Family = Family {
    instructions: InstructionRules {
        largest_size: 20,
        trap: 0xbf90_0000,
        terminate: 0xbfb0_0000,
        m0_operand: 125,
        null_operand: Some(124),
        odd_pairs: OddPairs::Allowed,
    },
    registers: RegisterFile { flag_registers: flag_types::GFX11, ..RDNA2.registers },
    save_area: SaveAreaLayout { shader_engine: bits(26, 24), ..RDNA2.save_area },
    scratch: ScratchLayout {
        wave_size: bits(26, 12),
        wave_size_unit: 256,
        counts_per_engine: true,
        architected: true,
    },
    ttmps: TtmpLayout { parks_from_abi: Some(9), ..RDNA2.ttmps },
    flags: FlagLayout {
        step_done: Some(trapsts(20)),
        start_or_end_raised: Some(bits(18, 17).of(Register::TRAPSTS)),
        end_enabled: Some(bit(21).of(Register::MODE)),
        vgprs_released: Some(bit(24).of(Register::SAVED_STATUS)),
        ..RDNA2.flags
    },
};
