//! Waves to PCs. Tokens carry none, so each wave is followed through the program from the few that it has.
//!
//! The slots are matched side by side as far as the program is known. Those that reach new code go on in turn.

mod access;
mod graph;
mod hidden_waits;
mod line;
mod resync;
mod slot;
mod walk;

use std::mem;

use wavetap_core::Cycle;

pub use self::access::Known;
pub use self::line::{Code, Line, NoCode};
pub use self::slot::SlotMatcher;

use self::access::Access;
use self::graph::Graph;
use self::resync::Search;
use crate::batch::Batch;
use crate::waves::SLOTS;
use crate::{Header, Listing, Summary};

pub struct Matcher {
    pub known: Known,
    pub slots: Vec<SlotMatcher>,
}

impl Known {
    pub fn listing(&self) -> &Listing {
        &self.graph.listing
    }
}

impl Matcher {
    pub fn new() -> Self {
        let (graph, search, summary) = (Graph::new(), Search::default(), Summary::default());
        Self { known: Known { graph, resynchronises: false, search, summary }, slots: Vec::new() }
    }

    pub fn begin_trace(&mut self, header: Header, has_timelines: bool) {
        self.known.graph.begin_trace(header);
        (self.known.search, self.known.summary) = Default::default();
        self.slots = (0..SLOTS).map(|_| SlotMatcher::new(has_timelines)).collect();
    }

    pub fn end_trace(&mut self, summary: Summary) -> Summary {
        let Summary {
            instructions,
            unmatched,
            first_unmatched,
            missing_code,
            inferred_waits,
            gap_count,
            gaps,
            ..
        } = mem::take(&mut self.known.summary);
        Summary {
            instructions,
            unmatched,
            first_unmatched,
            missing_code,
            inferred_waits,
            waves_ended_in_mid_code: self.slots.iter().map(|slot| slot.ended_in_mid_code).sum(),
            gap_count,
            gaps,
            ..summary
        }
    }

    /// Gives each slot its turn, the one with the earliest piece first, and counts what the batch holds.
    pub fn finish_batch(&mut self, batch: &mut Batch, code: &mut dyn Code) {
        let (known, mut due) = (&mut self.known, Vec::new());
        for (number, (slot, of_slot)) in self.slots.iter_mut().zip(&batch.slots).enumerate() {
            due.extend(slot.unmatched(of_slot).iter().map(|piece| (piece.closed, number)));
        }
        due.sort_unstable();
        for (_, number) in due {
            let finished =
                self.slots[number].match_next(&mut batch.slots[number], &mut Access::Sole(known, code));
            debug_assert!(finished.is_ok());
        }
        self.slots.iter_mut().for_each(SlotMatcher::end_batch);

        for piece in batch.slots.iter().flat_map(|slot| &slot.pieces) {
            known.summary.instructions += piece.lists.instructions.len() as u64;
            known.summary.inferred_waits += piece.inferred.len() as u64;
            known.summary.unmatched += piece.end.map_or(0, |end| end.unmatched);
        }
        batch.settled = self.slots.iter().filter_map(SlotMatcher::held_since).fold(batch.settled, Cycle::min);
    }
}
