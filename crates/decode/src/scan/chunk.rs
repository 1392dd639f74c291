//! Scans one chunk, which knows neither the time nor the waves.

use wavetap_core::{Cycle, Generation};

use super::recent::RecentSlots;
use super::round::{Deal, Turn};
use super::{gfx9, rdna};
use crate::TokenKind;
use crate::memory::room;
use crate::token::{Bytes, Jump, LOOK_AHEAD, Reader, ready_comes_late};

/// A reader that starts so many bytes early is in step by the chunk's start.
const WARM_UP: u64 = 128;
/// A chunk's end waits for a new cycle for so many bytes at most.
const LONGEST_CYCLE: u64 = LOOK_AHEAD / 4;

/// Work moves from slot to slot, and their lists cannot all keep the room that they once needed.
const MOST_BYTES: usize = 2 << 20;

const LISTS: usize = u128::BITS as usize;
pub type Lists = [Vec<Deal>; LISTS];

/// All that the scan of a chunk depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub reader: Reader,
    pub recent: RecentSlots,
}

impl Place {
    pub fn new(reader: Reader) -> Self {
        Self { reader, recent: RecentSlots::default() }
    }

    /// Where the chunk that ends at `boundary` most likely leaves off.
    pub fn guess(self, bytes: Bytes<'_>, boundary: u64) -> Self {
        let mut place = Self::new(Reader::at(self.reader.format, 8 * (boundary - WARM_UP)));
        while !place.ends_chunk(bytes, boundary) && place.reader.read(bytes, Cycle(0)).is_some() {}
        place
    }

    /// Where a `READY` goes ahead of the other tokens of its cycle, a cycle stays in one chunk.
    pub fn ends_chunk(&self, bytes: Bytes<'_>, boundary: u64) -> bool {
        let Some(beyond) = self.reader.position.checked_sub(8 * boundary) else { return false };
        !ready_comes_late(self.reader.format.generation)
            || beyond >= 8 * LONGEST_CYCLE
            || self.reader.is_at_new_cycle(bytes)
    }
}

/// A rare token, with the cycles since the chunk's start or its last jump. Its own jump comes on top of those.
pub struct Kept {
    pub turn: Turn,
    pub cycles: i64,
    pub bits: u64,
    pub jump: Option<Jump>,
}

pub struct Chunk {
    pub lists: Lists,
    pub busy_lists: u128,
    pub rare: Vec<Kept>,
    /// From its start or its last jump to its end.
    pub cycles: i64,
    pub end_turn: Turn,
    /// Both are set by a scan.
    pub start: Option<Place>,
    pub end: Option<Place>,
    pub ends_trace: bool,
}

impl Default for Chunk {
    fn default() -> Self {
        Self {
            lists: [const { Vec::new() }; _],
            busy_lists: 0,
            rare: Vec::new(),
            cycles: 0,
            end_turn: 0,
            start: None,
            end: None,
            ends_trace: false,
        }
    }
}

impl Chunk {
    pub fn room(&self) -> usize {
        self.lists.iter().map(room).sum::<usize>() + room(&self.rare)
    }

    fn begin(&mut self, start: Place) {
        if self.room() > MOST_BYTES {
            *self = Self::default();
        }
        self.lists.iter_mut().for_each(Vec::clear);
        self.rare.clear();
        self.start = Some(start);
    }

    fn finish(&mut self, end: Place, ends_trace: bool) {
        (self.end, self.ends_trace) = (Some(end), ends_trace);
        self.busy_lists =
            self.lists.iter().rev().fold(0, |busy, list| busy << 1 | u128::from(!list.is_empty()));
    }
}

/// A chunk that is to be scanned.
pub struct Task<'a> {
    pub chunk: &'a mut Chunk,
    /// It moves on with the scan.
    pub place: Place,
    /// The offset at which the next chunk begins.
    pub boundary: u64,
}

/// `bytes` begin with the round.
pub fn scan(bytes: Bytes<'_>, tasks: &mut [Task<'_>]) {
    tasks.iter_mut().for_each(|task| task.chunk.begin(task.place));
    for pair in tasks.chunks_mut(2) {
        match pair {
            [first, ..] if first.place.reader.format.generation == Generation::Gfx9 => {
                pair.iter_mut().for_each(|task| gfx9::scan(bytes, task))
            }
            [first, second @ ..] => rdna::scan(bytes, first, second.first_mut()),
            [] => {}
        }
    }
    for Task { chunk, place, boundary } in tasks {
        chunk.finish(*place, !place.ends_chunk(bytes, *boundary));
    }
}

/// Whether a token of gfx10 or later goes to the lists of wave slots.
pub fn is_dealt(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Inst | Valu | Immediate | ImmediateMask | Ready)
}

pub fn only_passes_time(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Nop | Time | AluExec | MemExec | WaveStartMore)
}
