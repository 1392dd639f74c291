//! Vega and CDNA.

use wavetap_core::Bits;

use super::{
    Family, FlagLayout, InstructionRules, OddPairs, RegisterFile, SaveAreaLayout, ScratchLayout, TtmpLayout,
};
use crate::Register;
use crate::cwsr::Allocation;
use crate::field::Field;
use crate::register::flag_types;

pub(super) const VEGA: Family = Family {
    instructions: InstructionRules {
        largest_size: 8,
        trap: 0xbf92_0000,
        terminate: 0xbf81_0000,
        m0_operand: 124,
        null_operand: None,
        odd_pairs: OddPairs::AlwaysUndefined,
    },
    registers: RegisterFile {
        scalars: 102,
        aliased_scalars: 6,
        accumulators: false,
        wave32: false,
        xnack_mask: Some(Register::XNACK_MASK_64),
        flat_scratch_name: "flat_scratch",
        flag_registers: flag_types::GFX9,
    },
    save_area: SaveAreaLayout {
        state_words: 1,
        decode_state: vega_state,
        scratch_slot: Bits::range(0, 8),
        shader_engine: Bits::range(11, 12),
        scratch_enabled: Bits::at(15, 1),
        first_wave: Bits::at(17, 1),
        last_wave: Bits::at(16, 1),
        padding: 64,
        hardware_slots: &[
            (Register::SAVED_STATUS, 5),
            (Register::TRAPSTS, 6),
            (Register::XNACK_MASK_LO, 7),
            (Register::XNACK_MASK_HI, 8),
            (Register::MODE, 9),
        ],
    },
    scratch: ScratchLayout {
        wave_size: Bits::range(12, 24),
        wave_size_unit: 1024,
        counts_per_engine: false,
        architected: false,
    },
    ttmps: TtmpLayout {
        packet_slot: Field::range(Register::ttmp(6), 0, 24),
        workgroup: [whole_ttmp(8), whole_ttmp(9), whole_ttmp(10)],
        workgroup_yz_valid: None,
        position: POSITION,
        launch_fields: &[whole_ttmp(8), whole_ttmp(9), whole_ttmp(10), POSITION],
        handler_ready: None,
        launched_bare: Some(Field::bit(Register::ttmp(6), 31)),
        parks_from_abi: Some(0),
        parked_pc_low: Register::ttmp(7),
    },
    flags: FlagLayout {
        scc: Field::bit(Register::SAVED_STATUS, 0),
        halt: Field::bit(Register::SAVED_STATUS, 13),
        handler_entered: Some(Field::bit(Register::SAVED_STATUS, 18)),
        step_enabled: Field::bit(Register::MODE, 11),
        step_done: None,
        arithmetic_raised: Field::range(Register::TRAPSTS, 0, 6),
        traps_enabled: Field::range(Register::MODE, 12, 19),
        watchpoints_raised: [trapsts(7), trapsts(12), trapsts(13), trapsts(14)],
        page_fault: trapsts(28),
        address_error: trapsts(8),
        illegal_instruction: trapsts(11),
        start_or_end_raised: None,
        end_enabled: None,
        vgprs_released: None,
    },
};

pub(super) const CDNA1: Family = Family {
    registers: RegisterFile { accumulators: true, ..VEGA.registers },
    save_area: SaveAreaLayout {
        decode_state: cdna1_state,
        shader_engine: Bits::range(11, 13),
        ..VEGA.save_area
    },
    ..VEGA
};

pub(super) const CDNA2: Family = Family {
    save_area: SaveAreaLayout {
        decode_state: cdna2_state,
        shader_engine: Bits::range(9, 11),
        ..VEGA.save_area
    },
    ..CDNA1
};

pub(super) const CDNA3: Family = Family {
    registers: RegisterFile { flag_registers: flag_types::GFX942, ..CDNA2.registers },
    save_area: SaveAreaLayout { shader_engine: Bits::range(9, 10), ..CDNA2.save_area },
    scratch: ScratchLayout { architected: true, ..CDNA2.scratch },
    ttmps: TtmpLayout {
        packet_slot: Field::range(Register::ttmp(11), 6, 30),
        launch_fields: &[whole_ttmp(8), whole_ttmp(9), whole_ttmp(10), whole_ttmp(11)],
        handler_ready: Some(Field::bit(Register::ttmp(11), 31)),
        parks_from_abi: None,
        ..CDNA2.ttmps
    },
    flags: FlagLayout {
        step_done: Some(trapsts(25)),
        start_or_end_raised: Some(Field::range(Register::TRAPSTS, 23, 24)),
        end_enabled: Some(Field::bit(Register::MODE, 21)),
        ..CDNA2.flags
    },
    ..CDNA2
};

const POSITION: Field = Field::range(Register::ttmp(11), 0, 5);

pub(super) const fn whole_ttmp(index: u8) -> Field {
    Field::range(Register::ttmp(index), 0, 31)
}

pub(super) const fn trapsts(index: u8) -> Field {
    Field::bit(Register::TRAPSTS, index)
}

fn vega_state(word: u32, lds_granule: u32) -> Allocation {
    Allocation {
        lanes: 64,
        vgprs: (Bits::range(0, 5).of_dword(word) + 1) * 4,
        agprs: 0,
        shared_vgprs: 0,
        sgpr_slots: Bits::range(6, 8).of_dword(word) * 16,
        lds_bytes: Bits::range(9, 17).of_dword(word) * lds_granule,
    }
}

fn cdna1_state(word: u32, lds_granule: u32) -> Allocation {
    let vega = vega_state(word, lds_granule);
    Allocation { agprs: vega.vgprs, ..vega }
}

/// VGPRs and AGPRs share one file, which is split at a given place.
fn cdna2_state(word: u32, lds_granule: u32) -> Allocation {
    let total = (Bits::range(0, 5).of_dword(word) + 1) * 8;
    let vgprs = (Bits::range(24, 29).of_dword(word) + 1) * 4;
    let lds_bytes = Bits::range(9, 16).of_dword(word) * lds_granule;
    Allocation { vgprs, agprs: total.saturating_sub(vgprs), lds_bytes, ..vega_state(word, lds_granule) }
}
