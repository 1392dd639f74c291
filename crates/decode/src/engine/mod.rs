//! What a shader engine's trace holds besides the traced waves. It is the same on every generation.

mod code_map;
mod compute;
mod counters;
pub mod leaps;
pub mod markers;
mod realtime;
mod residents;
mod setup;

use wavetap_core::{Cycle, Generation, GpuAddress, Pc};

pub use code_map::CodeMap;
pub use compute::register;
pub use residents::Launch;
pub use setup::{Pipe, Setup};

use self::counters::Counters;
use self::leaps::Leaps;
use self::markers::Marker;
use self::realtime::Realtime;
use self::residents::Residents;
use crate::batch::Records;
use crate::{Event, EventKind, Header, Summary};

pub struct Engine {
    pub header: Header,
    pub setup: Setup,
    pub residents: Residents,
    pub counters: Counters,
    pub realtime: Realtime,
    pub leaps: Leaps,
    pub records: Records,
    pub summary: Summary,
    waves_were_saved: bool,
}

impl Engine {
    pub fn with_setup(header: Header, setup: Setup) -> Self {
        Self {
            header,
            setup,
            residents: Residents::new(),
            counters: Counters::new(),
            realtime: Realtime::default(),
            leaps: Leaps::default(),
            records: Records::default(),
            summary: Summary::default(),
            waves_were_saved: false,
        }
    }

    pub fn event(&mut self, time: Cycle, kind: EventKind) {
        self.waves_were_saved |= kind == EventKind::SaveContext;
        self.summary.data_lost |= kind == EventKind::PacketLoss;
        self.records.events.push(Event::new(time, kind));
    }

    pub fn write_compute_register(&mut self, pipe: Pipe, address: u64, value: u32) {
        self.setup.pipes[pipe.index()].write(address, value);
    }

    /// Where the waves that this pipe launches now begin.
    pub fn entry(&self, pipe: Pipe) -> Option<Pc> {
        let address = self.setup.pipes[pipe.index()].program_address();
        (address != GpuAddress(0)).then(|| self.setup.code.translate(address))
    }

    pub fn dispatch(&mut self, time: Cycle, pipe: Pipe, initiator: u32) {
        let mut dispatch = self.setup.pipes[pipe.index()].describe(self.header, initiator);
        (dispatch.time, dispatch.me, dispatch.pipe) = (time, pipe.me, pipe.pipe);
        dispatch.entry = self.entry(pipe);
        self.records.dispatches.push(dispatch);
    }

    pub fn marker_word(&mut self, time: Cycle, pipe: Pipe, word: u32) {
        let kind = match self.setup.markers.read(pipe, word) {
            Some(Marker::Load { code, from_start }) => {
                self.setup.code.load(code, from_start).map(EventKind::CodeObjectLoad)
            }
            Some(Marker::Unload { id }) => self.setup.code.unload(id).map(EventKind::CodeObjectUnload),
            Some(Marker::RealtimeRate { hz }) => {
                return self.setup.realtime_hz = Some(hz).filter(|&hz| hz != 0);
            }
            Some(Marker::CounterInterval { cycles }) => {
                self.setup.counter_interval = u64::try_from(cycles).ok().filter(|&cycles| cycles != 0);
                return self.counters.set_interval(cycles);
            }
            None => None,
        };
        let unannounced = !self.setup.markers.announced;
        let per_pipe = self.header.generation == Generation::Gfx9;
        let event = |kind| Event {
            me: pipe.me % 2,
            pipe: pipe.pipe,
            per_pipe,
            unannounced,
            ..Event::new(time, kind)
        };
        self.records.events.extend(kind.map(event));
    }

    /// gfx9 has no token for the constant-rate clock, so software writes it to a register.
    pub fn realtime_word(&mut self, time: Cycle, word: u32) {
        if self.setup.markers.announced {
            self.realtime.read_gfx9_word(time, word);
        }
    }

    /// Whether waves are resident that nothing has put to sleep.
    pub fn waves_run(&self) -> bool {
        self.residents_run() && self.residents.running() > 0
    }

    /// Whether a wave that seems resident is running. After a loss, the ends of waves may be missing.
    pub fn residents_run(&self) -> bool {
        !self.waves_were_saved && !self.summary.data_lost
    }

    /// Hands on the records that a marker could still have changed.
    pub fn release_records(&mut self) {
        self.residents.release(&self.setup.code, &mut self.records.occupancy);
        self.counters.release(&mut self.records.counters);
        self.realtime.release(&mut self.records.realtime);
    }

    pub fn finish(&mut self) {
        (self.summary.realtime_hz, self.summary.counter_interval) =
            (self.setup.realtime_hz, self.setup.counter_interval);
        self.counters.finish();
        self.release_records();
        self.records.realtime.extend(self.realtime.finish());
        (self.summary.waves_seen, self.summary.waves_unfinished) =
            (self.residents.seen(), self.residents.running());
        if self.residents_run() {
            self.summary.invalid_tokens += self.residents.repeated_ends();
        }
    }
}
