//! What to try against stalls, idle time, barriers and padding.

use wavetap_core::Generation;

use super::losses::Loss;
use crate::explain::Cause;

pub const FOR_BARRIER: &str =
    "Give the waves equal work, or use fewer barriers, as with a second LDS buffer.";
pub const FOR_DELAY_BEFORE_BARRIER: &str =
    "Shorten that delay, which the barrier passes on to every wave, or use fewer barriers.";
pub const FOR_NOP: &str =
    "Put independent work between the result and its use, such as another accumulator's.";
pub const FOR_TRAP: &str = "Capture on a GPU that no other process uses, with no debugger or PC sampling.";

pub fn for_stall(cause: Cause, mnemonic: &str) -> &'static str {
    let is_wide = ["x4", "b128"].iter().any(|width| mnemonic.contains(width));
    match cause {
        Cause::StallVmem if is_wide => {
            "The memory pipeline is full. Move fewer bytes, coalesce, or spread the accesses among the arithmetic."
        }
        Cause::StallVmem => {
            "The memory pipeline is full. Make neighbouring lanes touch neighbouring addresses, 16 bytes each."
        }
        Cause::StallLds => {
            "Look for bank conflicts (pad or swizzle the layout), or use fewer and wider accesses."
        }
        Cause::StallMatrix => {
            "The unit was free, which points to a dependency. Alternate between independent accumulators."
        }
        Cause::StallValu => {
            "They follow a slow instruction (transcendental, 64-bit, integer multiply, matrix) or need its result. \
             Use cheaper operations, or interleave independent work."
        }
        Cause::StallSmem => "Merge neighbouring scalar loads, and hoist them out of loops.",
        _ => "Move the instruction away from the one that writes its operand or condition.",
    }
}

/// The trace does not say why no instruction was ready, so this goes by where it happens.
pub fn for_idle(loss: &Loss<'_>) -> &'static str {
    let is_gfx9 = loss.generation == Generation::Gfx9;
    let worst = loss.worst.causes[Cause::Idle].total;
    let is_one_gap = worst > loss.cycles.total / 2;
    let is_first =
        loss.explanation.instructions.first().is_some_and(|first| first.site.pc == loss.worst.site.pc);
    match loss.in_loop {
        None if is_one_gap && is_first => {
            "This is the launch and the first instruction fetch. Give each wave more work, or fuse short kernels."
        }
        _ if is_gfx9 && !is_one_gap && loss.at_memory > loss.cycles.total / 2 => {
            "Most gaps come before memory instructions, which cannot follow a VALU one at once. Compute the \
             addresses first or use immediate offsets, so that the accesses come together."
        }
        None if is_gfx9 || is_one_gap => {
            "In code that runs once, this is usually instruction fetch. Shorten it, or give each wave more work."
        }
        Some(_) if is_gfx9 => {
            "This is usually instruction fetch after a taken branch. Unroll, or use fewer branches."
        }
        _ => {
            "This is usually a result needed at once, or a taken branch. Interleave independent work, or unroll."
        }
    }
}
