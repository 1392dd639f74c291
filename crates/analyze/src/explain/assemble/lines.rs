//! The cost of source lines, on their own and with what was inlined at them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wavetap_codeobj::Frame;
use wavetap_core::Pc;
use wavetap_store::Program;

use crate::explain::{Causes, Explanation, InstructionCost, LineCost, LineInfo, SourceLine};

pub fn source_of(frame: &Frame) -> Option<SourceLine> {
    Some(SourceLine { file: frame.file.clone()?, line: frame.line? })
}

pub fn of(program: &Program, instructions: &[InstructionCost]) -> (LineInfo, Vec<LineCost>) {
    let mut by_source: BTreeMap<SourceLine, LineCost> = BTreeMap::new();
    let quality = quality(instructions);
    for (instruction, with_line) in instructions.iter().zip(carriers(program, instructions, quality)) {
        let mut charged: Vec<SourceLine> = Vec::new();
        for frame in with_line.into_iter().flat_map(|pc| program.frames(pc)) {
            // A line may be on the stack twice, as with recursive templates, but it is charged once.
            let Some(source) = source_of(&frame).filter(|source| !charged.contains(source)) else { continue };
            let line = by_source.entry(source.clone()).or_insert_with(|| LineCost {
                source: source.clone(),
                function: frame.function,
                self_cycles: 0,
                inclusive_cycles: 0,
                causes: Causes::default(),
            });
            line.inclusive_cycles = line.inclusive_cycles.saturating_add(instruction.cycles.total);
            if charged.is_empty() {
                line.causes += &instruction.causes;
                line.self_cycles = line.causes.sum().total;
            }
            charged.push(source);
        }
    }
    let mut lines: Vec<_> = by_source.into_values().collect();
    lines.sort_by_key(|line| Reverse((line.self_cycles, line.inclusive_cycles)));
    (quality, lines)
}

/// For each of an explanation's instructions, the PC whose source lines it counts for.
///
/// What the compiler made up has no line. As in rocprofv3's output, it counts for the line before it.
pub fn line_carriers(explanation: &Explanation, program: &Program) -> Vec<Option<Pc>> {
    carriers(program, &explanation.instructions, explanation.line_info)
}

fn carriers(program: &Program, instructions: &[InstructionCost], quality: LineInfo) -> Vec<Option<Pc>> {
    let mut with_line = None;
    let carrier = |instruction: &InstructionCost| {
        let pc = instruction.site.pc;
        let is_near = |before: &Pc| {
            quality != LineInfo::Missing
                && program.function(*before).is_some_and(|function| function.contains(pc))
        };
        with_line = if instruction.site.source.is_some() { Some(pc) } else { with_line.filter(is_near) };
        with_line
    };
    instructions.iter().map(carrier).collect()
}

fn quality(instructions: &[InstructionCost]) -> LineInfo {
    let mut counts: BTreeMap<&SourceLine, usize> = BTreeMap::new();
    for source in instructions.iter().filter_map(|instruction| instruction.site.source.as_ref()) {
        *counts.entry(source).or_default() += 1;
    }
    let with_line: usize = counts.values().sum();
    match counts.values().max() {
        Some(_) if 2 * with_line < instructions.len() => LineInfo::Missing,
        Some(commonest) if 10 * commonest >= 9 * with_line => LineInfo::OneLine,
        Some(_) => LineInfo::Usable,
        None => LineInfo::Missing,
    }
}
