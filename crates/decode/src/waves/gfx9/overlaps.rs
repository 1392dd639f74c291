//! Merges the slots' overlaps into the order of the trace, each stretch of turns as a job of its own.

use std::ops::Range;

use super::rotation::STATES;
use crate::Threads;
use crate::cpu::accelerated;
use crate::scan::{Deal, Turn};

const WORDS_PER_JOB: usize = 1 << 10;

/// An `INST` at which the rotation may move on.
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    /// Its tag, and that of the `INST` before it in its wave.
    inst: u32,
    earlier: u32,
    /// It moves on if the wave's SIMD was then less far in the rotation than this.
    slack: i64,
}

impl Overlap {
    #[inline(always)]
    pub fn new(inst: Deal, earlier: u32, slack: i64) -> Self {
        Self { inst: inst.tag(), earlier, slack }
    }

    #[inline(always)]
    fn turn(&self) -> Turn {
        Deal::of_tag(self.inst).turn()
    }
}

/// 32 turns.
#[derive(Clone, Copy, Default)]
struct Word {
    /// A bit for each that has an overlap. None has two.
    overlaps: u32,
    /// The overlaps in all earlier words.
    before: u32,
}

/// An overlap in its place among those of all slots.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub turn: Turn,
    /// The overlaps up to the earlier `INST`.
    pub earlier: u32,
    pub simd: u8,
    pub slack: u8,
}

#[derive(Default)]
pub struct OverlapOrder {
    words: Vec<Word>,
    pub steps: Vec<Step>,
}

/// A slot's SIMD, and overlaps in the order of their turns.
type OfSlot<'a> = (u8, &'a [Overlap]);

impl OverlapOrder {
    /// How many overlaps there are up to and including this turn.
    pub fn rank(&self, turn: Turn) -> usize {
        rank(&self.words, turn)
    }

    pub fn fill<'a>(&mut self, end: Turn, slots: impl Iterator<Item = OfSlot<'a>>, threads: Threads) {
        let slots = Vec::from_iter(slots.filter(|(_, overlaps)| !overlaps.is_empty()));
        self.words.resize(end as usize / 32 + 1, Word::default());
        self.steps.resize(slots.iter().map(|(_, overlaps)| overlaps.len()).sum(), Step::default());

        threads.each(self.words.chunks_mut(WORDS_PER_JOB).enumerate().collect(), |(job, words)| {
            accelerated(
                #[inline(always)]
                || count(words, turns_of(job), &slots),
            )
        });

        let (words, mut rest) = (&self.words[..], &mut self.steps[..]);
        let steps_of = |words: &[Word]| {
            let last = words.last()?;
            rest.split_off_mut(..(last.before + last.overlaps.count_ones() - words[0].before) as usize)
        };
        threads.each(
            words.chunks(WORDS_PER_JOB).map_while(steps_of).enumerate().collect(),
            |(job, steps)| {
                accelerated(
                    #[inline(always)]
                    || place(steps, words, turns_of(job), &slots),
                )
            },
        );
    }
}

fn turns_of(job: usize) -> Range<Turn> {
    let [start, end] = [job, job + 1].map(|job| (job * WORDS_PER_JOB * 32) as Turn);
    start..end
}

fn within(overlaps: &[Overlap], turns: &Range<Turn>) -> Range<usize> {
    let count_before = |turn| overlaps.partition_point(|overlap| overlap.turn() < turn);
    count_before(turns.start)..count_before(turns.end)
}

#[inline(always)]
fn rank(words: &[Word], turn: Turn) -> usize {
    let word = words[turn as usize / 32];
    (word.before + (word.overlaps << (31 - turn % 32)).count_ones()) as usize
}

#[inline(always)]
fn count(words: &mut [Word], turns: Range<Turn>, slots: &[OfSlot<'_>]) {
    words.fill(Word::default());
    let mut before = 0;
    for (_, overlaps) in slots {
        let own = within(overlaps, &turns);
        before += own.start as u32;
        for overlap in &overlaps[own] {
            words[(overlap.turn() - turns.start) as usize / 32].overlaps |= 1 << (overlap.turn() % 32);
        }
    }
    for word in words {
        (word.before, before) = (before, before + word.overlaps.count_ones());
    }
}

#[inline(always)]
fn place(steps: &mut [Step], words: &[Word], turns: Range<Turn>, slots: &[OfSlot<'_>]) {
    let before = words[turns.start as usize / 32].before as usize;
    for &(simd, overlaps) in slots {
        for overlap in &overlaps[within(overlaps, &turns)] {
            steps[rank(words, overlap.turn()) - before - 1] = Step {
                turn: overlap.turn(),
                earlier: rank(words, Deal::of_tag(overlap.earlier).turn()) as u32,
                simd,
                slack: overlap.slack.clamp(0, STATES.into()) as u8,
            };
        }
    }
}
