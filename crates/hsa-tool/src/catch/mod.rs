//! The part of `wavetap catch` that runs in the program: it keeps what a fault's report will need.

mod buffers;
mod in_flight;

use std::sync::{Arc, Mutex, MutexGuard};

use wavetap_capture::fault::{Cause, Fault, Mailbox};

use self::buffers::Buffers;
pub use self::in_flight::InFlight;
use crate::message::tell;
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
        if matches!(cause, Cause::Memory { .. }) {
            fault.buffers = self.buffers().all().collect();
        }
        if let Err(error) = self.mailbox.post(&fault) {
            tell(format_args!("cannot report a GPU fault ({cause:?}): {error}"));
        }
    }
}
