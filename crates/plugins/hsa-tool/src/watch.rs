//! What happens to the packets that pass through one of the program's queues.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::catch::InFlight;
use crate::code::Code;
use crate::events::Events;
use crate::launch::Launch;
use crate::launchers::Launchers;
use crate::packet::Packet;
use crate::record::{Choice, Tracer};
use crate::runtime::Gpu;

/// A packet of the program, and what was decided when the program rang for it.
pub struct Noted {
    packet: Packet,
    launch: Option<(Launch, Option<Choice>)>,
}

impl Noted {
    pub fn unchanged(packet: Packet) -> Self {
        Self { packet, launch: None }
    }

    pub fn packet(&self) -> Packet {
        self.packet
    }
}

pub struct Watch {
    /// The runtime's number for the queue.
    pub queue: u64,
    pub gpu: &'static Gpu,
    pub code: &'static Code,
    pub events: &'static Events,
    pub launchers: Launchers,
    pub tracer: Option<&'static Tracer>,
    pub in_flight: Option<InFlight>,
}

impl Watch {
    /// Counts and chooses at once, so that a launch falls on the right side of a resume or a pause however
    /// long it then waits.
    pub fn note(&self, packet: Packet) -> Noted {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let Some(descriptor) = packet.kernel_object() else {
            packet.extended_kernel_object().inspect(|&descriptor| self.leave_alone(descriptor));
            return Noted::unchanged(packet);
        };
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        let launch =
            Launch { id, queue: self.queue, kernel: self.code.kernel(descriptor), extent: packet.extent() };
        let choice = self.tracer.and_then(|tracer| tracer.choose(&launch));
        self.events.dispatch(&launch, matches!(choice, Some(Choice::Trace { .. })));
        Noted { packet, launch: Some((launch, choice)) }
    }

    /// Appends the packets that take a noted one's place.
    pub fn expand(&self, Noted { packet, launch }: Noted, out: &mut VecDeque<Packet>) {
        let Some((launch, choice)) = launch else { return out.push_back(packet) };
        let line = (&raw const *self).addr();
        match self
            .tracer
            .zip(choice)
            .and_then(|(tracer, choice)| tracer.bracket(line, &launch, choice, packet))
        {
            Some(packets) => out.extend(packets),
            None => out.push_back(packet),
        }
        out.extend(self.in_flight.as_ref().map(|in_flight| in_flight.follow(launch)));
    }

    fn leave_alone(&self, descriptor: u64) {
        static IS_TOLD: AtomicBool = AtomicBool::new(false);
        if !IS_TOLD.swap(true, Ordering::Relaxed) {
            let (kernel, gpu) = (self.code.kernel(descriptor), self.gpu.index);
            let message = format!(
                "kernels in extended dispatch packets were not seen, as wavetap leaves those alone; the first was {} on GPU {gpu}",
                kernel.name()
            );
            self.launchers.problem(message);
        }
    }
}
