//! Carries a program's packets from a ring of ours to the queue that the runtime made for it.
//!
//! The program is given a soft queue, which no GPU reads. Its packets go on to the hardware's ring only as that
//! has room, and keep their slots until then. So a program that is far ahead waits as at any full queue, and
//! nothing can overflow. The runtime's own intercept queue has no such limit, and breaks when it is passed.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::packet::Packet;
use crate::runtime::{Ring, SoftQueue};
use crate::sync::{contained, lock};
use crate::watch::{Noted, Watch};

/// How often a full ring is looked at. Even the smallest holds work for about as long.
const NAP: Duration = Duration::from_millis(1);
/// How long the thread sleeps when the doorbell is silent.
const IDLE: Duration = Duration::from_secs(2);

pub struct Relay {
    pub front: SoftQueue,
    pub hardware: Ring,
    pub watch: Watch,
    packets: Mutex<Packets>,
    is_closed: AtomicBool,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Packets {
    /// How many the program has submitted.
    taken: u64,
    /// Those that still keep their slots in the soft queue.
    waiting: VecDeque<Noted>,
    /// What is next for the hardware. It exceeds the room there by less than one dispatch's packets.
    outgoing: VecDeque<Packet>,
}

impl Packets {
    fn is_stalled(&self) -> bool {
        !self.waiting.is_empty() || !self.outgoing.is_empty()
    }
}

impl Relay {
    pub fn start(front: SoftQueue, hardware: Ring, watch: Watch) -> io::Result<Arc<Self>> {
        let (packets, is_closed, thread) = Default::default();
        let relay = Arc::new(Self { front, hardware, watch, packets, is_closed, thread });
        let served = Arc::clone(&relay);
        let thread = thread::Builder::new().name("wavetap-relay".to_owned()).spawn(move || served.serve())?;
        *lock(&relay.thread) = Some(thread);
        Ok(relay)
    }

    /// The program has rung the doorbell. Its own thread does the work, and never waits for the GPU.
    pub fn rung(&self) {
        let mut packets = lock(&self.packets);
        let was_stalled = packets.is_stalled();
        self.advance(&mut packets);
        if packets.is_stalled() && !was_stalled {
            self.front.ring();
        }
    }

    /// Ends the thread, which touches neither queue afterwards.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        self.front.ring();
        if let Some(thread) = lock(&self.thread).take() {
            let _ = thread.join();
        }
    }

    /// Goes on where a full ring has stopped the program's thread, and hears rings that pass no hook, as a
    /// kernel's do.
    fn serve(&self) {
        while !self.is_closed.load(Ordering::SeqCst) {
            let mut packets = lock(&self.packets);
            self.advance(&mut packets);
            let is_stalled = packets.is_stalled();
            drop(packets);
            if is_stalled { thread::sleep(NAP) } else { self.front.await_ring(IDLE) }
        }
    }

    fn advance(&self, Packets { taken, waiting, outgoing }: &mut Packets) {
        while let Some(packet) = self.front.take(*taken) {
            *taken += 1;
            waiting
                .push_back(contained(|| self.watch.note(packet)).unwrap_or_else(|| Noted::unchanged(packet)));
        }
        let room = self.hardware.room();
        while outgoing.len() < room
            && let Some(noted) = waiting.pop_front()
        {
            let (packet, before) = (noted.packet(), outgoing.len());
            if contained(|| self.watch.expand(noted, outgoing)).is_none() && outgoing.len() == before {
                outgoing.push_back(packet);
            }
        }
        let written = self.hardware.write(outgoing.make_contiguous());
        outgoing.drain(..written);
        self.front.free_before(*taken - waiting.len() as u64);
    }
}
