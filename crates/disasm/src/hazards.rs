//! Instructions on which LLVM's disassembler crashes. No compiler emits them.

use wavetap_core::{Generation, Target};
use wavetap_isa::{Encoding, Instruction};

const LITERAL: u32 = 255;

/// Whether LLVM can be shown this instruction.
pub(crate) fn is_safe(target: Target, instruction: &Instruction) -> bool {
    instruction.is_known() && !has_unreachable_literal(target, instruction) && !is_odd_barrier(instruction)
}

/// Before gfx950, LLVM reads eight bytes of a gfx9 instruction at most, yet looks for a literal after them.
fn has_unreachable_literal(target: Target, instruction: &Instruction) -> bool {
    let names_literal = |low, width| instruction.bits(low, width) == LITERAL;
    target.generation() == Generation::Gfx9
        && match instruction.encoding() {
            Encoding::Vop3 | Encoding::Vop3p => [32, 41, 50].into_iter().any(|low| names_literal(low, 9)),
            Encoding::Buffer | Encoding::TypedBuffer => names_literal(56, 8),
            _ => false,
        }
}

/// A barrier's id cannot be a literal.
fn is_odd_barrier(instruction: &Instruction) -> bool {
    instruction.encoding() == Encoding::Sop1
        && instruction.mnemonic().contains("barrier")
        && instruction.bits(0, 8) == LITERAL
}
