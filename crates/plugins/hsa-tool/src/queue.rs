//! One of the program's queues, and what happens to the packets that pass through it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use wavetap_capture::fault::Cause;
use wavetap_sys::hsa::hsa_status_t;

use crate::catch::InFlight;
use crate::code::Kernel;
use crate::message::tell;
use crate::packet::{Extent, Packet};
use crate::runtime::Gpu;
use crate::tool::Tool;

/// One dispatch of a kernel.
#[derive(Clone)]
pub struct Launch {
    /// Its number among all dispatches of the process, from 1.
    pub id: u64,
    pub queue: u64,
    pub kernel: Arc<Kernel>,
    pub extent: Extent,
}

pub struct Queue {
    pub gpu: &'static Gpu,
    pub in_flight: Option<InFlight>,
    tool: &'static Tool,
    id: AtomicU64,
}

impl Queue {
    pub fn new(tool: &'static Tool, gpu: &'static Gpu) -> Self {
        let in_flight = tool.catcher.as_ref().and_then(|_| {
            let in_flight = InFlight::new(&tool.runtime, gpu);
            in_flight.inspect_err(|error| tell(format_args!("cannot follow a queue's kernels: {error}"))).ok()
        });
        Self { gpu, in_flight, tool, id: AtomicU64::new(0) }
    }

    /// The runtime's number for it, which is known only once the runtime has been given this object.
    pub fn id(&self) -> u64 {
        self.id.load(Ordering::Relaxed)
    }

    pub fn set_id(&self, id: u64) {
        self.id.store(id, Ordering::Relaxed);
    }

    /// What to submit in place of `packets`, unless they go through as they are.
    pub fn rewrite(&self, packets: &[Packet]) -> Option<Vec<Packet>> {
        let mut rewritten: Option<Vec<Packet>> = None;
        for (index, &packet) in packets.iter().enumerate() {
            match (self.replace(packet), &mut rewritten) {
                (Some(replacement), Some(rewritten)) => rewritten.extend(replacement),
                (Some(replacement), None) => rewritten = Some([&packets[..index], &replacement].concat()),
                (None, Some(rewritten)) => rewritten.push(packet),
                (None, None) => {}
            }
        }
        rewritten
    }

    pub fn failed(&self, status: hsa_status_t) {
        self.tool.faulted(Some(self.gpu), Cause::Queue { queue: self.id(), status });
    }

    fn replace(&self, packet: Packet) -> Option<Vec<Packet>> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let kernel = self.tool.code.kernel(packet.kernel_object()?);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        let launch = Launch { id, queue: self.id(), kernel, extent: packet.extent() };

        let tracer = self.tool.tracer(self.gpu);
        let bracket = tracer.and_then(|tracer| tracer.bracket(self.tool, &launch, packet));
        self.tool.events.dispatch(&launch, bracket.as_ref().is_some_and(|bracket| bracket.traced));
        let mut replacement = bracket.map(|bracket| bracket.packets);
        if let Some(in_flight) = &self.in_flight {
            replacement.get_or_insert_with(|| vec![packet]).push(in_flight.follow(launch));
        }
        replacement
    }
}
