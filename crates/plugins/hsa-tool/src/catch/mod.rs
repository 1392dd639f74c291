//! The part of `wavetap catch` that runs in the program: it keeps what a fault's report will need.

mod buffers;
mod host_memory;
mod in_flight;

use std::sync::{Arc, Mutex, MutexGuard};

use wavetap_capture::fault::{Cause, Fault, Mailbox};

use self::buffers::Buffers;
pub use self::in_flight::InFlight;
use crate::message::{summary, tell};
use crate::queue::Queue;
use crate::runtime::Gpu;
use crate::sync::lock;

pub struct Catcher {
    mailbox: Mailbox,
    buffers: Mutex<Buffers>,
}

impl Catcher {
    pub fn from_env() -> Option<Self> {
        Some(Self { mailbox: Mailbox::from_env()?, buffers: Mutex::default() })
    }

    pub fn announce(&self) {
        if let Err(error) = self.mailbox.announce() {
            tell(format_args!("faults of this process may go unreported: {error}"));
        }
    }

    pub fn buffers(&self) -> MutexGuard<'_, Buffers> {
        lock(&self.buffers)
    }

    pub fn post(&self, gpu: Option<&Gpu>, cause: Cause, queues: &[Arc<Queue>]) {
        let mut fault = Fault::new(gpu.and_then(Gpu::description), cause);
        fault.launches =
            queues.iter().flat_map(|queue| &queue.in_flight).flat_map(InFlight::launches).collect();
        fault.launches.sort_by_key(|launch| launch.dispatch);
        if let Cause::Memory { address, .. } = cause {
            fault.host_mapping = host_memory::mapping_at(address);
            fault.buffers = self.buffers().all().collect();
        }
        let summary = summary(gpu.map(|gpu| gpu.index), cause);
        // Core files can take minutes to write, and a program that survives may hang.
        match self.mailbox.post(&fault) {
            Ok(()) => tell(format_args!("caught {summary}; the report follows when the program ends")),
            Err(error) => tell(format_args!("caught {summary}, but cannot report it: {error}")),
        }
    }
}
