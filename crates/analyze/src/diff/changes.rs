//! Measures what changed between two paired dispatches.

use super::pairing::{self, Pair};
use super::{
    CauseChange, Change, DispatchDiff, InstructionChange, LineChange, LoopChange, LoopFigures, Side,
    instructions, lines,
};
use crate::explain::noise::{Estimate, Grouped};
use crate::explain::{Cause, Explanation, ratio};

/// Engines that ran for less than this share of the duration had too little work to tell of its noise.
const BUSY_ENGINE: f64 = 0.5;

pub fn between(before: &Explanation, after: &Explanation) -> DispatchDiff {
    let sides = Sides { before, after };
    let has_waves = before.waves.traced > 0 && after.waves.traced > 0;
    let has_code = !before.instructions.is_empty() && !after.instructions.is_empty();
    let loops = if has_code { pairing::loops(before, after) } else { Vec::new() };
    let pairs = if has_code { instructions::pair(before, after, &loops) } else { Vec::new() };
    let count = |wanted: fn(&&Pair) -> bool| pairs.iter().filter(wanted).count();
    DispatchDiff {
        before: Side::of(before),
        after: Side::of(after),
        duration: duration(before).zip(duration(after)).map(|(before, after)| Change::new(before, after)),
        wave: has_waves.then(|| Change::new(wave(before), wave(after))),
        paired_instructions: count(|pair| pair.before.and(pair.after).is_some()),
        removed_instructions: count(|pair| pair.after.is_none()),
        added_instructions: count(|pair| pair.before.is_none()),
        causes: if has_waves { ranked(sides.causes(), |found| found.cycles) } else { Vec::new() },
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

fn wave(explanation: &Explanation) -> Estimate {
    explanation.waves.grouped_causes.iter().sum::<Grouped>().per_wave(&explanation.waves.group_sizes)
}

/// The noise is the scatter among engines, or in proportion that among waves, whichever is less.
fn duration(explanation: &Explanation) -> Option<Estimate> {
    let occupancy = explanation.occupancy.as_ref().filter(|occupancy| occupancy.unfinished_waves == 0)?;
    let mean = Some(occupancy.duration_cycles as f64).filter(|&cycles| cycles > 0.0)?;
    let engines = occupancy.engine_cycles.iter().map(|&cycles| (cycles as f64, 1.0));
    let engines: Vec<_> = engines.filter(|&(cycles, _)| cycles >= BUSY_ENGINE * mean).collect();
    let among_engines = (engines.len() > 1).then(|| Estimate::of_groups(&engines).margin);
    let among_waves =
        Some(wave(explanation)).filter(|wave| wave.mean > 0.0).map(|wave| mean * wave.margin / wave.mean);
    Some(Estimate {
        mean,
        margin: among_engines.into_iter().chain(among_waves).reduce(f64::min).unwrap_or(0.0),
    })
}

struct Sides<'a> {
    before: &'a Explanation,
    after: &'a Explanation,
}

impl Sides<'_> {
    fn change(&self, before: &Grouped, after: &Grouped) -> Change {
        Change::new(
            before.per_wave(&self.before.waves.group_sizes),
            after.per_wave(&self.after.waves.group_sizes),
        )
    }

    fn causes(&self) -> Vec<CauseChange> {
        let cycles = self.before.waves.grouped_causes.iter().zip(&self.after.waves.grouped_causes);
        let change = |(&cause, (before, after))| CauseChange { cause, cycles: self.change(before, after) };
        Cause::ALL.iter().zip(cycles).map(change).collect()
    }

    fn loops(&self, pairs: &[Pair]) -> Vec<LoopChange> {
        let ((old, old_outside), (new, new_outside)) = (loop_costs(self.before), loop_costs(self.after));
        let cost =
            |costs: &[Grouped], index: Option<usize>| index.map(|index| costs[index]).unwrap_or_default();
        let change = |pair: &Pair| LoopChange {
            before: pair.before.map(|index| figures(self.before, index)),
            after: pair.after.map(|index| figures(self.after, index)),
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

    fn instructions(&self, pairs: &[Pair]) -> Vec<InstructionChange> {
        let change = |pair: &Pair| {
            let before = pair.before.map(|index| &self.before.instructions[index]);
            let after = pair.after.map(|index| &self.after.instructions[index]);
            let [old, new] = [before, after].map(|side| side.map(|at| at.grouped).unwrap_or_default());
            let [before, after] = [before, after].map(|side| side.map(|at| at.site.clone()));
            InstructionChange { before, after, cycles: self.change(&old, &new) }
        };
        pairs.iter().map(change).collect()
    }
}

/// The cycles of each loop with its inner loops, and those outside all loops.
fn loop_costs(explanation: &Explanation) -> (Vec<Grouped>, Grouped) {
    let (mut costs, mut outside) = (vec![Grouped::default(); explanation.loops.len()], Grouped::default());
    for instruction in &explanation.instructions {
        explanation.loops_around(instruction).for_each(|index| costs[index] += &instruction.grouped);
        if instruction.in_loop.is_none() {
            outside += &instruction.grouped;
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
        instructions_per_iteration: ratio(found.instructions, found.iterations),
        matrix_efficiency: found.matrix.map(|matrix| matrix.efficiency_per_simd),
    }
}
