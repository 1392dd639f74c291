//! How long each matrix opcode keeps the matrix unit busy.
//!
//! Sources: AMD's matrix instruction calculator for gfx908, gfx90a, gfx942, gfx11 and gfx12, and LLVM 22's
//! scheduling models (four cycles a pass) for gfx950 and gfx1250.

use wavetap_core::{Generation, Target};
use wavetap_isa::{Class, Instruction};
use wavetap_store::{Operation, Program};

use super::Family;

/// Parts that a mnemonic must all contain, and its cycles. The first row that fits applies.
type Table = &'static [(&'static [&'static str], u8)];

/// The matrix unit of one generation.
#[derive(Debug)]
pub struct Unit {
    cycles: Table,
    /// Reads the formats of the A and B operands, from an opcode that has a choice.
    formats: Option<fn(&Instruction) -> [u32; 2]>,
}

impl Unit {
    pub fn exists(&self) -> bool {
        !self.cycles.is_empty()
    }
}

pub const NONE: Unit = Unit { cycles: &[], formats: None };
pub const MFMA: Unit = Unit { cycles: MFMA_CYCLES, formats: Some(mfma_formats) };
pub const GFX11_WMMA: Unit = Unit { cycles: &[(&["iu4"], 16), (&[], 32)], formats: None };
pub const GFX12_WMMA: Unit = Unit { cycles: &[(&["f16"], 16), (&[], 8)], formats: None };
pub const GFX1250_WMMA: Unit =
    Unit { cycles: &[(&["_iu"], 16), (&["x4_f32"], 16), (&[], 8)], formats: Some(wmma_formats) };

/// gfx908 and gfx90a put no `_` after the shape; gfx942 and gfx950 do, and run single blocks of narrow
/// types twice as fast.
const MFMA_CYCLES: Table = &[
    (&["f64_4x4x"], 16),
    (&["f64_16x16x"], 32),
    (&["_4x4x"], 8),
    (&["_16x16x", "b_"], 32),
    (&["_32x32x", "b_"], 64),
    (&["_16x16x4_f32"], 32),
    (&["_32x32x2_f32"], 64),
    (&["_16x16x", "8_"], 16),
    (&["_16x16x16_"], 16),
    (&["_16x16x32_"], 16),
    (&["_16x16x64_"], 16),
    (&["_32x32x", "4_"], 32),
    (&["_32x32x8_"], 32),
    (&["_32x32x16_"], 32),
    (&["_32x32x32_"], 32),
    (&["_16x16x"], 32),
    (&["_32x32x"], 64),
];

/// The operand formats of `f8f6f4` opcodes are FP8, BF8, FP6, BF6 and FP4, from 0.
const BF8: u32 = 1;

/// The opcodes whose figure has been held against their spacing in real traces.
const CHECKED: &[(Generation, &str, u8)] = &[
    (Generation::Gfx9, "v_mfma_scale_f32_16x16x128_f8f6f4", 16),
    (Generation::Gfx9, "v_mfma_f32_16x16x32_bf16", 16),
    (Generation::Gfx12, "v_wmma_f32_16x16x16_f16", 16),
    (Generation::Gfx12, "v_wmma_i32_16x16x16_iu8", 8),
];

/// The cycles for which `operation` keeps the matrix unit busy, or 0 if it does not use it.
pub fn busy_cycles(program: &Program, operation: &Operation) -> u8 {
    if operation.class != Class::Matrix {
        return 0;
    }
    let cycles = of_mnemonic(program.generation(), program.target(), &operation.mnemonic);
    let is_doubled = operation.mnemonic.ends_with("f8f6f4") && has_8bit_operand(program, operation);
    if is_doubled { 2 * cycles } else { cycles }
}

pub fn is_checked(generation: Generation, mnemonic: &str, cycles: u8) -> bool {
    CHECKED.contains(&(generation, mnemonic, cycles))
}

fn of_mnemonic(generation: Generation, target: Option<Target>, mnemonic: &str) -> u8 {
    let is_gfx950 = target.is_some_and(|target| target.version() == (9, 5, 0));
    if is_gfx950 && mnemonic.contains("f64_16x16x") {
        return 64;
    }
    let table = Family::of(generation).map_or(NONE.cycles, |family| family.matrix.cycles);
    let row = table.iter().find(|(parts, _)| parts.iter().all(|part| mnemonic.contains(part)));
    row.map_or(0, |&(_, cycles)| cycles)
}

/// The multiplies and adds of one execution, from the shape in its mnemonic.
pub fn operations(mnemonic: &str) -> u64 {
    let leading_number = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok();
    let shape = |part: &str| part.splitn(3, 'x').map(leading_number).product::<Option<u64>>();
    let products = mnemonic.split('_').filter(|part| part.contains('x')).find_map(shape);
    let blocks = mnemonic.split('_').find_map(|part| part.strip_suffix('b')?.parse::<u64>().ok());
    products.unwrap_or(0).saturating_mul(blocks.unwrap_or(1)).saturating_mul(2)
}

fn has_8bit_operand(program: &Program, operation: &Operation) -> bool {
    let formats = Family::of(program.generation()).and_then(|family| family.matrix.formats);
    match operation.encoded.zip(formats) {
        Some((instruction, formats)) => formats(&instruction).iter().any(|&format| format <= BF8),
        None => program.text(operation.pc).is_none_or(|text| text_has_8bit_operand(&text)),
    }
}

/// A scaled instruction has its formats in its second half.
fn format_bits(instruction: &Instruction, low: u32, width: u32) -> u32 {
    instruction.bits(if instruction.size() > 8 { 64 + low } else { low }, width)
}

fn mfma_formats(instruction: &Instruction) -> [u32; 2] {
    [format_bits(instruction, 8, 3), format_bits(instruction, 61, 3)]
}

fn wmma_formats(instruction: &Instruction) -> [u32; 2] {
    let bits = |low, width| format_bits(instruction, low, width);
    [bits(11, 3), bits(59, 2) | bits(14, 1) << 2]
}

/// An operand whose format is not given is FP8.
fn text_has_8bit_operand(text: &str) -> bool {
    let is_narrow = |word: &&str| match word.split_once(':') {
        Some(("cbsz" | "blgp", format)) => !matches!(format, "0" | "1"),
        Some(("matrix_a_fmt" | "matrix_b_fmt", format)) => !format.ends_with('8'),
        _ => false,
    };
    text.split(' ').filter(is_narrow).count() < 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_follow_the_chip_and_the_opcode() {
        for (target, mnemonic, cycles) in [
            ("gfx90a", "v_mfma_f32_32x32x8f16", 64),
            ("gfx90a", "v_mfma_f32_16x16x16bf16_1k", 32),
            ("gfx90a", "v_mfma_f64_16x16x4f64", 32),
            ("gfx942", "v_mfma_f32_32x32x8_f16", 32),
            ("gfx942", "v_mfma_f32_32x32x4_xf32", 32),
            ("gfx942", "v_mfma_f32_32x32x4_2b_f16", 64),
            ("gfx942", "v_mfma_f32_16x16x4_f32", 32),
            ("gfx942", "v_mfma_f32_4x4x4_16b_f16", 8),
            ("gfx942", "v_smfmac_f32_16x16x64_fp8_bf8", 16),
            ("gfx942", "v_mfma_f64_16x16x4_f64", 32),
            ("gfx950", "v_mfma_f64_16x16x4_f64", 64),
            ("gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4", 32),
            ("gfx1100", "v_wmma_i32_16x16x16_iu8", 32),
            ("gfx1100", "v_wmma_i32_16x16x16_iu4", 16),
            ("gfx1201", "v_swmmac_f32_16x16x32_bf16", 16),
            ("gfx1201", "v_wmma_f32_16x16x16_bf8_fp8", 8),
            ("gfx1250", "v_wmma_f32_16x16x32_bf16", 8),
            ("gfx1250", "v_wmma_f32_16x16x4_f32", 16),
        ] {
            let target: Target = target.parse().unwrap();
            assert_eq!(of_mnemonic(target.generation(), Some(target), mnemonic), cycles, "{mnemonic}");
        }
    }

    #[test]
    fn operations_follow_the_shape() {
        let mnemonics = ["v_mfma_f32_32x32x8f16", "v_mfma_f32_4x4x4_16b_f16", "v_mfma_f32_16x16x8_xf32"];
        assert_eq!(mnemonics.map(operations), [16_384, 2048, 4096]);
    }

    #[test]
    fn one_8bit_operand_is_enough() {
        assert!(!text_has_8bit_operand("v_mfma a, b, c cbsz:4 blgp:2"));
        assert!(text_has_8bit_operand("v_mfma a, b, c cbsz:4 blgp:1"));
        assert!(text_has_8bit_operand("v_mfma a, b, c cbsz:4"));
        assert!(text_has_8bit_operand("v_wmma a matrix_a_fmt:MATRIX_FMT_BF8 matrix_b_fmt:MATRIX_FMT_FP4"));
        assert!(!text_has_8bit_operand("v_wmma a matrix_a_fmt:MATRIX_FMT_FP6 matrix_b_fmt:MATRIX_FMT_FP4"));
    }
}
