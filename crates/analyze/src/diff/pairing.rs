//! Pairs dispatches and loops by how alike they are.

use std::collections::BTreeMap;

use wavetap_codeobj::short_name;

use crate::explain::{Explanation, InstructionCost, Loop};

/// Kernels with different names are the same kernel if their instruction mixes overlap this much.
const ALIKE_KERNELS: f64 = 0.7;
const ALIKE_LOOPS: f64 = 0.4;
/// What two loops gain from each of: the same depth, the same source line, the same size.
const LOOP_BONUS: f64 = 0.1;

/// Two indices that stand for the same thing, or one that has no partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub before: Option<usize>,
    pub after: Option<usize>,
}

/// The pairs found so far between two lists.
pub struct Matching {
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Matching {
    pub fn new(before: usize, after: usize) -> Self {
        Self { partners: vec![None; before], is_taken: vec![false; after] }
    }

    /// Pairs the two, unless one has a partner already.
    pub fn pair(&mut self, before: usize, after: usize) {
        if self.partners[before].is_none() && !self.is_taken[after] {
            (self.partners[before], self.is_taken[after]) = (Some(after), true);
        }
    }

    /// Pairs what is left and has equal keys, first with first.
    pub fn pair_equal<K: Ord>(&mut self, before: impl Fn(usize) -> K, after: impl Fn(usize) -> K) {
        let mut waiting: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        self.free_after()
            .into_iter()
            .rev()
            .for_each(|index| waiting.entry(after(index)).or_default().push(index));
        for index in self.free_before() {
            if let Some(partner) = waiting.get_mut(&before(index)).and_then(Vec::pop) {
                self.pair(index, partner);
            }
        }
    }

    /// Pairs what is left and scores at least `threshold`, the best first, and in order where they tie.
    fn pair_best(&mut self, threshold: f64, score: impl Fn(usize, usize) -> f64) {
        let free_after = self.free_after();
        let all = self
            .free_before()
            .into_iter()
            .flat_map(|before| free_after.iter().map(move |&after| (before, after)));
        let scored = all.map(|(before, after)| (score(before, after), before, after));
        let mut candidates: Vec<_> = scored.filter(|&(score, ..)| score >= threshold).collect();
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        candidates.into_iter().for_each(|(_, before, after)| self.pair(before, after));
    }

    pub fn into_pairs(self) -> Vec<Pair> {
        let added = self.free_after().into_iter().map(|index| Pair { before: None, after: Some(index) });
        let known =
            self.partners.iter().enumerate().map(|(index, &after)| Pair { before: Some(index), after });
        known.chain(added).collect()
    }

    fn free_before(&self) -> Vec<usize> {
        (0..self.partners.len()).filter(|&index| self.partners[index].is_none()).collect()
    }

    fn free_after(&self) -> Vec<usize> {
        (0..self.is_taken.len()).filter(|&index| !self.is_taken[index]).collect()
    }
}

/// How many instructions of each opcode some code has.
#[derive(Default)]
struct Mix<'a> {
    counts: BTreeMap<&'a str, f64>,
    size: f64,
}

impl<'a> Mix<'a> {
    fn of(instructions: impl IntoIterator<Item = &'a InstructionCost>) -> Self {
        let mut mix = Self::default();
        instructions.into_iter().for_each(|instruction| mix.add(instruction));
        mix
    }

    fn add(&mut self, instruction: &'a InstructionCost) {
        *self.counts.entry(instruction.opcode()).or_default() += 1.0;
        self.size += 1.0;
    }

    /// The overlap of the two as shares, from 0 to 1. Unrolling does not change it.
    fn likeness(&self, other: &Self) -> f64 {
        let shared = |(opcode, count): (&&str, &f64)| {
            Some((count / self.size).min(other.counts.get(opcode)? / other.size))
        };
        self.counts.iter().filter_map(shared).sum()
    }
}

/// By name, then by the name without its arguments, then by instruction mix. Two lone dispatches always pair.
pub fn dispatches(before: &[Explanation], after: &[Explanation]) -> Vec<Pair> {
    let mut matching = Matching::new(before.len(), after.len());
    if before.len() == 1 && after.len() == 1 {
        matching.pair(0, 0);
    }
    matching.pair_equal(|index| &before[index].kernel, |index| &after[index].kernel);
    let short =
        |explanation: &Explanation| explanation.kernel.as_deref().map(|name| short_name(name).to_string());
    matching.pair_equal(|index| short(&before[index]), |index| short(&after[index]));
    let [old, new] =
        [before, after].map(|side| Vec::from_iter(side.iter().map(|one| Mix::of(&one.instructions))));
    matching.pair_best(ALIKE_KERNELS, |before, after| old[before].likeness(&new[after]));
    matching.into_pairs()
}

pub fn loops(before: &Explanation, after: &Explanation) -> Vec<Pair> {
    let [old, new] = [before, after].map(loop_mixes);
    let line = |found: &Loop| found.source.as_ref().map(ToString::to_string);
    let mut matching = Matching::new(old.len(), new.len());
    matching.pair_best(ALIKE_LOOPS, |one, other| {
        let (first, second) = (&before.loops[one], &after.loops[other]);
        let size = old[one].size.min(new[other].size) / old[one].size.max(new[other].size);
        let same_place = u8::from(first.depth == second.depth) + u8::from(line(first) == line(second));
        old[one].likeness(&new[other]) * (1.0 + LOOP_BONUS * (size + f64::from(same_place)))
    });
    matching.into_pairs()
}

/// The mix of each loop, inner loops included.
fn loop_mixes(explanation: &Explanation) -> Vec<Mix<'_>> {
    let mut mixes: Vec<Mix<'_>> = explanation.loops.iter().map(|_| Mix::default()).collect();
    for instruction in &explanation.instructions {
        explanation.loops_around(instruction).for_each(|index| mixes[index].add(instruction));
    }
    mixes
}
