//! Waves to PCs. Tokens carry none, so each wave is followed through the program from the few that it has.

mod graph;
mod hidden_waits;
mod line;
mod resync;
mod walk;

use std::mem;

use wavetap_core::Cycle;

pub use line::{Code, Line, NoCode};

use self::graph::Graph;
use self::resync::Search;
use self::walk::{Stretch, Walk};
use crate::batch::{Anchor, Batch, Piece};
use crate::waves::SLOTS;
use crate::{Header, Instruction, Listing, Sink, Summary, WaveEnd, WavePiece};

#[derive(Default)]
struct Slot {
    walk: Walk,
    /// The end of the last piece, which could not be matched without seeing what follows.
    waiting: Vec<Instruction>,
    anchors: Vec<Anchor>,
}

pub struct Matcher<C> {
    graph: Graph<C>,
    slots: Vec<Slot>,
    settled: Cycle,
    /// Set if lost waves look for their place again.
    search: Option<Search>,
    /// The inferred instructions of the latest piece.
    inferred: Vec<u32>,
    /// Only the counts and PCs of matching are kept here.
    summary: Summary,
}

impl<C: Code> Matcher<C> {
    pub fn new(code: C) -> Self {
        Self {
            graph: Graph::new(code),
            slots: Vec::new(),
            settled: Cycle(0),
            search: None,
            inferred: Vec::new(),
            summary: Summary::default(),
        }
    }

    pub fn resynchronise(&mut self, resynchronises: bool) {
        self.search = resynchronises.then(Search::default);
    }

    pub fn resynchronises(&self) -> bool {
        self.search.is_some()
    }

    pub fn listing(&self) -> &Listing {
        &self.graph.listing
    }

    pub fn begin_trace(&mut self, header: Header) {
        self.graph.begin_trace(header);
        self.resynchronise(self.resynchronises());
        self.slots = (0..SLOTS).map(|_| Slot::default()).collect();
        (self.settled, self.summary) = (Cycle(0), Summary::default());
    }

    pub fn end_trace(&mut self, summary: Summary) -> Summary {
        let Summary {
            instructions,
            unmatched,
            first_unmatched,
            missing_code,
            inferred_waits,
            waves_ended_in_mid_code,
            gap_count,
            gaps,
            ..
        } = mem::take(&mut self.summary);
        Summary {
            instructions,
            unmatched,
            first_unmatched,
            missing_code,
            inferred_waits,
            waves_ended_in_mid_code,
            gap_count,
            gaps,
            ..summary
        }
    }

    /// Matches a batch, hands it to the sink and leaves it empty.
    pub fn deliver(&mut self, batch: &mut Batch, sink: &mut dyn Sink) {
        batch.deliver_records(sink);
        for piece in &mut batch.pieces {
            let end = self.match_piece(piece, sink.wants_timelines());
            let (instructions, timeline) = (&piece.lists.instructions[..], &piece.lists.spans[..]);
            sink.wave(
                &WavePiece { wave: &piece.wave, instructions, timeline, end, inferred: &self.inferred },
                &self.graph.listing,
            );
        }
        batch.recycle_pieces();

        // Matching can add or move an instruction back to the end of the one before.
        let unsettled = self.slots.iter().filter_map(|slot| {
            let waiting = slot.waiting.first().map(|first| first.time);
            waiting.into_iter().chain(slot.walk.previous.map(|previous| previous.end())).min()
        });
        let settled = unsettled.fold(batch.settled, Cycle::min);
        if settled > self.settled {
            self.settled = settled;
            sink.settled(settled);
        }
    }

    fn match_piece(&mut self, piece: &mut Piece, has_timeline: bool) -> Option<WaveEnd> {
        let Slot { walk, waiting, anchors } = &mut self.slots[piece.slot];
        let instructions = &mut piece.lists.instructions;
        anchors.append(&mut piece.lists.anchors);
        instructions.splice(..0, waiting.drain(..));

        let wave_end = piece.end.map(|end| if end.complete { end.time } else { Cycle(0) });
        let mut stretch = Stretch { instructions, wave: &piece.wave, wave_end, search: self.search.as_mut() };
        let done = walk.run(&mut self.graph, &mut stretch, anchors, &mut self.summary);
        waiting.extend(instructions.drain(done..));

        self.inferred.clear();
        walk.hidden_waits.insert(instructions, walk.previous, has_timeline, &mut self.inferred);
        self.summary.inferred_waits += self.inferred.len() as u64;
        walk.previous = instructions.last().copied().or(walk.previous);
        if has_timeline && self.graph.rules().hides_barrier_waits {
            let last_time = walk.previous.map_or(piece.wave.begin, |last| last.time);
            let certain_until = if piece.end.is_some() { Cycle(i64::MAX) } else { last_time };
            walk.hidden_waits.mark(&mut piece.lists.spans, piece.wave.begin, certain_until);
        }
        self.summary.instructions += instructions.len() as u64;

        let end = WaveEnd { unmatched: walk.unmatched, ..piece.end? };
        self.summary.unmatched += end.unmatched;
        self.summary.waves_ended_in_mid_code +=
            u64::from(end.complete && walk.is_in_mid_code(&mut self.graph));
        *walk = Walk::default();
        anchors.clear();
        Some(end)
    }
}
