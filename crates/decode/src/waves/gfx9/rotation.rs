//! The arbiter's rotation, which all waves share.
//!
//! It says by how much an `INST` trails its instruction's end, and it moves on whenever an instruction would end behind
//! the issue of the next. That can happen at about one `INST` in five, and only those are looked at here.

use std::ops::Range;

use wavetap_core::Cycle;

use super::slot::Gfx9Slot;
use crate::cpu::accelerated;
use crate::scan::{Deal, Turn};

const STATES: u8 = 4;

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
}

/// What an unusual token does to instructions that must be timed first.
#[derive(Clone, Copy)]
pub enum Correction {
    /// It moves the rotation on if the last of them ends behind this time. It has an [`Overlap`] without slack.
    Overlap { issued: Cycle },
    /// The last of them ends by this time.
    Trim { time: Cycle },
    /// One of them stalled for longer.
    Retry { index: usize, end: Cycle },
    /// The last of them ends at this time.
    EndAt { end: Cycle },
}

#[derive(Clone, Copy)]
struct Due {
    turn: Turn,
    wave: usize,
    /// How many of the wave's instructions must be timed.
    timed: usize,
    correction: Correction,
}

/// What one slot's tokens of a round have to do with the rotation.
#[derive(Default)]
pub struct Effects {
    pub overlaps: Vec<Overlap>,
    corrections: Vec<Due>,
    /// The index of the slot's latest wave.
    pub wave: usize,
}

impl Effects {
    pub fn correct(&mut self, turn: Turn, timed: usize, correction: Correction) {
        self.corrections.push(Due { turn, wave: self.wave, timed, correction });
    }

    pub fn clear(&mut self) {
        self.overlaps.clear();
        self.corrections.clear();
        self.wave = 0;
    }
}

/// 32 turns.
#[derive(Clone, Copy, Default)]
struct Word {
    /// A bit for each that has an overlap.
    overlaps: u32,
    /// The overlaps in all earlier words.
    before: u32,
}

/// An overlap in its place among those of all slots.
#[derive(Clone, Copy, Default)]
struct Step {
    turn: Turn,
    /// The overlaps up to the earlier `INST`.
    earlier: u32,
    simd: u8,
    slack: u8,
}

pub struct Rotation {
    words: Vec<Word>,
    steps: Vec<Step>,
    /// The state at the round's start, and behind each overlap.
    states: Vec<u8>,
    /// The same for each turn, as far as the steps have been taken.
    by_turn: Vec<u8>,
    /// The steps that moved it on, while they are taken.
    moves: Vec<Turn>,
}

impl Default for Rotation {
    fn default() -> Self {
        Self {
            words: Vec::new(),
            steps: Vec::new(),
            states: vec![STATES - 1],
            by_turn: Vec::new(),
            moves: Vec::new(),
        }
    }
}

/// How many overlaps there are up to and including this turn.
#[inline(always)]
fn rank(words: &[Word], turn: Turn) -> usize {
    let word = words[turn as usize / 32];
    (word.before + (word.overlaps << (31 - turn % 32)).count_ones()) as usize
}

impl Rotation {
    /// For a turn, how far this SIMD is in the rotation.
    #[inline(always)]
    pub fn seen_from(&self, simd: u8) -> impl Fn(Turn) -> u8 {
        let by_turn = &self.by_turn[..];
        move |turn| by_turn[turn as usize].wrapping_add(simd) % STATES
    }

    /// Works out the rotation for each turn of a round, and applies the corrections on the way.
    pub fn follow(&mut self, end: Turn, slots: &mut [Gfx9Slot]) {
        accelerated(
            #[inline(always)]
            || self.put_in_order(end, slots),
        );
        let of_slot = |(number, slot): (usize, &Gfx9Slot)| {
            Vec::from_iter(slot.effects.corrections.iter().map(|&due| (number, due)))
        };
        let mut corrections: Vec<_> = slots.iter().enumerate().flat_map(of_slot).collect();
        corrections.sort_by_key(|(_, due)| due.turn);
        let mut taken = 0;
        for (slot, Due { turn, wave, timed, correction }) in corrections {
            let next = rank(&self.words, turn - 1);
            self.take_steps(std::mem::replace(&mut taken, next)..next, turn);
            let wave = &mut slots[slot].waves[wave];
            wave.time_before(timed, self);
            if wave.correct(timed, correction) {
                self.steps[next].slack = STATES;
            }
        }
        self.take_steps(taken..self.steps.len(), end);
    }

    #[inline(always)]
    fn put_in_order(&mut self, end: Turn, slots: &[Gfx9Slot]) {
        self.by_turn.clear();
        self.words.clear();
        self.words.resize(end as usize / 32 + 1, Word::default());
        for slot in slots {
            for turn in slot.effects.overlaps.iter().map(|overlap| Deal::of_tag(overlap.inst).turn()) {
                self.words[turn as usize / 32].overlaps |= 1 << (turn % 32);
            }
        }
        let mut count = 0;
        for word in &mut self.words {
            (word.before, count) = (count, count + word.overlaps.count_ones());
        }
        self.steps.resize(count as usize, Step::default());
        for slot in slots {
            for &Overlap { inst, earlier, slack } in &slot.effects.overlaps {
                let [own, earlier] = [inst, earlier].map(|tag| rank(&self.words, Deal::of_tag(tag).turn()));
                let slack = slack.clamp(0, STATES.into()) as u8;
                self.steps[own - 1] = Step {
                    turn: Deal::of_tag(inst).turn(),
                    earlier: earlier as u32,
                    simd: slot.place.simd,
                    slack,
                };
            }
        }
        self.states[0] = self.states[self.states.len() - 1];
        self.states.resize(count as usize + 1, 0);
    }

    /// The steps are all that are left in front of the turn `until`.
    fn take_steps(&mut self, steps: Range<usize>, until: Turn) {
        self.moves.resize(self.moves.len().max(steps.len()), 0);
        let (before, states, moves) = (self.states[steps.start], &mut self.states[..], &mut self.moves[..]);
        let (mut state, mut count) = (before, 0);
        for (index, step) in (steps.start + 1..).zip(&self.steps[steps]) {
            let moves_on = states[step.earlier as usize].wrapping_add(step.simd) % STATES < step.slack;
            state = state.wrapping_add(moves_on.into());
            (states[index], moves[count]) = (state, step.turn);
            count += usize::from(moves_on);
        }
        for (earlier_moves, &turn) in moves[..count].iter().chain([&until]).enumerate() {
            self.by_turn.resize(turn as usize, before.wrapping_add(earlier_moves as u8));
        }
    }
}
