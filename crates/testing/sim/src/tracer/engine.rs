//! The trace hardware of one shader engine.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use wavetap_core::{Bits, Target};

use super::recording::Recording;
use super::registers::Register;
use super::setup::Setup;
use crate::chip::{Chip, Family};
use crate::config::Failure;
use crate::memory::View;
use crate::shader::Run;

/// Trace data is written, and counted by the write pointer, in units of this size.
const UNIT_BYTES: u64 = 32;
/// An engine that is fused off writes nothing, and a Radeon Pro W7800 then reports this far past the buffer.
const DEAD_ENGINE_OVERSHOOT: u64 = 96;

pub struct Engine {
    target: Target,
    family: Family,
    /// One bit for each CU or WGP of its first array that is not fused off.
    live_units: u32,
    written: BTreeMap<Register, u32>,
    /// The queues that have set `COMPUTE_THREAD_TRACE_ENABLE` here.
    pub enabled_queues: BTreeSet<u32>,
    recording: Option<Recording>,
    /// Injected into the trace that is being recorded.
    failure: Option<Failure>,
    /// How much of the buffer is used. A trace that does not rewind it carries on from here.
    used_bytes: u64,
    is_full: bool,
    has_memory_error: bool,
    busy_until: Option<Instant>,
}

impl Engine {
    pub fn new(chip: &Chip, live_units: u32) -> Self {
        Self {
            target: chip.target(),
            family: chip.family(),
            live_units,
            written: BTreeMap::new(),
            enabled_queues: BTreeSet::new(),
            recording: None,
            failure: None,
            used_bytes: 0,
            is_full: false,
            has_memory_error: false,
            busy_until: None,
        }
    }

    pub fn write(&mut self, queue: u32, register: Register, value: u32, memory: View<'_>) {
        self.written.insert(register, value);
        match (register, self.family) {
            (Register::Mode, _) => self.switch(memory),
            (Register::Status, _) => self.has_memory_error = false,
            (Register::QueueEnable, _) if value & 1 == 1 => _ = self.enabled_queues.insert(queue),
            (Register::QueueEnable, _) => _ = self.enabled_queues.remove(&queue),
            (Register::Reset, _) if Bits::at(31, 1).of_dword(value) == 1 => self.rewind(0),
            (Register::Base, Family::Gfx10 | Family::Gfx11) => self.rewind(0),
            (Register::WritePointer, Family::Gfx12) => {
                self.rewind(u64::from(Bits::range(0, 28).of_dword(value)) * UNIT_BYTES)
            }
            (Register::Userdata(address), _) => {
                self.recording.iter_mut().for_each(|recording| recording.userdata(address, value));
            }
            _ => {}
        }
    }

    pub fn read(&self, register: Register) -> u32 {
        let is_busy = self.recording.is_some() || self.busy_until.is_some_and(|end| Instant::now() < end);
        let [error, busy, full] = [self.has_memory_error, is_busy, self.is_full].map(u32::from);
        match (register, self.family) {
            (Register::Status, Family::Gfx9) => error << 28 | busy << 30 | full << 31,
            (Register::Status, _) => error << 24 | busy << 25,
            (Register::Status2, _) => full,
            (Register::WritePointer, _) => self.write_pointer(),
            (Register::Inert, _) => 0,
            _ => self.last_written(register),
        }
    }

    /// Whether the dispatch is traced here.
    pub fn dispatch(&mut self, queue: u32, run: &Run, failure: Option<Failure>) -> bool {
        // gfx9 cannot tell queues apart.
        let is_seen = self.family == Family::Gfx9 || self.enabled_queues.contains(&queue);
        let is_traced = is_seen && self.recording.as_mut().is_some_and(|recording| recording.dispatch(run));
        if is_traced {
            self.failure = self.failure.or(failure);
        }
        is_traced
    }

    fn last_written(&self, register: Register) -> u32 {
        self.written.get(&register).copied().unwrap_or(0)
    }

    fn rewind(&mut self, bytes: u64) {
        (self.used_bytes, self.is_full) = (bytes, false);
    }

    fn write_pointer(&self) -> u32 {
        let counts_from_the_address = matches!(self.target.version(), (11, 0, _));
        let origin =
            if counts_from_the_address { u64::from(self.last_written(Register::Base)) << 12 } else { 0 };
        let width = if self.family == Family::Gfx9 { 30 } else { 29 };
        Bits::at(0, width).of((origin + self.used_bytes) / UNIT_BYTES) as u32
    }

    fn switch(&mut self, memory: View<'_>) {
        match (self.recording.take(), Setup::read(self.family, |register| self.last_written(register))) {
            (None, Some(setup)) => self.recording = Some(Recording::new(self.target, setup, self.live_units)),
            (Some(recording), None) => self.drain(recording, memory),
            (unchanged, _) => self.recording = unchanged,
        }
    }

    fn drain(&mut self, recording: Recording, memory: View<'_>) {
        let Setup { address, capacity, .. } = recording.setup;
        if self.live_units == 0 {
            self.used_bytes = capacity + DEAD_ENGINE_OVERSHOOT;
            return;
        }
        let mut data = recording.finish();
        let failure = self.failure.take();
        // From gfx10 on, a full buffer leaves the write pointer one unit short of the end.
        let shortfall = if self.family == Family::Gfx9 { 0 } else { UNIT_BYTES };
        let room = capacity.saturating_sub(shortfall + self.used_bytes);
        let mut bytes = (data.len() as u64).next_multiple_of(UNIT_BYTES);
        if failure == Some(Failure::FullBuffer) {
            data.truncate(data.len() * 7 / 8);
        }
        if failure == Some(Failure::FullBuffer) || bytes >= room {
            data.truncate(room as usize);
            (bytes, self.is_full) = (room, true);
        }
        if let Some(Failure::Stall(delay)) = failure {
            self.busy_until = Some(Instant::now() + delay);
        }
        let is_lost = failure == Some(Failure::MemoryError);
        if is_lost || memory.write_padded(address + self.used_bytes, &data, bytes).is_err() {
            self.has_memory_error = true;
        } else {
            self.used_bytes += bytes;
        }
    }
}
