//! What the wave rules hand to the matcher. A batch is used again and again, so decoding seldom allocates.

use wavetap_core::{Cycle, Pc};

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

/// A stretch of a wave that no later token can change.
pub struct Piece {
    pub wave: Wave,
    /// The traced slot. A wave's last piece comes before the first of the next wave there.
    pub slot: usize,
    pub lists: Lists,
    pub end: Option<WaveEnd>,
}

#[derive(Default)]
pub struct Batch {
    pub pieces: Vec<Piece>,
    pub occupancy: Vec<Occupancy>,
    pub dispatches: Vec<Dispatch>,
    pub events: Vec<Event>,
    pub counters: Vec<CounterSample>,
    pub shader_data: Vec<ShaderData>,
    pub realtime: Vec<RealtimeSample>,
    pub other_simd: Vec<OtherSimdInstruction>,
    /// The wave rules hold nothing from before this time.
    pub settled: Cycle,
    spare: Vec<Lists>,
}

impl Batch {
    const MOST_SPARE_LISTS: usize = 64;

    pub fn empty_lists(&mut self) -> Lists {
        self.spare.pop().unwrap_or_default()
    }

    /// Keeps the memory of the pieces, once they are delivered.
    pub fn recycle_pieces(&mut self) {
        let room = Self::MOST_SPARE_LISTS - self.spare.len();
        for Piece { mut lists, .. } in self.pieces.drain(..).take(room) {
            lists.instructions.clear();
            lists.spans.clear();
            lists.anchors.clear();
            self.spare.push(lists);
        }
    }

    /// Hands over everything but the pieces.
    pub fn deliver_records(&mut self, sink: &mut dyn Sink) {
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
