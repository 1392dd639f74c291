//! RDNA 4, which splits `status` and `trapsts` into several registers.

use wavetap_core::Bits;

use super::gfx9::whole_ttmp;
use super::gfx10::rdna_state;
use super::gfx11::RDNA3;
use super::{Family, FlagLayout, InstructionRules, RegisterFile, SaveAreaLayout, TtmpLayout};
use crate::Register;
use crate::cwsr::Allocation;
use crate::field::Field;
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
        packet_slot: Field::range(Register::ttmp(8), 0, 24),
        workgroup: [
            whole_ttmp(9),
            Field::range(Register::ttmp(7), 0, 15),
            Field::range(Register::ttmp(7), 16, 31),
        ],
        workgroup_yz_valid: Some(Field::bit(Register::ttmp(8), 30)),
        position: Field::range(Register::ttmp(8), 25, 29),
        launch_fields: &[whole_ttmp(7), whole_ttmp(8), whole_ttmp(9)],
        handler_ready: Some(Field::bit(Register::ttmp(8), 31)),
        launched_bare: None,
        parks_from_abi: Some(0),
        parked_pc_low: Register::ttmp(10),
    },
    flags: FlagLayout {
        scc: Field::bit(Register::SAVED_STATE_PRIV, 9),
        halt: Field::bit(Register::SAVED_STATE_PRIV, 14),
        handler_entered: None,
        step_enabled: Field::bit(Register::TRAP_CTRL, 9),
        step_done: Some(privileged(11)),
        arithmetic_raised: Field::range(Register::EXCP_FLAG_USER, 0, 6),
        traps_enabled: Field::range(Register::TRAP_CTRL, 0, 7),
        watchpoints_raised: [privileged(0), privileged(1), privileged(2), privileged(3)],
        page_fault: privileged(12),
        address_error: privileged(4),
        illegal_instruction: privileged(6),
        start_or_end_raised: Some(Field::range(Register::EXCP_FLAG_PRIV, 8, 9)),
        end_enabled: Some(Field::bit(Register::TRAP_CTRL, 8)),
        vgprs_released: RDNA3.flags.vgprs_released,
    },
};

const fn privileged(index: u8) -> Field {
    Field::bit(Register::EXCP_FLAG_PRIV, index)
}

fn rdna4_state(word: u32, lds_granule: u32) -> Allocation {
    let allocation = rdna_state(word, lds_granule);
    let takes_over_the_wgp = Bits::at(6, 1).of_dword(word) != 0;
    if takes_over_the_wgp { Allocation { lds_bytes: 128 << 10, ..allocation } } else { allocation }
}
