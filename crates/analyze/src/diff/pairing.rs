//! Pairs dispatches and loops by how alike they are.

use wavetap_codeobj::short_name;

use super::Side;
use super::matching::{Matching, Pair};
use super::mix::{Mix, Opcode};
use crate::explain::Explanation;

/// Kernels with different names are the same kernel if their instruction mixes overlap this much.
const ALIKE_KERNELS: f64 = 0.7;
const ALIKE_LOOPS: f64 = 0.4;
/// What two loops gain from each of: the same depth, the same source line, the same size, and at half the
/// weight the same place among the loops.
const LOOP_BONUS: f64 = 0.1;

/// The little of an [`Explanation`] that finding its partner takes.
#[derive(Clone, Debug)]
pub struct Outline {
    side: Side,
    mix: Mix,
}

impl Outline {
    /// The outline of one dispatch.
    pub fn of(explanation: &Explanation) -> Self {
        let mut mix = Mix::default();
        explanation.instructions.iter().for_each(|instruction| mix.add(Opcode::of(instruction)));
        Self { side: Side::of(explanation, 1), mix }
    }

    /// What a result says of the dispatch.
    pub fn side(&self) -> &Side {
        &self.side
    }
}

/// Where a dispatch is among those of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The index of its capture.
    pub run: usize,
    /// Its index in that capture.
    pub dispatch: usize,
}

/// One dispatch in each run that has it. One of the sides may have none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Partners {
    /// In the runs of the first side.
    pub before: Vec<Position>,
    /// In the runs of the second side.
    pub after: Vec<Position>,
}

/// Finds which dispatches are the same, given those of each run of each side.
pub fn pair(before: &[Vec<Outline>], after: &[Vec<Outline>]) -> Vec<Partners> {
    let ((old, old_repeats), (new, new_repeats)) = (repeats(before), repeats(after));
    let mut matching = by_name(&old, &new);
    // Two lone dispatches always pair.
    if old.len() == 1 && new.len() == 1 {
        matching.pair(0, 0);
    }
    matching.pair_best(ALIKE_KERNELS, |one, other| old[one].mix.likeness(&new[other].mix));
    let partners = |pair: Pair| Partners {
        before: pair.before.map(|index| old_repeats[index].clone()).unwrap_or_default(),
        after: pair.after.map(|index| new_repeats[index].clone()).unwrap_or_default(),
    };
    matching.into_pairs().into_iter().map(partners).collect()
}

/// The distinct dispatches of one side, and where each of them ran.
fn repeats(runs: &[Vec<Outline>]) -> (Vec<&Outline>, Vec<Vec<Position>>) {
    let (mut distinct, mut positions) = (Vec::new(), Vec::<Vec<_>>::new());
    for (run, outlines) in runs.iter().enumerate() {
        let mut matching = by_name(&distinct, &Vec::from_iter(outlines));
        // Without code, a kernel is named after its address, which differs from run to run.
        matching.pair_equal(|index| &distinct[index].mix, |index| &outlines[index].mix);
        for Pair { before: known, after } in matching.into_pairs() {
            let Some(dispatch) = after else { continue };
            let known = known.unwrap_or_else(|| {
                distinct.push(&outlines[dispatch]);
                positions.push(Vec::new());
                positions.len() - 1
            });
            positions[known].push(Position { run, dispatch });
        }
    }
    (distinct, positions)
}

/// By name, and then by the name without its arguments.
fn by_name(before: &[&Outline], after: &[&Outline]) -> Matching {
    let mut matching = Matching::new(before.len(), after.len());
    matching.pair_equal(|index| &before[index].side.kernel, |index| &after[index].side.kernel);
    let short = |outline: &Outline| outline.side.kernel.as_deref().map(short_name);
    matching.pair_equal(|index| short(before[index]), |index| short(after[index]));
    matching
}

/// What a loop is known by. Its mix includes its inner loops.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Traits<'a> {
    line: Option<(u32, &'a str)>,
    depth: usize,
    mix: Mix,
}

pub fn loops(before: &Explanation, after: &Explanation) -> Vec<Pair> {
    let [old, new] = [before, after].map(traits);
    let mut matching = Matching::new(old.len(), new.len());
    matching.pair_equal(|index| &old[index], |index| &new[index]);
    matching.pair_best(ALIKE_LOOPS, |one, other| {
        let (first, second) = (&old[one], &new[other]);
        let size = first.mix.size.min(second.mix.size) as f64 / first.mix.size.max(second.mix.size) as f64;
        let same_place = u8::from(first.depth == second.depth) + u8::from(first.line == second.line);
        let order = 0.5 / (1 + (one * new.len() / old.len()).abs_diff(other)) as f64;
        first.mix.likeness(&second.mix) * (1.0 + LOOP_BONUS * (size + f64::from(same_place) + order))
    });
    matching.into_pairs()
}

fn traits(explanation: &Explanation) -> Vec<Traits<'_>> {
    let loops = explanation.loops.iter().map(|found| Traits {
        line: found.source.as_ref().map(|source| (source.line, source.file_name())),
        depth: found.depth,
        mix: Mix::default(),
    });
    let mut loops: Vec<_> = loops.collect();
    for instruction in &explanation.instructions {
        let opcode = Opcode::of(instruction);
        explanation.loops_around(instruction).for_each(|index| loops[index].mix.add(opcode));
    }
    loops
}
