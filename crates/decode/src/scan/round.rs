//! The tokens of one round, as the wave rules get them.

use wavetap_core::Cycle;

use super::Reached;
use super::chunk::Chunk;
use crate::memory::room;
use crate::token::Clock;

/// Orders the tokens of a round. Turns need not adjoin, and 0 stands for any earlier round.
pub type Turn = u32;

/// What a common token says of one wave slot: the cycles from the base of its section, its turn and its code.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Deal {
    tag: u32,
    cycles: i32,
}

impl Deal {
    pub const CODES: usize = 1 << 10;

    #[inline(always)]
    pub fn new(cycles: i32, turn: Turn, code: u32) -> Self {
        Self { tag: turn * Self::CODES as u32 + code, cycles }
    }

    /// One of no time.
    #[inline(always)]
    pub fn of_tag(tag: u32) -> Self {
        Self { tag, cycles: 0 }
    }

    pub fn at(self, cycles: i32) -> Self {
        Self { cycles, ..self }
    }

    #[inline(always)]
    pub fn cycles(self) -> i32 {
        self.cycles
    }

    #[inline(always)]
    pub fn time(self, base: Cycle) -> Cycle {
        base + self.cycles.into()
    }

    /// Its turn and its code. Tags order as their turns do.
    #[inline(always)]
    pub fn tag(self) -> u32 {
        self.tag
    }

    #[inline(always)]
    pub fn turn(self) -> Turn {
        self.tag() / Self::CODES as u32
    }

    #[inline(always)]
    pub fn code(self) -> u32 {
        self.tag() % Self::CODES as u32
    }
}

/// A token that is not dealt. Bits past its end are arbitrary.
#[derive(Clone, Copy)]
pub struct Rare {
    pub turn: Turn,
    pub time: Cycle,
    pub bits: u64,
    /// The time before it, if it made the clock jump.
    pub jumped_from: Option<Cycle>,
}

/// A part of a chunk in which the clock does not jump.
struct Section {
    chunk: usize,
    base: Cycle,
    end: Turn,
}

#[derive(Default)]
pub struct Round {
    pub(super) chunks: Vec<Chunk>,
    sections: Vec<Section>,
    pub rare: Vec<Rare>,
    /// A bit for each list that has deals.
    pub busy_lists: u128,
    pub reached: Reached,
}

impl Round {
    pub(super) fn begin(&mut self, chunks: usize) {
        self.chunks.resize_with(self.chunks.len().max(chunks), Chunk::default);
        self.sections.clear();
        self.rare.clear();
        self.busy_lists = 0;
    }

    /// Gives the next chunk its place in time.
    pub(super) fn append(&mut self, index: usize, clock: &mut Clock) {
        let (chunk, mut base) = (&self.chunks[index], clock.now);
        for kept in &chunk.rare {
            let mut token =
                Rare { turn: kept.turn, time: base + kept.cycles, bits: kept.bits, jumped_from: None };
            if let Some(jump) = kept.jump {
                self.sections.push(Section { chunk: index, base, end: token.turn });
                clock.now = token.time;
                clock.jump(jump);
                (token.jumped_from, token.time, base) = (Some(token.time), clock.now, clock.now);
            }
            self.rare.push(token);
        }
        self.sections.push(Section { chunk: index, base, end: chunk.end_turn });
        self.busy_lists |= chunk.busy_lists;
        clock.now = base + chunk.cycles;
    }

    /// The bytes that it holds on to.
    pub fn room(&self) -> usize {
        self.chunks.iter().map(Chunk::room).sum::<usize>() + room(&self.rare)
    }

    /// A turn behind all of the round's.
    pub fn end(&self) -> Turn {
        self.sections.last().map_or(1, |last| last.end)
    }

    pub fn feed(&self, list: usize) -> Feed<'_> {
        Feed { round: self, list, sections: &self.sections, rest: &self.chunks[0].lists[list], visited: 0 }
    }
}

/// The deals of one list, in their order.
#[derive(Clone)]
pub struct Feed<'a> {
    round: &'a Round,
    list: usize,
    sections: &'a [Section],
    /// What is left in the chunk of the first section.
    rest: &'a [Deal],
    /// [`next_section`](Self::next_section) has come this far.
    visited: Turn,
}

impl<'a> Feed<'a> {
    /// Takes the next run of deals that come before `turn`, with the base of their times. No run is empty.
    pub fn before(&mut self, turn: Turn) -> Option<(Cycle, &'a [Deal])> {
        loop {
            let (section, later) = self.sections.split_first()?;
            let comes_before = |deal: &Deal| deal.turn() < turn.min(section.end);
            if self.rest.first().is_some_and(comes_before) {
                let is_whole = self.rest.last().is_some_and(comes_before);
                let count = if is_whole { self.rest.len() } else { self.rest.partition_point(comes_before) };
                return Some((section.base, self.rest.split_off(..count)?));
            }
            if turn <= section.end {
                return None;
            }
            if let Some(next) = later.first().filter(|next| next.chunk != section.chunk) {
                self.rest = &self.round.chunks[next.chunk].lists[self.list];
            }
            self.sections = later;
        }
    }

    /// The base of the next section in front of `turn`, and where it ends. Each comes once, if its deals are taken.
    pub fn next_section(&mut self, turn: Turn) -> Option<(Cycle, Turn)> {
        let section = self.sections.iter().find(|section| section.end > self.visited)?;
        let end = section.end.min(turn);
        (std::mem::replace(&mut self.visited, end) < end).then_some((section.base, end))
    }

    pub fn skip_to(&mut self, turn: Turn) {
        while self.before(turn).is_some() {}
    }
}
