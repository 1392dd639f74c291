//! The arbiter's rotation, which all waves share.
//!
//! It says by how much an `INST` trails its instruction's end, and it moves on whenever an instruction would end behind
//! the issue of the next. That can happen at about one `INST` in five, and only those are looked at here.

use std::ops::Range;

use wavetap_core::Cycle;

use super::overlaps::{Overlap, OverlapOrder};
use super::slot::Gfx9Slot;
use crate::Threads;
use crate::scan::Turn;

pub const STATES: u8 = 4;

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

pub struct Rotation {
    order: OverlapOrder,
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
            order: OverlapOrder::default(),
            states: vec![STATES - 1],
            by_turn: Vec::new(),
            moves: Vec::new(),
        }
    }
}

impl Rotation {
    /// For a turn, how far this SIMD is in the rotation.
    #[inline(always)]
    pub fn seen_from(&self, simd: u8) -> impl Fn(Turn) -> u8 {
        let by_turn = &self.by_turn[..];
        move |turn| by_turn[turn as usize].wrapping_add(simd) % STATES
    }

    /// Works out the rotation for each turn of a round, and applies the corrections on the way.
    pub fn follow(&mut self, end: Turn, slots: &mut [Gfx9Slot], threads: Threads) {
        self.order.fill(end, slots.iter().map(|slot| (slot.place.simd, &slot.effects.overlaps[..])), threads);
        self.by_turn.clear();
        self.states[0] = self.states[self.states.len() - 1];
        self.states.resize(self.order.steps.len() + 1, 0);

        let of_slot = |(number, slot): (usize, &Gfx9Slot)| {
            Vec::from_iter(slot.effects.corrections.iter().map(|&due| (number, due)))
        };
        let mut corrections: Vec<_> = slots.iter().enumerate().flat_map(of_slot).collect();
        corrections.sort_by_key(|(_, due)| due.turn);
        let mut taken = 0;
        for (slot, Due { turn, wave, timed, correction }) in corrections {
            let next = self.order.rank(turn - 1);
            self.take_steps(std::mem::replace(&mut taken, next)..next, turn);
            let wave = &mut slots[slot].waves[wave];
            wave.time_before(timed, self);
            if wave.correct(timed, correction) {
                self.order.steps[next].slack = STATES;
            }
        }
        self.take_steps(taken..self.order.steps.len(), end);
    }

    /// The steps are all that are left in front of the turn `until`.
    fn take_steps(&mut self, steps: Range<usize>, until: Turn) {
        self.moves.resize(self.moves.len().max(steps.len()), 0);
        let (before, states, moves) = (self.states[steps.start], &mut self.states[..], &mut self.moves[..]);
        let (mut state, mut count) = (before, 0);
        for (index, step) in (steps.start + 1..).zip(&self.order.steps[steps]) {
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
