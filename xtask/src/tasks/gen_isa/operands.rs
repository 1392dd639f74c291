//! Finds the operand values that LLVM accepts for each opcode of one chip.
//!
//! From one valid instruction, each field is varied by itself. Trying every value of every field would
//! take hours, so fields that answer a few telling values alike are taken to be alike, and swept once.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;

use super::fields::{Field, Kind, layout_of, sdwa_fields};
use super::llvm_mc::{self, Probe};
use super::spaces::{Family, Space, spaces};

const LITERAL: u32 = 255;
const RESERVED: u32 = 209;
/// A crash of llvm-mc is hunted down by halving, which is cheaper in small batches.
const BATCH: usize = 16_384;

/// The ways to extend a vector instruction: the values of its first source, and the dwords to try.
const SDWA: (&[u32], &[u128]) = (&[249], &[0, 0x0600, 0x0006_0600]);
const DPP16: (&[u32], &[u128]) = (&[250], &[0xff00_0000, 0xff01_5000]);
const DPP8: (&[u32], &[u128]) = (&[233, 234], &[0]);

/// One form of an opcode, in one mode.
struct Variant {
    space: &'static str,
    opcode: u32,
    valid: Probe,
    /// The bits that must be as in `valid`.
    fixed: u128,
    /// The bits that are still to be judged one by one.
    loose: u128,
    fields: Vec<Field>,
    /// The values of the first source that select other forms.
    selectors: Vec<u32>,
}

/// The opcodes that follow each rule of each encoding.
pub fn rules(family: Family, chip: &str) -> Result<BTreeMap<(&'static str, String), Vec<u32>>> {
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for space in spaces(family).iter().filter(|space| space.name != "vopdy") {
        let mut variants = find_variants(family, chip, space)?;
        find_fixed_bits(chip, &mut variants)?;
        let values = find_values(chip, &variants)?;
        for (variant, values) in variants.iter().zip(values) {
            let rule = format!("{:x} {:x}{values}", variant.fixed, variant.valid.bits & variant.fixed);
            rules.entry((variant.space, rule)).or_default().push(variant.opcode);
        }
    }
    Ok(rules)
}

fn are_valid(chip: &str, probes: &[Probe]) -> Result<std::vec::IntoIter<bool>> {
    let mut answers = Vec::new();
    for batch in probes.chunks(BATCH) {
        answers.extend(llvm_mc::disassemble(chip, batch)?.iter().map(Option::is_some));
    }
    Ok(answers.into_iter())
}

/// Keeps the items for which one of the probes is valid, with the first such.
fn first_valid<T>(chip: &str, items: Vec<(T, Vec<Probe>)>) -> Result<Vec<(T, Probe)>> {
    let mut answers =
        are_valid(chip, &items.iter().flat_map(|(_, probes)| probes.clone()).collect::<Vec<_>>())?;
    let pick = |(item, probes): (T, Vec<Probe>)| {
        let valid: Vec<_> = probes.into_iter().filter(|_| answers.next() == Some(true)).collect();
        Some((item, *valid.first()?))
    };
    Ok(items.into_iter().filter_map(pick).collect())
}

fn find_variants(family: Family, chip: &str, space: &Space) -> Result<Vec<Variant>> {
    let layout = layout_of(family, space.name);
    let mut candidates = Vec::new();
    for opcode in space.opcodes.clone() {
        for mode in 0..layout.modes.count() {
            let bits = space
                .operands
                .iter()
                .map(|operands| layout.modes.with(space.with_opcode(opcode) | operands, mode));
            candidates.push((opcode, bits.map(|bits| Probe { bits, dwords: space.dwords }).collect()));
        }
    }
    let plain = first_valid(chip, candidates)?;
    let forms: &[_] = match family {
        _ if space.forms.is_empty() => &[],
        Family::Gfx9 => &[SDWA, DPP16],
        Family::Gfx10 => &[SDWA, DPP16, DPP8],
        _ => &[DPP16, DPP8],
    };
    let selectors: Vec<_> = forms.iter().flat_map(|(selectors, _)| selectors.iter().copied()).collect();
    let settled = layout.prefix | (space.with_opcode(u32::MAX) ^ space.with_opcode(0));
    let variant = |opcode, valid: Probe, fixed: u128, fields: Vec<Field>, selectors| {
        let judged = fields.iter().fold(settled | fixed, |judged, field| judged | field.mask());
        let loose = u128::MAX >> (128 - 32 * valid.dwords) & !judged;
        Variant { space: space.name, opcode, valid, fixed, loose, fields, selectors }
    };
    let modes = layout.modes.mask();
    let mut variants: Vec<_> = plain
        .iter()
        .map(|&(opcode, valid)| variant(opcode, valid, modes, layout.fields.clone(), selectors.clone()))
        .collect();

    for &form in forms {
        let (source, others) = layout.fields.split_first().expect("an encoding with forms has a source");
        let fields = if form == SDWA { sdwa_fields(space.name) } else { others.to_vec() };
        for &selector in form.0 {
            let extend = |probe: Probe, dword: &u128| Probe {
                bits: source.with(probe.bits, selector) | dword << (32 * probe.dwords),
                dwords: probe.dwords + 1,
            };
            let candidates = plain
                .iter()
                .map(|&(opcode, probe)| (opcode, form.1.iter().map(|dword| extend(probe, dword)).collect()));
            for (opcode, valid) in first_valid(chip, candidates.collect())? {
                let mut extended = variant(opcode, valid, modes | source.mask(), fields.clone(), Vec::new());
                if form == DPP8 {
                    // That dword is a VGPR and eight lane numbers, which can be anything.
                    extended.loose &= u128::MAX >> (128 - 32 * space.dwords);
                }
                variants.push(extended);
            }
        }
    }
    Ok(variants)
}

fn find_fixed_bits(chip: &str, variants: &mut [Variant]) -> Result<()> {
    let each_bit = |mask: u128| (0..128).map(|bit| 1 << bit).filter(move |bit| mask & bit != 0);
    let flips = variants.iter().flat_map(|variant| {
        each_bit(variant.loose).map(|bit| Probe { bits: variant.valid.bits ^ bit, ..variant.valid })
    });
    let mut answers = are_valid(chip, &flips.collect::<Vec<_>>())?;
    for variant in variants {
        variant.fixed |= each_bit(variant.loose).filter(|_| answers.next() == Some(false)).sum::<u128>();
    }
    Ok(())
}

/// For each variant, the fields that do not take every value, as text.
fn find_values(chip: &str, variants: &[Variant]) -> Result<Vec<String>> {
    let probe = |variant: &Variant, field: Field, value: u32| Probe {
        bits: field.with(variant.valid.bits, without_crash(chip, variant, field, value)),
        // An image's settings can ask for three more dwords of addresses.
        dwords: if field.kind == Kind::Settings { 4 } else { variant.valid.dwords },
    };
    let uses: Vec<_> = variants
        .iter()
        .flat_map(|variant| variant.fields.iter().map(move |&field| (variant, field)))
        .collect();
    let samples = |&(variant, field): &(&Variant, Field)| field.samples(field.get(variant.valid.bits));
    let questions =
        uses.iter().flat_map(|one| samples(one).into_iter().map(|value| probe(one.0, one.1, value)));
    let mut answers = are_valid(chip, &questions.collect::<Vec<_>>())?;
    let signatures: Vec<_> = uses
        .iter()
        .map(|one| {
            (
                one.1,
                one.1.get(one.0.valid.bits),
                one.0.valid.dwords,
                answers.by_ref().take(samples(one).len()).collect::<Vec<_>>(),
            )
        })
        .collect();

    let examples: BTreeMap<_, _> = signatures.iter().zip(&uses).rev().collect();
    let questions = examples
        .values()
        .flat_map(|&&(variant, field)| (0..field.count()).map(move |value| probe(variant, field, value)));
    let mut answers = are_valid(chip, &questions.collect::<Vec<_>>())?;
    let accepted: BTreeMap<_, Vec<_>> = examples
        .keys()
        .map(|&signature| {
            (signature, (0..signature.0.count()).filter(|_| answers.next() == Some(true)).collect())
        })
        .collect();

    let mut signatures = signatures.iter();
    let describe = |variant: &Variant| {
        let mut text = String::new();
        for ((index, field), signature) in variant.fields.iter().enumerate().zip(signatures.by_ref()) {
            let values: Vec<_> = accepted[signature]
                .iter()
                .copied()
                .filter(|value| index > 0 || !variant.selectors.contains(value))
                .collect();
            if values.len() < field.count() as usize {
                let runs: Vec<_> = field.runs.iter().map(|(low, width)| format!("{low}:{width}")).collect();
                let _ = write!(text, " {}={}", runs.join("+"), ranges(&values));
            }
        }
        text
    };
    Ok(variants.iter().map(describe).collect())
}

/// LLVM crashes when it looks for a literal beyond a chip's longest instruction. Where a value may name one,
/// another stands in that is valid if the field cannot.
fn without_crash(chip: &str, variant: &Variant, field: Field, value: u32) -> u32 {
    if !chip.starts_with("gfx9") || chip == "gfx950" || variant.valid.dwords == 1 {
        return value;
    }
    let may_be_literal = match field.kind {
        Kind::Source => value % 512 == LITERAL,
        // The destination of a long compare is scalar.
        Kind::Vector => value == LITERAL && variant.space == "vop3",
        _ => value % 256 == LITERAL && variant.space.starts_with("vop"),
    };
    if may_be_literal { value - LITERAL + RESERVED } else { value }
}

/// Ascending numbers as in `0-101,106`.
pub fn ranges(values: &[u32]) -> String {
    let runs = values.chunk_by(|before, after| before + 1 == *after).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}
