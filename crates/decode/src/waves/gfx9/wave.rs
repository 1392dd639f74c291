//! A gfx9 wave. Each instruction takes two tokens: `ISSUE` says when, and a later `INST` says what.

use wavetap_core::Cycle;

use super::BEAT;
use super::pairing::Latest;
use super::rotation::{Correction, Effects};
use super::tag;
use crate::scan::{Deal, Turn};
use crate::waves::HandOn;
use crate::waves::timeline::OpenWait;
use crate::waves::track::Track;
use crate::{Category, Instruction};

/// The steps of a context switch. Only a running wave is in its own code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Running,
    SaveAsked,
    Saved,
    Resuming,
}

/// The token that took a wave out of its slot.
#[derive(Clone, Copy)]
pub struct Fate {
    pub turn: Turn,
    /// Its time, if it is the wave's end.
    pub end: Option<Cycle>,
}

/// A wave begins with room for so many instructions.
const FIRST_ROOM: usize = 256;

pub const NOT_STALLED: Cycle = Cycle(i64::MAX);

pub struct Gfx9Wave {
    /// From `timed` on its instructions are drafts. A draft's `time` is that of its issue, its `stall` is how long
    /// before that it had stalled, and its `duration` is the longest that it can last from its issue on.
    pub track: Track,
    /// For each instruction, its [`tag`].
    pub tags: Vec<u32>,
    pub timed: usize,
    /// No instruction in front of this awaits its `INST`.
    pub pending: usize,
    pub latest: Latest,
    /// When the wave last stalled, if it has not issued since.
    pub stalled_at: Cycle,
    /// The waits of this round, and the starts of those that are timed, if the timeline keeps spans.
    pub open_waits: Vec<OpenWait>,
    pub wait_starts: Vec<Cycle>,
    pub phase: Phase,
    pub fate: Option<Fate>,
    pub simd: u8,
    pub resynchronises: bool,
}

impl Gfx9Wave {
    pub fn new(track: Track, simd: u8, resynchronises: bool) -> Self {
        let waits = if track.timeline.keeps_spans { FIRST_ROOM / 8 } else { 0 };
        Self {
            track,
            tags: Vec::with_capacity(FIRST_ROOM),
            timed: 0,
            pending: 0,
            latest: Latest::NONE,
            stalled_at: NOT_STALLED,
            open_waits: Vec::with_capacity(waits),
            wait_starts: Vec::with_capacity(waits),
            phase: Phase::Running,
            fate: None,
            simd,
            resynchronises,
        }
    }

    /// A start token with a count above 64 moves a context switch on.
    pub fn advance_context_switch(&mut self, time: Cycle, turn: Turn) {
        match self.phase {
            Phase::SaveAsked => {
                self.phase = Phase::Saved;
                self.track.contexts = self.track.contexts.saturating_add(1);
                self.track.push(Category::Context, time, 0, BEAT);
                self.tags.push(Deal::new(0, turn, tag::WAIT | tag::TIMED).tag());
            }
            Phase::Saved => self.phase = Phase::Resuming,
            Phase::Running | Phase::Resuming => {}
        }
    }

    /// The handler has jumped back to the wave's own code.
    pub fn resume(&mut self, time: Cycle, turn: Turn, effects: &mut Effects) {
        self.phase = Phase::Running;
        let length = self.track.instructions.len();
        self.track.await_pc(length);
        self.pass_settled();
        let (end, is_behind_pending) = (time + BEAT, self.pending < length);
        match self.track.last_of(Category::Context) {
            // It had no `INST`, so it is no draft.
            Some(context) if is_behind_pending => context.duration = (end - context.time) as i32,
            Some(_) => {
                effects.correct(turn, length, Correction::EndAt { end });
                self.latest.is_in_doubt = true;
            }
            None => {}
        }
    }

    pub fn lose_pc(&mut self) {
        self.pass_settled();
        self.track.lose_pc(self.pending);
    }

    /// Once the round is timed.
    pub fn hand_on(&mut self, to: &mut HandOn<'_>) {
        let before = self.track.handed_on;
        self.track.hand_on(self.pending, to);
        let count = (self.track.handed_on - before) as usize;
        self.tags.drain(..count);
        self.tags.iter_mut().for_each(|tag| *tag = Deal::of_tag(*tag).code());
        self.pending = self.pending.saturating_sub(count);
        self.pass_settled();
        self.timed = self.pending;
        let before_pending = self.track.instructions[..self.pending].last();
        self.latest = Latest::timed(self.latest, before_pending.map(Instruction::end));
    }

    /// Once the round is timed. Without a fate, the trace has ended.
    pub fn finish(mut self, to: &mut HandOn<'_>) {
        let Fate { turn, end } = self.fate.unwrap_or(Fate { turn: to.round_end, end: None });
        let Track { instructions, timeline, .. } = &mut self.track;
        let end = end.map(|time| time + BEAT);
        timeline.write_to_mark();
        if let Some(end) = end.filter(|&end| end > timeline.mark)
            && !instructions.is_empty()
            && !timeline.spans.is_empty()
        {
            timeline.append_until(end);
        }
        let unidentified = instructions[self.pending..].iter_mut();
        unidentified.filter(|held| held.category == Category::Pending).for_each(|held| held.stall = 0);
        self.track.finish(end.unwrap_or_default(), end.is_some(), turn, to);
    }
}
