//! Pairs instructions: in order within each pair of loops, and then those that the scheduler moved.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffOp};

use super::matching::{Matching, Pair};
use super::mix::Opcode;
use crate::explain::{Cause, Explanation, InstructionCost};

/// Alignment is quadratic at worst, so longer code is aligned in parts.
const LONGEST_ALIGNMENT: usize = 4096;

/// The pair of loops that an instruction is in, its opcode, and what it waits for. Operands change
/// with register allocation, so they play no part.
type Key = (Option<usize>, Opcode, Option<Cause>);

pub fn pair(before: &Explanation, after: &Explanation, loops: &[Pair]) -> Vec<Pair> {
    let old = keys(before, loops, |pair| pair.after.and(pair.before));
    let new = keys(after, loops, |pair| pair.before.and(pair.after));
    let mut regions: BTreeMap<Option<usize>, [Vec<usize>; 2]> = BTreeMap::new();
    for (side, keys) in [&old, &new].into_iter().enumerate() {
        keys.iter().enumerate().for_each(|(index, key)| regions.entry(key.0).or_default()[side].push(index));
    }

    let mut matching = Matching::new(old.len(), new.len());
    for [in_old, in_new] in regions.values() {
        let parts = in_old.len().max(in_new.len()).div_ceil(LONGEST_ALIGNMENT);
        let [old_parts, new_parts] =
            [in_old, in_new].map(|side| side.chunks(side.len().div_ceil(parts).max(1)));
        for (in_old, in_new) in old_parts.zip(new_parts) {
            let common =
                common(in_old.iter().map(|&index| old[index]), in_new.iter().map(|&index| new[index]));
            common.for_each(|(one, other)| matching.pair(in_old[one], in_new[other]));
        }
    }
    matching.pair_equal(|index| old[index], |index| new[index]);
    matching.into_pairs()
}

/// `own` gives this side's loop of a pair that has both.
fn keys(explanation: &Explanation, loops: &[Pair], own: impl Fn(&Pair) -> Option<usize>) -> Vec<Key> {
    let pair_of: BTreeMap<usize, usize> =
        loops.iter().zip(0..).filter_map(|(pair, id)| Some((own(pair)?, id))).collect();
    let key = |instruction: &InstructionCost| {
        let region = explanation.loops_around(instruction).find_map(|index| pair_of.get(&index).copied());
        (region, Opcode::of(instruction), instruction.causes.main().filter(|cause| cause.is_wait()))
    };
    explanation.instructions.iter().map(key).collect()
}

/// The positions of a longest common subsequence.
fn common(
    old: impl Iterator<Item = Key>,
    new: impl Iterator<Item = Key>,
) -> impl Iterator<Item = (usize, usize)> {
    let steps = similar::capture_diff_slices(Algorithm::Myers, &Vec::from_iter(old), &Vec::from_iter(new));
    let equal = steps.into_iter().filter(|step| matches!(step, DiffOp::Equal { .. }));
    equal.flat_map(|step| step.old_range().zip(step.new_range()))
}
