//! What the wave rules make of a round.

use wavetap_core::{Cycle, Pc};

use crate::memory::room;
use crate::scan::Turn;
use crate::waves::SLOTS;
use crate::{
    CounterSample, Dispatch, Event, Instruction, Occupancy, OtherSimdInstruction, RealtimeSample, ShaderData,
    Sink, Span, Wave, WaveEnd,
};

/// What the trace says of the PC of a wave's instruction number `index`.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub index: u64,
    pub clue: Clue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    At(Pc),
    /// The instruction before may have written the PC, and no token has said to what.
    Awaited,
    /// Tokens were lost just before it.
    Lost,
}

/// The lists that a wave fills.
#[derive(Default)]
pub struct Lists {
    pub instructions: Vec<Instruction>,
    pub spans: Vec<Span>,
    pub anchors: Vec<Anchor>,
}

/// A stretch of a wave that no later token can change. A wave has at most one in a batch.
pub struct Piece {
    pub wave: Wave,
    pub lists: Lists,
    /// The indices of the instructions that matching has added.
    pub inferred: Vec<u32>,
    pub end: Option<WaveEnd>,
    /// The turn of the token that ended the wave, or else the round's end.
    pub closed: Turn,
    pub is_first: bool,
}

/// What became of one traced slot's waves.
#[derive(Default)]
pub struct SlotBatch {
    /// One wave after another.
    pub pieces: Vec<Piece>,
    spare: Vec<Lists>,
}

impl SlotBatch {
    pub fn empty_lists(&mut self) -> Lists {
        self.spare.pop().unwrap_or_default()
    }
}

/// All but the traced waves.
#[derive(Default)]
pub struct Records {
    pub occupancy: Vec<Occupancy>,
    pub dispatches: Vec<Dispatch>,
    pub events: Vec<Event>,
    pub counters: Vec<CounterSample>,
    pub shader_data: Vec<ShaderData>,
    pub realtime: Vec<RealtimeSample>,
    pub other_simd: Vec<OtherSimdInstruction>,
}

impl Records {
    /// Hands over all, and keeps none.
    pub fn deliver(&mut self, sink: &mut dyn Sink) {
        fn deliver<T>(records: &mut Vec<T>, to: impl FnOnce(&[T])) {
            if !records.is_empty() {
                to(records);
                records.clear();
            }
        }
        deliver(&mut self.events, |records| sink.events(records));
        deliver(&mut self.dispatches, |records| sink.dispatches(records));
        deliver(&mut self.occupancy, |records| sink.occupancy(records));
        deliver(&mut self.counters, |records| sink.counters(records));
        deliver(&mut self.shader_data, |records| sink.shader_data(records));
        deliver(&mut self.realtime, |records| sink.realtime(records));
        deliver(&mut self.other_simd, |records| sink.other_simd(records));
    }
}

pub struct Batch {
    pub slots: Vec<SlotBatch>,
    pub records: Records,
    /// Later batches hold nothing from before this time.
    pub settled: Cycle,
}

impl Default for Batch {
    fn default() -> Self {
        let slots = (0..SLOTS).map(|_| SlotBatch::default()).collect();
        Self { slots, records: Records::default(), settled: Cycle(0) }
    }
}

impl Batch {
    /// Work moves from slot to slot, and they cannot all keep the room that they once needed.
    const MOST_SPARE_BYTES: usize = 24 << 20;
    const MOST_SPARE_LISTS: usize = 16;

    /// Keeps the memory of the pieces, once they are delivered.
    pub fn recycle_pieces(&mut self) {
        for SlotBatch { pieces, spare } in self.slots.iter_mut().filter(|slot| !slot.pieces.is_empty()) {
            for Piece { mut lists, .. } in pieces.drain(..).take(Self::MOST_SPARE_LISTS - spare.len()) {
                lists.instructions.clear();
                lists.spans.clear();
                lists.anchors.clear();
                spare.push(lists);
            }
        }
        if self.room() > Self::MOST_SPARE_BYTES {
            self.slots.iter_mut().for_each(|slot| slot.spare.clear());
        }
    }

    /// The bytes of its spare lists.
    pub fn room(&self) -> usize {
        let spare = self.slots.iter().flat_map(|slot| &slot.spare);
        spare.map(|lists| room(&lists.instructions) + room(&lists.spans) + room(&lists.anchors)).sum()
    }
}
