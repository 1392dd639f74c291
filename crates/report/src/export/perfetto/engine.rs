//! The sink that draws one engine's waves, instructions, occupancy and counters.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use wavetap_analyze::residency::Residency;
use wavetap_analyze::stats::category_name;
use wavetap_analyze::timeline::counter_name;
use wavetap_core::{Cycle, Pc, WavePlace};
use wavetap_decode::{
    CounterSample, Event, EventKind, Instruction, Listing, Occupancy, ShaderData, Sink, WavePiece,
};
use wavetap_store::Dispatch;
use wavetap_store::clock::Clock;

use super::proto::SourceLocation;
use super::writer::{Interned, Label, Track, Writer};

/// What the engines of all dispatches write to, one after another.
pub(super) struct Shared<'a> {
    pub writer: Writer<'a>,
    /// How many more instructions may become slices.
    pub budget: u64,
    pub left_out: u64,
    /// The tracks of the current GPU.
    pub tracks: BTreeMap<(u32, Lane), Track>,
    /// The instructions of the current dispatch.
    pub names: HashMap<Pc, Interned>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane {
    Engine,
    Occupancy,
    Events,
    Counter { cu: u8, name: String },
    Slot(WavePlace),
}

/// Slices on a track must nest, so nothing may begin before what came earlier has ended.
#[derive(Debug, Default)]
struct Slot {
    reached: Cycle,
    wave: Option<u64>,
}

pub(super) struct EngineSink<'a, 'w> {
    shared: &'a RefCell<Shared<'w>>,
    place: Place<'a>,
    slots: BTreeMap<WavePlace, Slot>,
    residency: Residency,
}

/// Where in the trace an engine's records go.
pub(super) struct Place<'a> {
    pub dispatch: &'a Dispatch,
    pub gpu: Track,
    pub engine: u32,
    pub clock: &'a Clock,
    /// The start of the dispatch, in nanoseconds.
    pub start: u64,
}

impl<'a, 'w> EngineSink<'a, 'w> {
    pub fn new(shared: &'a RefCell<Shared<'w>>, place: Place<'a>) -> Self {
        Self { shared, place, slots: BTreeMap::new(), residency: Residency::default() }
    }
}

impl Place<'_> {
    fn at(&self, time: Cycle) -> u64 {
        self.start.saturating_add(self.clock.nanoseconds(time))
    }

    fn track(&self, shared: &mut Shared<'_>, lane: Lane) -> Track {
        let key = (self.engine, lane);
        if let Some(&track) = shared.tracks.get(&key) {
            return track;
        }
        let parent = if key.1 == Lane::Engine { self.gpu } else { self.track(shared, Lane::Engine) };
        let writer = &mut shared.writer;
        let track = match &key.1 {
            Lane::Engine => {
                writer.track(Some(parent), self.engine as i32, format!("shader engine {}", self.engine))
            }
            Lane::Occupancy => writer.counter_track(parent, -2, "resident waves"),
            Lane::Events => writer.track(Some(parent), -1, "events"),
            &Lane::Slot(WavePlace { cu, simd, slot }) => {
                let rank = i32::from_be_bytes([0, cu, simd, slot]);
                writer.track(Some(parent), rank, format!("CU {cu} SIMD {simd} slot {slot}"))
            }
            Lane::Counter { cu, name } => {
                writer.counter_track(parent, i32::from_be_bytes([1, *cu, 0, 0]), format!("CU {cu} {name}"))
            }
        };
        shared.tracks.insert(key, track);
        track
    }

    fn label(&self, shared: &mut Shared<'_>, instruction: &Instruction, listing: &Listing) -> Label {
        let label = match instruction.line.map(|line| listing.pc(line)) {
            Some(pc) => Label::interned(
                *shared.names.entry(pc).or_insert_with(|| self.intern(&mut shared.writer, pc)),
            ),
            None => Label::new("unmatched", category_name(instruction.category)),
        };
        let label = label.number("cycles", instruction.duration.into());
        if instruction.stall > 0 { label.number("stall", instruction.stall.into()) } else { label }
    }

    fn intern(&self, writer: &mut Writer<'_>, pc: Pc) -> Interned {
        let program = self.dispatch.program();
        let frame = program.frames(pc).into_iter().next().unwrap_or_default();
        let location = SourceLocation {
            iid: 0,
            file_name: frame.file.unwrap_or_default(),
            function_name: pc.to_string(),
            line_number: frame.line.unwrap_or(0),
        };
        writer.intern(program.text(pc).unwrap_or_else(|| pc.to_string()), location)
    }
}

impl Sink for EngineSink<'_, '_> {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        let (place, shared, wave) = (&self.place, &mut *self.shared.borrow_mut(), piece.wave);
        let track = place.track(shared, Lane::Slot(wave.place));
        let slot = self.slots.entry(wave.place).or_default();
        if slot.wave != Some(wave.id) {
            if slot.wave.replace(wave.id).is_some() {
                shared.writer.end(track, place.at(slot.reached));
            }
            slot.reached = slot.reached.max(wave.begin);
            let label = Label::new("wave", format!("wave {}", wave.id)).number("begin cycle", wave.begin.0);
            shared.writer.begin(track, place.at(slot.reached), label);
        }

        let drawn = piece.instructions.len().min(shared.budget.try_into().unwrap_or(usize::MAX));
        shared.budget -= drawn as u64;
        shared.left_out += (piece.instructions.len() - drawn) as u64;
        for instruction in &piece.instructions[..drawn] {
            let (begin, label) =
                (slot.reached.max(instruction.time), place.label(shared, instruction, listing));
            slot.reached = begin.max(instruction.end());
            shared.writer.begin(track, place.at(begin), label);
            shared.writer.end(track, place.at(slot.reached));
        }

        if let Some(end) = piece.end {
            *slot = Slot { reached: slot.reached.max(end.time), wave: None };
            shared.writer.end(track, place.at(slot.reached));
        }
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        let shared = &mut *self.shared.borrow_mut();
        for record in records {
            if self.residency.add(record) {
                let track = self.place.track(shared, Lane::Occupancy);
                shared.writer.count(track, self.place.at(record.time), self.residency.resident() as i64);
            }
        }
    }

    fn counters(&mut self, records: &[CounterSample]) {
        let (shared, names) = (&mut *self.shared.borrow_mut(), self.place.dispatch.counter_names());
        for sample in records {
            for (index, count) in (usize::from(sample.bank) * sample.counts.len()..).zip(sample.counts) {
                let Some(name) = counter_name(names, index) else { continue };
                let track = self.place.track(shared, Lane::Counter { cu: sample.cu, name });
                shared.writer.count(track, self.place.at(sample.time), count.into());
            }
        }
    }

    fn events(&mut self, records: &[Event]) {
        let shared = &mut *self.shared.borrow_mut();
        for event in records {
            let name = match event.kind {
                EventKind::PacketLoss => "data lost",
                EventKind::SaveContext => "context save",
                EventKind::TraceStallBegin => "waves held back for the trace",
                EventKind::PowerStallBegin => "waves held back for power",
                _ => continue,
            };
            let track = self.place.track(shared, Lane::Events);
            shared.writer.instant(track, self.place.at(event.time), Label::new("event", name));
        }
    }

    fn shader_data(&mut self, records: &[ShaderData]) {
        let shared = &mut *self.shared.borrow_mut();
        for record in records {
            let WavePlace { cu, simd, slot } = record.place;
            let label = Label::new("shader data", format!("{:#x}", record.value));
            let track = self.place.track(shared, Lane::Events);
            let label = label.text("wave", format_args!("CU {cu} SIMD {simd} slot {slot}"));
            shared.writer.instant(track, self.place.at(record.time), label);
        }
    }
}
