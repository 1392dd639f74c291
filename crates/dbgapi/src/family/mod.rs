//! What differs between GPUs, as data. Each generation's module lists its families, and [`of`]
//! says which chips belong to each.

mod gfx10;
mod gfx11;
mod gfx12;
mod gfx9;

use wavetap_core::{Bits, Target};

use crate::Register;
use crate::cwsr::Allocation;
use crate::field::Field;
use crate::register::FlagsType;

pub(crate) fn of(target: Target) -> Option<&'static Family> {
    Some(match target.version() {
        (9, 0, 8) => &gfx9::CDNA1,
        (9, 0, 10) => &gfx9::CDNA2,
        (9, 0, _) => &gfx9::VEGA,
        (9, 4 | 5, _) => &gfx9::CDNA3,
        (10, 1, _) if target.is_generic() => &gfx10::RDNA1_GENERIC,
        (10, 1, _) => &gfx10::RDNA1,
        (10, 3, _) => &gfx10::RDNA2,
        (11, 0 | 5, _) => &gfx11::RDNA3,
        (12, 0, _) => &gfx12::RDNA4,
        _ => return None,
    })
}

/// Chips that a debugger cannot tell apart.
pub(crate) struct Family {
    pub instructions: InstructionRules,
    pub registers: RegisterFile,
    pub save_area: SaveAreaLayout,
    pub scratch: ScratchLayout,
    pub ttmps: TtmpLayout,
    pub flags: FlagLayout,
}

pub(crate) struct InstructionRules {
    pub largest_size: usize,
    /// `s_trap 0`.
    pub trap: u32,
    /// `s_endpgm`.
    pub terminate: u32,
    pub m0_operand: u32,
    pub null_operand: Option<u32>,
    pub odd_pairs: OddPairs,
}

/// Where a register pair that starts at an odd number makes a jump or call undefined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OddPairs {
    AlwaysUndefined,
    /// As the destination of `s_call_b64` and `s_getpc_b64`, and as the source of `s_swappc_b64`.
    UndefinedInCalls,
    Allowed,
}

pub(crate) struct RegisterFile {
    pub scalars: u8,
    /// How many SGPR slots at the end of an allocation hold `vcc` and its like.
    pub aliased_scalars: u8,
    pub accumulators: bool,
    pub wave32: bool,
    pub xnack_mask: Option<Register>,
    pub flat_scratch_name: &'static str,
    /// The registers that consist of named bits.
    pub flag_registers: &'static [(Register, FlagsType)],
}

pub(crate) struct SaveAreaLayout {
    /// How many words of the control stack one state entry takes.
    pub state_words: usize,
    /// From a state word and the chip's LDS granule.
    pub decode_state: fn(u32, u32) -> Allocation,
    pub scratch_slot: Bits,
    pub shader_engine: Bits,
    pub scratch_enabled: Bits,
    pub first_wave: Bits,
    pub last_wave: Bits,
    /// Unused bytes at the end of each record.
    pub padding: u32,
    /// The dword that holds each hardware register, besides `m0`, `pc` and `exec`.
    pub hardware_slots: &'static [(Register, u32)],
}

/// How to read `COMPUTE_TMPRING_SIZE`.
pub(crate) struct ScratchLayout {
    pub wave_size: Bits,
    pub wave_size_unit: u64,
    /// Whether its wave count is per shader engine, not per XCC.
    pub counts_per_engine: bool,
    pub architected: bool,
}

pub(crate) struct TtmpLayout {
    pub packet_slot: Field,
    pub workgroup: [Field; 3],
    /// If there is such a flag, the y and z ids are 0 without it.
    pub workgroup_yz_valid: Option<Field>,
    pub position: Field,
    /// What the hardware fills at launch if it is asked to, apart from ttmp6.
    pub launch_fields: &'static [Field],
    /// Says that the trap handler's registers hold no garbage. Without such a flag, ttmp6 is one of
    /// those filled at launch.
    pub handler_ready: Option<Field>,
    /// Says that the wave was launched while the hardware did not fill the ttmps.
    pub launched_bare: Option<Field>,
    pub parks_from_abi: Option<u32>,
    pub parked_pc_low: Register,
}

pub(crate) struct FlagLayout {
    pub scc: Field,
    pub halt: Field,
    /// Set by the trap handler, to show that it ran.
    pub handler_entered: Option<Field>,
    pub step_enabled: Field,
    pub step_done: Option<Field>,
    /// Seven arithmetic exceptions, in the order of [`Traps`](crate::Traps).
    pub arithmetic_raised: Field,
    /// The same seven, and then address watch.
    pub traps_enabled: Field,
    pub watchpoints_raised: [Field; 4],
    pub page_fault: Field,
    pub address_error: Field,
    pub illegal_instruction: Field,
    pub start_or_end_raised: Option<Field>,
    pub end_enabled: Option<Field>,
    pub vgprs_released: Option<Field>,
}
