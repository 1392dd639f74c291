//! Stands between the decoder and the caller's sink, to count waves and hold back unwanted kernels.

use std::collections::{BTreeMap, BTreeSet};

use wavetap_core::{Cycle, Pc};
use wavetap_decode::{
    CounterSample, Dispatch, Event, Listing, Occupancy, OtherSimdInstruction, RealtimeSample, ShaderData,
    Sink, Threads, WavePiece,
};

use crate::Doubt;

/// A damaged trace can have a new entry point for every wave. Further ones count as unknown.
const MOST_KERNELS: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Waves {
    pub seen: u64,
    pub traced: u64,
}

#[derive(Debug, Default)]
pub(super) struct Observed {
    /// By entry point.
    pub waves: BTreeMap<Option<Pc>, Waves>,
    pub busy_cus: BTreeSet<u8>,
    pub doubts: Vec<Doubt>,
    /// A trace could not be read to its end.
    pub has_failed: bool,
}

impl Observed {
    pub fn merge(mut self, other: Self) -> Self {
        for (entry, waves) in other.waves {
            let sum = self.waves_of(entry);
            sum.seen += waves.seen;
            sum.traced += waves.traced;
        }
        self.busy_cus.extend(other.busy_cus);
        self.doubts.extend(other.doubts);
        self.has_failed |= other.has_failed;
        self
    }

    fn waves_of(&mut self, entry: Option<Pc>) -> &mut Waves {
        let has_room = self.waves.len() < MOST_KERNELS || self.waves.contains_key(&entry);
        self.waves.entry(entry.filter(|_| has_room)).or_default()
    }
}

pub(super) struct Observer<'a> {
    pub observed: Observed,
    sink: &'a mut dyn Sink,
    is_wanted: &'a dyn Fn(Option<Pc>) -> bool,
    answers: BTreeMap<Option<Pc>, bool>,
    /// Live waves. On an engine without instruction tracing, the traced SIMD's waves have none.
    with_instructions: BTreeSet<u64>,
}

impl<'a> Observer<'a> {
    pub fn new(sink: &'a mut dyn Sink, is_wanted: &'a dyn Fn(Option<Pc>) -> bool) -> Self {
        Self {
            observed: Observed::default(),
            sink,
            is_wanted,
            answers: BTreeMap::new(),
            with_instructions: BTreeSet::new(),
        }
    }

    /// Counts the piece's wave, and tells whether the sink is to get it.
    fn admits(&mut self, piece: &WavePiece<'_>) -> bool {
        let entry = piece.wave.entry;
        if !piece.instructions.is_empty() {
            self.with_instructions.insert(piece.wave.id);
        }
        if piece.end.is_some() && self.with_instructions.remove(&piece.wave.id) {
            self.observed.waves_of(entry).traced += 1;
        }
        if self.answers.len() == MOST_KERNELS {
            self.answers.clear();
        }
        *self.answers.entry(entry).or_insert_with(|| (self.is_wanted)(entry))
    }
}

impl Sink for Observer<'_> {
    fn wants_timelines(&self) -> bool {
        self.sink.wants_timelines()
    }

    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        if self.admits(piece) {
            self.sink.wave(piece, listing);
        }
    }

    fn wants_wave_groups(&self) -> bool {
        self.sink.wants_wave_groups()
    }

    fn wave_group(&mut self, pieces: &[WavePiece<'_>], listing: &Listing, threads: Threads) {
        let admitted: Vec<_> = pieces.iter().copied().filter(|piece| self.admits(piece)).collect();
        self.sink.wave_group(&admitted, listing, threads);
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        for record in records.iter().filter(|record| record.start || record.unpaired) {
            self.observed.waves_of(record.entry).seen += 1;
            self.observed.busy_cus.insert(record.place.cu);
        }
        self.sink.occupancy(records);
    }

    fn settled(&mut self, time: Cycle) {
        self.sink.settled(time);
    }

    fn dispatches(&mut self, records: &[Dispatch]) {
        self.sink.dispatches(records);
    }

    fn events(&mut self, records: &[Event]) {
        self.sink.events(records);
    }

    fn counters(&mut self, records: &[CounterSample]) {
        self.sink.counters(records);
    }

    fn shader_data(&mut self, records: &[ShaderData]) {
        self.sink.shader_data(records);
    }

    fn realtime(&mut self, records: &[RealtimeSample]) {
        self.sink.realtime(records);
    }

    fn other_simd(&mut self, records: &[OtherSimdInstruction]) {
        self.sink.other_simd(records);
    }
}
