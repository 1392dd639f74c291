//! The crate as producers and subscribers see it.

mod allocation;
mod bridge;
mod faults;
mod log;
mod registry;
mod scopes;

use std::sync::{Arc, Mutex};

use wavetap_streams::{Event, EventId, Kind, Kinds, Registry, Stream, Version};

const V1: Version = Version::new(1, 0);

/// The parts of an event that tests compare.
#[derive(Clone, Debug, PartialEq)]
struct Heard {
    kind: Kind,
    name: String,
    id: EventId,
    instance: u64,
    parent: Option<EventId>,
    line: Option<u32>,
}

#[derive(Clone, Default)]
struct Ear(Arc<Mutex<Vec<Heard>>>);

impl Ear {
    fn on(stream: &Stream, kinds: impl Into<Kinds>) -> Self {
        let ear = Self::default();
        let heard = Arc::clone(&ear.0);
        stream.listen(kinds, move |&Event { kind, name, id, instance, parent, location, .. }| {
            let line = location.map(|location| location.line);
            heard.lock().unwrap().push(Heard { kind, name: name.to_owned(), id, instance, parent, line });
        });
        ear
    }

    fn all<T>(&self, part: impl Fn(&Heard) -> T) -> Vec<T> {
        self.0.lock().unwrap().iter().map(part).collect()
    }
}

/// The registry must outlive the test, or it finishes the stream.
fn open() -> (Registry, Stream) {
    let registry = Registry::new();
    let stream = registry.stream("test", V1);
    (registry, stream)
}
