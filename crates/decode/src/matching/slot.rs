//! Matches the pieces of one slot, one after another.

use std::collections::VecDeque;

use wavetap_core::Cycle;

use super::access::{Access, Known, NeedsTurn};
use super::walk::{Stretch, Walk};
use crate::Instruction;
use crate::batch::{Anchor, Piece, SlotBatch};
use crate::wave::earliest_time;

#[derive(Default)]
pub struct SlotMatcher {
    walk: Walk,
    /// The end of the last piece, which could not be matched without seeing what follows.
    waiting: Vec<Instruction>,
    anchors: VecDeque<Anchor>,
    /// How many pieces of the current batch are done.
    matched: usize,
    has_timelines: bool,
    pub ended_in_mid_code: u64,
}

impl SlotMatcher {
    pub fn new(has_timelines: bool) -> Self {
        Self { has_timelines, ..Self::default() }
    }

    /// Goes as far as it can without its turn.
    pub fn match_known(&mut self, batch: &mut SlotBatch, known: &Known) {
        while !self.unmatched(batch).is_empty() && self.match_next(batch, &mut Access::Shared(known)).is_ok()
        {
        }
    }

    pub(super) fn unmatched<'a>(&self, batch: &'a SlotBatch) -> &'a [Piece] {
        &batch.pieces[self.matched..]
    }

    pub(super) fn end_batch(&mut self) {
        self.matched = 0;
    }

    /// Matching can add or move an instruction back to the end of the one before.
    pub(super) fn held_since(&self) -> Option<Cycle> {
        earliest_time(&self.waiting)
            .into_iter()
            .chain(self.walk.previous.map(|previous| previous.end()))
            .min()
    }

    pub(super) fn match_next(
        &mut self,
        batch: &mut SlotBatch,
        access: &mut Access<'_>,
    ) -> Result<(), NeedsTurn> {
        let Self { walk, waiting, anchors, has_timelines, .. } = self;
        let Piece { wave, lists, inferred, end, .. } = &mut batch.pieces[self.matched];
        let instructions = &mut lists.instructions;
        anchors.extend(lists.anchors.drain(..));
        instructions.splice(..0, waiting.drain(..));

        let wave_end = end.map(|end| if end.complete { end.time } else { Cycle(0) });
        let done = walk.run(access, &mut Stretch { instructions, wave, wave_end }, anchors)?;
        let is_complete = end.is_some_and(|end| end.complete);
        self.ended_in_mid_code +=
            u64::from(is_complete && walk.is_in_mid_code(access, &instructions[..done])?);
        walk.end_piece(done);
        waiting.extend(instructions.drain(done..));

        walk.hidden_waits.insert(instructions, walk.previous, *has_timelines, inferred);
        walk.previous = instructions.last().copied().or(walk.previous);
        if *has_timelines && access.graph().rules().hides_barrier_waits {
            let last_time = walk.previous.map_or(wave.begin, |last| last.time);
            let certain_until = if end.is_some() { Cycle(i64::MAX) } else { last_time };
            walk.hidden_waits.mark(&mut lists.spans, wave.begin, certain_until);
        }
        if let Some(end) = end {
            end.unmatched = std::mem::take(walk).unmatched;
            anchors.clear();
        }
        self.matched += 1;
        Ok(())
    }
}
