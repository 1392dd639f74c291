//! Hands batches to the sink.

use std::ops::Range;

use wavetap_core::Cycle;

use crate::batch::{Batch, Piece};
use crate::wave::earliest_time;
use crate::{Listing, Sink, Threads, WavePiece};

/// A sink that takes single pieces gets a longer one in parts, in step with the other waves' parts. So it need not
/// keep a whole round of one wave while it waits for the others.
const LONGEST_PART: usize = 4096;

pub struct Delivery<'a> {
    sink: &'a mut dyn Sink,
    threads: Threads,
    settled: Cycle,
}

struct Part<'a> {
    piece: &'a Piece,
    instructions: Range<usize>,
    /// About the turn in which it ends.
    place: u64,
}

impl<'a> Delivery<'a> {
    pub fn new(sink: &'a mut dyn Sink, threads: Threads) -> Self {
        Self { sink, threads, settled: Cycle(0) }
    }

    pub fn deliver(&mut self, batch: &mut Batch, listing: &Listing) {
        batch.records.deliver(self.sink);
        if self.sink.wants_wave_groups() {
            let parts = parts(batch, usize::MAX);
            let pieces = Vec::from_iter(parts.iter().map(|part| part.as_piece(&part.piece.inferred)));
            self.sink.wave_group(&pieces, listing, self.threads);
        } else {
            self.deliver_singly(batch, listing);
        }
        self.settle(batch.settled);
    }

    fn deliver_singly(&mut self, batch: &Batch, listing: &Listing) {
        let (parts, mut held, mut inferred) = (parts(batch, LONGEST_PART), batch.settled, Vec::new());
        let held_behind = |part: &Part<'_>| {
            let since = part.since().map_or(held, |since| since.min(held));
            std::mem::replace(&mut held, since)
        };
        let settled = Vec::from_iter(parts.iter().rev().map(held_behind));
        for (part, &settled) in parts.iter().zip(settled.iter().rev()) {
            let (all, Range { start, end }) = (&part.piece.inferred, part.instructions.clone());
            let [first, last] =
                [start, end].map(|bound| all.partition_point(|&index| (index as usize) < bound));
            inferred.clear();
            inferred.extend(all[first..last].iter().map(|index| index - start as u32));
            self.sink.wave(&part.as_piece(&inferred), listing);
            self.settle(settled);
        }
    }

    fn settle(&mut self, time: Cycle) {
        if time > self.settled {
            self.settled = time;
            self.sink.settled(time);
        }
    }
}

/// Waves end in the order of the trace.
fn parts(batch: &Batch, longest: usize) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for slot in &batch.slots {
        let mut opened = 0;
        for piece in &slot.pieces {
            let (length, closed) = (piece.lists.instructions.len(), u64::from(piece.closed));
            let count = length.div_ceil(longest).max(1);
            parts.extend((1..=count).map(|number| Part {
                piece,
                instructions: length * (number - 1) / count..length * number / count,
                place: opened + (closed - opened) * number as u64 / count as u64,
            }));
            opened = closed;
        }
    }
    parts.sort_by_key(|part| part.place);
    parts
}

impl<'a> Part<'a> {
    /// Nothing in it is older.
    fn since(&self) -> Option<Cycle> {
        let Piece { wave, lists, is_first, .. } = self.piece;
        let first = earliest_time(&lists.instructions[self.instructions.start..]);
        first.into_iter().chain((*is_first && self.instructions.start == 0).then_some(wave.begin)).min()
    }

    fn as_piece(&self, inferred: &'a [u32]) -> WavePiece<'a> {
        let Piece { wave, lists, end, .. } = self.piece;
        let is_last = self.instructions.end == lists.instructions.len();
        WavePiece {
            wave,
            instructions: &lists.instructions[self.instructions.clone()],
            timeline: if is_last { &lists.spans } else { &[] },
            end: end.filter(|_| is_last),
            inferred,
        }
    }
}
