//! Instructions on which LLVM's disassembler crashes, as found by showing LLVM 22 random bytes.

use wavetap_core::{Generation, Target};
use wavetap_isa::{Encoding, Instruction};

/// The source value that stands for a literal.
const LITERAL: u32 = 255;
const SDWA: u32 = 249;
const FIRST_VGPR: u32 = 256;

/// Whether LLVM can be shown this instruction.
pub(crate) fn is_safe(target: Target, instruction: &Instruction) -> bool {
    instruction.is_known()
        && !seeks_missing_literal(target, instruction)
        && !has_reserved_selector(instruction)
        && !has_scalar_matrix(instruction)
}

/// LLVM looks for a literal wherever an operand has that value, and crashes if it has run out of bytes.
fn seeks_missing_literal(target: Target, instruction: &Instruction) -> bool {
    let is_literal = |low, width| instruction.bits(low, width) == LITERAL;
    let has_literal_source = |first: u32| [0, 9, 18].into_iter().any(|offset| is_literal(first + offset, 9));
    let mnemonic = instruction.mnemonic();
    // No gfx9 instruction of eight bytes can have a literal, so LLVM may not have read that far.
    let is_gfx9 = target.generation() == Generation::Gfx9;
    match instruction.encoding() {
        Encoding::Vop3 if is_gfx9 => {
            let writes_scalar = mnemonic.starts_with("v_cmp") || mnemonic.starts_with("v_read");
            has_literal_source(32) || (writes_scalar && is_literal(0, 8))
        }
        Encoding::Vop3p if is_gfx9 => has_literal_source(32),
        Encoding::Buffer | Encoding::TypedBuffer if is_gfx9 => is_literal(56, 8),
        Encoding::ScaledMatrix => has_literal_source(32) || has_literal_source(96),
        Encoding::Sop1 => mnemonic.contains("barrier") && is_literal(0, 8),
        // It even takes the constant of `v_fmaak_f16` and its kin for such an operand.
        Encoding::Vop2 => mnemonic.ends_with("k_f16") && matches!(instruction.bits(32, 16), 254 | LITERAL),
        _ => false,
    }
}

/// LLVM's printer has no case for SDWA's reserved values.
fn has_reserved_selector(instruction: &Instruction) -> bool {
    let is_reserved = |low, width: u32| instruction.bits(low, width).count_ones() == width;
    let has_destination = instruction.encoding() != Encoding::Vopc;
    let is_sdwa = matches!(instruction.encoding(), Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc)
        && instruction.bits(0, 9) == SDWA;
    is_sdwa
        && (is_reserved(48, 3)
            || is_reserved(56, 3)
            || (has_destination && (is_reserved(40, 3) || is_reserved(43, 2))))
}

/// LLVM narrows the first two sources of an `f8f6f4` instruction to their format, as if they were registers.
fn has_scalar_matrix(instruction: &Instruction) -> bool {
    let first = if instruction.encoding() == Encoding::ScaledMatrix { 96 } else { 32 };
    instruction.mnemonic().ends_with("f8f6f4")
        && [first, first + 9].into_iter().any(|low| instruction.bits(low, 9) < FIRST_VGPR)
}
