//! Measures what changed between two paired dispatches.

use super::matching::Pair;
use super::samples::{Samples, Sides};
use super::{
    CauseChange, Change, DispatchDiff, InstructionChange, LineChange, LoopChange, LoopFigures, Side,
    instructions, lines, pairing,
};
use crate::explain::noise::Grouped;
use crate::explain::{Cause, Explanation, Finding};

pub fn between(before: Samples<'_>, after: Samples<'_>) -> DispatchDiff {
    let sides = Sides::new(&before, &after);
    let (old, new) = (before.typical, after.typical);
    let has_waves = old.waves.traced > 0 && new.waves.traced > 0;
    let has_code = has_waves && !old.instructions.is_empty() && !new.instructions.is_empty();
    // Code that is missing or mostly unmatched is not judged, so all its findings would seem to have gone.
    let has_findings = has_waves
        && old.instructions.is_empty() == new.instructions.is_empty()
        && old.is_mostly_matched() == new.is_mostly_matched();
    let loops = if has_code { pairing::loops(old, new) } else { Vec::new() };
    let pairs = if has_code { instructions::pair(old, new, &loops) } else { Vec::new() };
    let count = |wanted: fn(&&Pair) -> bool| pairs.iter().filter(wanted).count();
    DispatchDiff {
        before: Side::of(old, before.runs.len()),
        after: Side::of(new, after.runs.len()),
        duration: sides.duration(),
        wave: has_waves.then(|| sides.wave()),
        scatter: sides.scatter,
        findings_gone: if has_findings { findings_only_in(&before, &after) } else { Vec::new() },
        findings_new: if has_findings { findings_only_in(&after, &before) } else { Vec::new() },
        paired_instructions: count(|pair| pair.before.and(pair.after).is_some()),
        removed_instructions: count(|pair| pair.after.is_none()),
        added_instructions: count(|pair| pair.before.is_none()),
        causes: if has_waves { ranked(sides.causes(), |found| found.cycles) } else { Vec::new() },
        matrix: Some(sides.of_causes(&[Cause::IssueMatrix, Cause::StallMatrix]))
            .filter(|matrix| has_waves && matrix.change != 0.0),
        loops: ranked(sides.loops(&loops), |found| found.cycles),
        lines: if has_code { ranked(sides.lines(&pairs), |found| found.cycles) } else { Vec::new() },
        instructions: ranked(sides.instructions(&pairs), |found| found.cycles),
    }
}

/// Drops what stayed the same. Changes beyond noise come first, and the larger before the smaller.
fn ranked<T>(mut items: Vec<T>, cycles: impl Fn(&T) -> Change) -> Vec<T> {
    items.retain(|item| cycles(item).change != 0.0);
    items.sort_by(|one, other| {
        let (one, other) = (cycles(one), cycles(other));
        other.significant.cmp(&one.significant).then(other.change.abs().total_cmp(&one.change.abs()))
    });
    items
}

/// The findings of the typical run of `one` that no run of `other` has.
fn findings_only_in(one: &Samples<'_>, other: &Samples<'_>) -> Vec<Finding> {
    let others = || other.runs.iter().flat_map(|run| &run.findings);
    let is_alone = |finding: &&Finding| others().all(|other| other.remedy != finding.remedy);
    one.typical.findings.iter().filter(is_alone).cloned().collect()
}

impl Sides<'_> {
    fn of_causes(&self, causes: &[Cause]) -> Change {
        let [before, after] = [self.before, self.after]
            .map(|side| causes.iter().map(|&cause| &side.causes[cause as usize]).sum::<Grouped>());
        self.change(&before, &after)
    }

    fn causes(&self) -> Vec<CauseChange> {
        Cause::ALL.iter().map(|&cause| CauseChange { cause, cycles: self.of_causes(&[cause]) }).collect()
    }

    fn loops(&self, pairs: &[Pair]) -> Vec<LoopChange> {
        let ((old, old_outside), (new, new_outside)) = (loop_costs(self.before), loop_costs(self.after));
        let cost =
            |costs: &[Grouped], index: Option<usize>| index.map(|index| costs[index]).unwrap_or_default();
        let change = |pair: &Pair| LoopChange {
            before: pair.before.map(|index| figures(self.before.typical, index)),
            after: pair.after.map(|index| figures(self.after.typical, index)),
            cycles: self.change(&cost(&old, pair.before), &cost(&new, pair.after)),
        };
        let outside =
            LoopChange { before: None, after: None, cycles: self.change(&old_outside, &new_outside) };
        pairs.iter().map(change).chain(Some(outside).filter(|_| !pairs.is_empty())).collect()
    }

    fn lines(&self, pairs: &[Pair]) -> Vec<LineChange> {
        let costs = lines::costs(self.before, self.after, pairs).into_iter();
        costs
            .map(|(source, [old, new])| LineChange {
                source: source.cloned(),
                cycles: self.change(&old, &new),
            })
            .collect()
    }

    pub(super) fn instructions(&self, pairs: &[Pair]) -> Vec<InstructionChange> {
        let change = |pair: &Pair| {
            let sides = [(self.before, pair.before), (self.after, pair.after)];
            let [old, new] =
                sides.map(|(side, index)| index.map(|index| *side.instruction(index)).unwrap_or_default());
            let [before, after] =
                sides.map(|(side, index)| Some(side.typical.instructions[index?].site.clone()));
            InstructionChange { before, after, cycles: self.change(&old, &new) }
        };
        pairs.iter().map(change).collect()
    }
}

/// The cycles of each loop with its inner loops, and those outside all loops.
fn loop_costs(side: &Samples<'_>) -> (Vec<Grouped>, Grouped) {
    let explanation = side.typical;
    let (mut costs, mut outside) = (vec![Grouped::default(); explanation.loops.len()], Grouped::default());
    for (index, instruction) in explanation.instructions.iter().enumerate() {
        explanation.loops_around(instruction).for_each(|around| costs[around] += side.instruction(index));
        if instruction.in_loop.is_none() {
            outside += side.instruction(index);
        }
    }
    (costs, outside)
}

fn figures(explanation: &Explanation, index: usize) -> LoopFigures {
    let found = &explanation.loops[index];
    LoopFigures {
        index,
        source: found.source.clone(),
        iterations_per_wave: explanation.per_wave(found.iterations),
        cycles_per_iteration: found.cycles_per_iteration.mean,
        instructions_per_iteration: found.instructions_per_iteration(),
        matrix_efficiency: found.matrix.map(|matrix| matrix.efficiency_per_simd),
    }
}
