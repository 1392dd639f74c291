//! RDNA 4, which splits `status` and `trapsts` into several registers.

use super::gfx9::whole_ttmp;
use super::gfx10::rdna_state;
use super::gfx11::RDNA3;
use super::{Family, FlagLayout, InstructionRules, RegisterFile, SaveAreaLayout, TtmpLayout};
use crate::Register;
use crate::bits::{Field, bit, bits};
use crate::cwsr::Allocation;
use crate::register::flag_types;

pub(super) const RDNA4: Family = Family {
    instructions: InstructionRules { largest_size: 24, ..RDNA3.instructions },
    registers: RegisterFile {
        flat_scratch_name: "scratch_base",
        flag_registers: flag_types::GFX12,
        ..RDNA3.registers
    },
    save_area: SaveAreaLayout {
        decode_state: rdna4_state,
        hardware_slots: &[
            (Register::SAVED_STATE_PRIV, 5),
            (Register::EXCP_FLAG_PRIV, 6),
            (Register::MODE, 8),
            (Register::FLAT_SCRATCH_LO, 9),
            (Register::FLAT_SCRATCH_HI, 10),
            (Register::EXCP_FLAG_USER, 11),
            (Register::TRAP_CTRL, 12),
            (Register::SAVED_STATUS, 13),
        ],
        ..RDNA3.save_area
    },
    scratch: RDNA3.scratch,
    ttmps: TtmpLayout {
        packet_slot: bits(24, 0).of(Register::ttmp(8)),
        workgroup: [whole_ttmp(9), bits(15, 0).of(Register::ttmp(7)), bits(31, 16).of(Register::ttmp(7))],
        workgroup_yz_valid: Some(bit(30).of(Register::ttmp(8))),
        position: bits(29, 25).of(Register::ttmp(8)),
        launch_fields: &[whole_ttmp(7), whole_ttmp(8), whole_ttmp(9)],
        handler_ready: Some(bit(31).of(Register::ttmp(8))),
        launched_bare: None,
        parks_from_abi: Some(0),
        parked_pc_low: Register::ttmp(10),
    },
    flags: FlagLayout {
        scc: bit(9).of(Register::SAVED_STATE_PRIV),
        halt: bit(14).of(Register::SAVED_STATE_PRIV),
        handler_entered: None,
        step_enabled: bit(9).of(Register::TRAP_CTRL),
        step_done: Some(privileged(11)),
        arithmetic_raised: bits(6, 0).of(Register::EXCP_FLAG_USER),
        traps_enabled: bits(7, 0).of(Register::TRAP_CTRL),
        watchpoints_raised: [privileged(0), privileged(1), privileged(2), privileged(3)],
        page_fault: privileged(12),
        address_error: privileged(4),
        illegal_instruction: privileged(6),
        start_or_end_raised: Some(bits(9, 8).of(Register::EXCP_FLAG_PRIV)),
        end_enabled: Some(bit(8).of(Register::TRAP_CTRL)),
        vgprs_released: RDNA3.flags.vgprs_released,
    },
};

const fn privileged(index: u32) -> Field {
    bit(index).of(Register::EXCP_FLAG_PRIV)
}

fn rdna4_state(word: u32) -> Allocation {
    let allocation = rdna_state(word);
    let takes_over_the_wgp = bit(6).is_set(word);
    if takes_over_the_wgp { Allocation { lds_bytes: 128 << 10, ..allocation } } else { allocation }
}
