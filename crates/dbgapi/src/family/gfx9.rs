//! Vega and CDNA.

use super::{
    Family, FlagLayout, InstructionRules, OddPairs, RegisterFile, SaveAreaLayout, ScratchLayout, TtmpLayout,
};
use crate::Register;
use crate::bits::{Field, bit, bits};
use crate::cwsr::Allocation;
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
        scratch_slot: bits(8, 0),
        shader_engine: bits(12, 11),
        scratch_enabled: bit(15),
        first_wave: bit(17),
        last_wave: bit(16),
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
        wave_size: bits(24, 12),
        wave_size_unit: 1024,
        counts_per_engine: false,
        architected: false,
    },
    ttmps: TtmpLayout {
        packet_slot: bits(24, 0).of(Register::ttmp(6)),
        workgroup: [whole_ttmp(8), whole_ttmp(9), whole_ttmp(10)],
        workgroup_yz_valid: None,
        position: POSITION,
        launch_fields: &[whole_ttmp(8), whole_ttmp(9), whole_ttmp(10), POSITION],
        handler_ready: None,
        launched_bare: Some(bit(31).of(Register::ttmp(6))),
        parks_from_abi: Some(0),
        parked_pc_low: Register::ttmp(7),
    },
    flags: FlagLayout {
        scc: bit(0).of(Register::SAVED_STATUS),
        halt: bit(13).of(Register::SAVED_STATUS),
        handler_entered: Some(bit(18).of(Register::SAVED_STATUS)),
        step_enabled: bit(11).of(Register::MODE),
        step_done: None,
        arithmetic_raised: bits(6, 0).of(Register::TRAPSTS),
        traps_enabled: bits(19, 12).of(Register::MODE),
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
    save_area: SaveAreaLayout { decode_state: cdna1_state, shader_engine: bits(13, 11), ..VEGA.save_area },
    ..VEGA
};

pub(super) const CDNA2: Family = Family {
    save_area: SaveAreaLayout { decode_state: cdna2_state, shader_engine: bits(11, 9), ..VEGA.save_area },
    ..CDNA1
};

pub(super) const CDNA3: Family = Family {
    registers: RegisterFile { flag_registers: flag_types::GFX942, ..CDNA2.registers },
    save_area: SaveAreaLayout { shader_engine: bits(10, 9), ..CDNA2.save_area },
    scratch: ScratchLayout { architected: true, ..CDNA2.scratch },
    ttmps: TtmpLayout {
        packet_slot: bits(30, 6).of(Register::ttmp(11)),
        launch_fields: &[whole_ttmp(8), whole_ttmp(9), whole_ttmp(10), whole_ttmp(11)],
        handler_ready: Some(bit(31).of(Register::ttmp(11))),
        parks_from_abi: None,
        ..CDNA2.ttmps
    },
    flags: FlagLayout {
        step_done: Some(trapsts(25)),
        start_or_end_raised: Some(bits(24, 23).of(Register::TRAPSTS)),
        end_enabled: Some(bit(21).of(Register::MODE)),
        ..CDNA2.flags
    },
    ..CDNA2
};

pub(super) const CDNA4: Family =
    Family { save_area: SaveAreaLayout { decode_state: cdna4_state, ..CDNA3.save_area }, ..CDNA3 };

const POSITION: Field = bits(5, 0).of(Register::ttmp(11));

pub(super) const fn whole_ttmp(index: u8) -> Field {
    bits(31, 0).of(Register::ttmp(index))
}

pub(super) const fn trapsts(index: u32) -> Field {
    bit(index).of(Register::TRAPSTS)
}

fn vega_state(word: u32) -> Allocation {
    Allocation {
        lanes: 64,
        vgprs: (bits(5, 0).get(word) + 1) * 4,
        agprs: 0,
        shared_vgprs: 0,
        sgpr_slots: bits(8, 6).get(word) * 16,
        lds_bytes: bits(17, 9).get(word) * 512,
    }
}

fn cdna1_state(word: u32) -> Allocation {
    let vega = vega_state(word);
    Allocation { agprs: vega.vgprs, ..vega }
}

/// VGPRs and AGPRs share one file, which is split at a given place.
fn cdna2_state(word: u32) -> Allocation {
    let total = (bits(5, 0).get(word) + 1) * 8;
    let vgprs = (bits(29, 24).get(word) + 1) * 4;
    let lds_bytes = bits(16, 9).get(word) * 512;
    Allocation { vgprs, agprs: total.saturating_sub(vgprs), lds_bytes, ..vega_state(word) }
}

fn cdna4_state(word: u32) -> Allocation {
    Allocation { lds_bytes: bits(16, 9).get(word) * 1280, ..cdna2_state(word) }
}
