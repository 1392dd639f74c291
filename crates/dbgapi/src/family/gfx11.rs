//! RDNA 3 and 3.5.

use wavetap_core::Bits;

use super::gfx9::trapsts;
use super::gfx10::RDNA2;
use super::{
    Family, FlagLayout, InstructionRules, OddPairs, RegisterFile, SaveAreaLayout, ScratchLayout, TtmpLayout,
};
use crate::Register;
use crate::field::Field;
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
    save_area: SaveAreaLayout { shader_engine: Bits::range(24, 26), ..RDNA2.save_area },
    scratch: ScratchLayout {
        wave_size: Bits::range(12, 26),
        wave_size_unit: 256,
        counts_per_engine: true,
        architected: true,
    },
    ttmps: TtmpLayout { parks_from_abi: Some(9), ..RDNA2.ttmps },
    flags: FlagLayout {
        step_done: Some(trapsts(20)),
        start_or_end_raised: Some(Field::range(Register::TRAPSTS, 17, 18)),
        end_enabled: Some(Field::bit(Register::MODE, 21)),
        vgprs_released: Some(Field::bit(Register::SAVED_STATUS, 24)),
        ..RDNA2.flags
    },
};
