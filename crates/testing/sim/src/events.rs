//! The events on which the runtime's threads sleep.

use std::collections::BTreeMap;
use std::ops::Range;

pub const SIGNAL: u32 = 0;
pub const HARDWARE_EXCEPTION: u32 = 3;
pub const MEMORY_FAULT: u32 = 8;

/// A signal's event id is also its slot in the mailbox page.
const SIGNAL_IDS: Range<u32> = 1..4096;
const OTHER_IDS: Range<u32> = 0x4000_0000..0x4000_1000;

/// What a waiter is told of an exception, in the layout of its kind.
pub type Details = [u32; 8];

#[derive(Default)]
pub struct Events {
    events: BTreeMap<u32, Event>,
    /// Whether a GPU has fired one since the waiters were last woken.
    pub have_fired: bool,
}

pub struct Event {
    pub kind: u32,
    pub auto_reset: bool,
    pub signalled: bool,
    /// Starts at 1 and rises at each firing.
    pub age: u64,
    pub waiters: u32,
    pub details: Details,
}

impl Event {
    pub fn fire(&mut self) {
        self.age += 1;
        self.signalled = !self.auto_reset || self.waiters == 0;
    }
}

impl Events {
    pub fn create(&mut self, kind: u32, auto_reset: bool) -> Option<u32> {
        let mut ids = if kind == SIGNAL { SIGNAL_IDS } else { OTHER_IDS };
        let id = ids.find(|id| !self.events.contains_key(id))?;
        let event =
            Event { kind, auto_reset, signalled: false, age: 1, waiters: 0, details: Details::default() };
        self.events.insert(id, event);
        Some(id)
    }

    pub fn destroy(&mut self, id: u32) -> Option<Event> {
        self.events.remove(&id)
    }

    pub fn get_mut(&mut self, id: u32) -> Option<&mut Event> {
        self.events.get_mut(&id)
    }

    /// Like an interrupt, this goes unheard if the event is gone.
    pub fn fire(&mut self, id: u32) {
        if let Some(event) = self.get_mut(id) {
            event.fire();
        }
        self.have_fired = true;
    }

    pub fn raise(&mut self, kind: u32, details: Details) {
        for event in self.events.values_mut().filter(|event| event.kind == kind) {
            event.details = details;
            event.fire();
        }
        self.have_fired = true;
    }
}
