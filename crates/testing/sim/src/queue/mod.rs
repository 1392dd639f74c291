//! The command processor: it takes one packet from each queue in turn, and never blocks on one.

mod aql;
mod command_stream;
mod sdma;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use crate::chip::Gpu;
use crate::driver::{Driver, State};
use crate::events::{self, Events};
use crate::memory::{Fault, PAGE_BYTES, View};
use crate::shader::CodeCache;
use crate::tracer::Tracer;

const SDMA: u32 = 1;
const AQL: u32 = 2;
/// Zero will not do, as it is the first value that a doorbell is rung with.
const NOT_RUNG: u64 = u64::MAX;

pub struct Queue {
    pub id: u32,
    pub gpu: Gpu,
    pub layout: Layout,
    pub suspended: bool,
    /// One bit for each exception that has been raised on it.
    pub exceptions: u64,
    doorbell: &'static AtomicU64,
    /// The write pointer when the doorbell was last rung.
    submitted: u64,
    /// The command stream of the current packet, if it is waiting for something.
    stream: Option<command_stream::Stream>,
    /// When the kernel of the current packet ends, if it is a slow one.
    kernel_ends: Option<Instant>,
}

/// Where the runtime has put the parts of a queue.
pub struct Layout {
    pub kind: u32,
    pub ring: u64,
    pub ring_bytes: u32,
    pub write_pointer: u64,
    pub read_pointer: u64,
    pub save_area: u64,
    pub save_area_bytes: u32,
}

/// Something that stops a queue, or the whole GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exception {
    Trap,
    IllegalInstruction,
    /// A packet or command that we do not accept, and why.
    Refused(String),
    Fault(Fault),
    Reset,
}

impl From<Fault> for Exception {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// What a packet can reach.
struct Hardware<'a> {
    driver: &'a Driver,
    memory: View<'a>,
    events: &'a mut Events,
    tracer: &'a mut Tracer,
    code_cache: &'a mut CodeCache,
}

impl Queue {
    pub fn new(id: u32, gpu: Gpu, layout: Layout, doorbell: &'static AtomicU64) -> Option<Self> {
        doorbell.store(NOT_RUNG, Ordering::Release);
        let known = [SDMA, AQL].contains(&layout.kind) && layout.ring_bytes > 0;
        known.then_some(Self {
            id,
            gpu,
            layout,
            suspended: false,
            exceptions: 0,
            doorbell,
            submitted: 0,
            stream: None,
            kernel_ends: None,
        })
    }

    /// Whether a packet was finished.
    fn advance(&mut self, hardware: &mut Hardware<'_>) -> Result<bool, Exception> {
        let rung = self.doorbell.swap(NOT_RUNG, Ordering::AcqRel);
        if rung != NOT_RUNG {
            // The producers of an AQL queue may ring out of order, so there the value says too little.
            self.submitted = match self.layout.kind {
                AQL => hardware.memory.atomic(self.layout.write_pointer)?.load(Ordering::Acquire),
                _ => rung,
            };
        }
        let read_pointer = hardware.memory.atomic(self.layout.read_pointer)?;
        if read_pointer.load(Ordering::Acquire) >= self.submitted {
            return Ok(false);
        }
        match self.layout.kind {
            AQL => aql::advance(self, read_pointer, hardware),
            _ => sdma::advance(&self.layout, read_pointer, hardware),
        }
    }

    /// Tells the runtime through the error word and event that the save area's header names.
    fn raise(&mut self, code: u32, hardware: &mut Hardware<'_>) -> Result<(), Fault> {
        const ERROR_WORD: u64 = 24;
        const ERROR_EVENT: u64 = 32;
        let (memory, header) = (hardware.memory, self.layout.save_area);
        self.exceptions |= 1 << (code - 1);
        memory.atomic(memory.read(header + ERROR_WORD)?)?.fetch_or(self.exceptions, Ordering::AcqRel);
        hardware.events.fire(memory.read(header + ERROR_EVENT)?);
        Ok(())
    }

    /// Returns whether the exception concerns the whole GPU.
    fn report(&mut self, exception: Exception, hardware: &mut Hardware<'_>) -> bool {
        let code = match exception {
            Exception::Trap => 1,
            Exception::IllegalInstruction => 4,
            Exception::Refused(reason) => {
                eprintln!("wavetap-sim: queue {} of GPU {}: {reason}", self.id, self.gpu.0);
                23
            }
            Exception::Fault(Fault { address, read_only }) => {
                let exact = hardware.driver.config.exact_faults;
                let address = if exact { address } else { address - address % PAGE_BYTES };
                let (low, high) = (address as u32, (address >> 32) as u32);
                let details = [(!read_only).into(), read_only.into(), 0, 0, low, high, self.gpu.id(), 0];
                hardware.events.raise(events::MEMORY_FAULT, details);
                return true;
            }
            Exception::Reset => {
                hardware.events.raise(events::HARDWARE_EXCEPTION, [0, 0, 1, self.gpu.id(), 0, 0, 0, 0]);
                return true;
            }
        };
        self.raise(code, hardware).is_err_and(|fault| self.report(fault.into(), hardware))
    }
}

/// Whether any queue moved.
pub fn advance_all(driver: &Driver, state: &mut State) -> bool {
    let mut moved = false;
    for queue in state.queues.values_mut() {
        if queue.suspended || queue.exceptions != 0 || state.halted.contains(&queue.gpu) {
            continue;
        }
        let mut hardware = Hardware {
            driver,
            memory: state.memory.seen_by(queue.gpu),
            events: &mut state.events,
            tracer: &mut state.tracers[queue.gpu.0],
            code_cache: &mut state.code_caches[queue.gpu.0],
        };
        moved |= queue.advance(&mut hardware).unwrap_or_else(|exception| {
            if queue.report(exception, &mut hardware) {
                state.halted.push(queue.gpu);
            }
            true
        });
    }
    moved
}

/// Joins the two dwords of an address.
fn join(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}
