//! Where producers and subscribers meet.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::stream::Shared;
use crate::subscriber::{Fenced, in_callback};
use crate::{Stream, StreamInfo, Subscriber, Subscription, Version};

/// A set of named streams and of subscribers to all of them. Dropping it finishes every stream.
#[derive(Default)]
pub struct Registry(Mutex<Members>);

/// Whoever joins takes a copy of the other list under the same lock, so each pair meets exactly once, and
/// no callback runs under the lock.
#[derive(Default)]
struct Members {
    streams: Vec<Stream>,
    subscribers: Vec<Arc<Fenced>>,
}

impl Registry {
    /// An empty registry.
    pub const fn new() -> Self {
        Self(Mutex::new(Members { streams: Vec::new(), subscribers: Vec::new() }))
    }

    /// The one registry of this program or shared library, which any thread may be first to use.
    ///
    /// It is never dropped, so call [`finish`](Self::finish) at shutdown.
    pub fn global() -> &'static Self {
        static GLOBAL: Registry = Registry::new();
        &GLOBAL
    }

    /// The stream of this name. If there is none, or it has finished, a new one is opened and announced.
    pub fn stream(&self, name: &str, version: Version) -> Stream {
        let mut members = self.members();
        let is_open = |stream: &&Stream| stream.info().name == name && !stream.0.is_finished();
        if let Some(stream) = members.streams.iter().find(is_open).cloned() {
            drop(members);
            // Events published before the opener has attached the subscribers would be lost. A callback
            // must not wait, as the opener may be waiting for it.
            if !in_callback() {
                stream.0.announced.wait();
            }
            return stream;
        }
        let info = StreamInfo { id: members.streams.len(), name: name.to_owned(), version };
        let stream = Stream(Arc::new(Shared::new(info)));
        members.streams.push(stream.clone());
        let subscribers = members.subscribers.clone();
        drop(members);
        subscribers.iter().for_each(|subscriber| stream.0.attach(subscriber));
        stream.0.announced.get_or_init(|| ());
        stream
    }

    /// Adds a subscriber to all streams: those to come, those open now, and those already finished.
    pub fn subscribe(&self, subscriber: impl Subscriber) -> Subscription {
        let subscriber = Fenced::new(subscriber);
        let mut members = self.members();
        members.subscribers.push(Arc::clone(&subscriber));
        let streams = members.streams.clone();
        drop(members);
        streams.iter().for_each(|stream| stream.0.attach(&subscriber));
        Subscription(subscriber)
    }

    /// Finishes every stream that is still open.
    pub fn finish(&self) {
        let streams = self.members().streams.clone();
        streams.iter().for_each(Stream::finish);
    }

    fn members(&self) -> MutexGuard<'_, Members> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.finish();
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Registry").field("streams", &self.members().streams).finish_non_exhaustive()
    }
}
