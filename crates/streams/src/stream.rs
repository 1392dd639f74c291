//! A stream and its listeners.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fmt, mem};

use serde::{Deserialize, Serialize};

use crate::chain::Chain;
use crate::identity::Instances;
use crate::subscriber::Fenced;
use crate::{Draft, Event, Kind, Kinds, Span, Subscriber, Subscription};

/// The version of what a stream carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version {
    /// Raised when old subscribers would misread it.
    pub major: u32,
    /// Raised when something is added.
    pub minor: u32,
}

impl Version {
    /// Version `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

/// What subscribers know of a stream.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StreamInfo {
    /// Its number within the registry, in order of opening. Only the name is the same in every run.
    pub id: usize,
    /// Its name, such as `sycl` or `hsa`.
    pub name: String,
    /// The version that it was first opened with.
    pub version: Version,
}

/// Where a producer publishes events. Clones share one stream.
#[derive(Clone)]
pub struct Stream(pub(crate) Arc<Shared>);

impl Stream {
    /// Its id, name and version.
    pub fn info(&self) -> &StreamInfo {
        &self.0.info
    }

    /// Whether anyone listens for any of these kinds. It costs one load.
    #[inline]
    pub fn is_heard(&self, kinds: impl Into<Kinds>) -> bool {
        Kinds(self.0.wanted_kinds.load(Ordering::Relaxed)).intersects(kinds)
    }

    /// Prepares a scope, which [`Draft::begin`] opens.
    #[inline]
    pub fn scope<'a>(&'a self, span: Span, name: &'a str) -> Draft<'a, Span> {
        Draft::new(self, span, name)
    }

    /// Prepares a single event, which [`Draft::emit`] sends.
    #[inline]
    pub fn event<'a>(&'a self, kind: Kind, name: &'a str) -> Draft<'a, Kind> {
        Draft::new(self, kind, name)
    }

    /// Calls `callback` for these kinds of event on this stream alone.
    pub fn listen(
        &self,
        kinds: impl Into<Kinds>,
        callback: impl Fn(&Event<'_>) + Send + Sync + 'static,
    ) -> Subscription {
        let subscriber = Fenced::new(Callback { kinds: kinds.into(), callback });
        self.0.attach(&subscriber);
        Subscription(subscriber)
    }

    /// Ends the stream and tells its subscribers, once. Later events are heard by nobody.
    pub fn finish(&self) {
        if !mem::replace(&mut *self.0.lock_finished(), true) {
            self.0.recount_listeners();
            self.0.listeners.iter().for_each(|listener| listener.finish(self.info()));
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Stream").field(self.info()).finish()
    }
}

pub(crate) struct Shared {
    pub(crate) info: StreamInfo,
    pub(crate) instances: Instances,
    /// Set once the subscribers that were there at its opening are attached.
    pub(crate) announced: OnceLock<()>,
    /// Set once its graph has been announced.
    pub(crate) has_graph: AtomicBool,
    /// The union of the active listeners' kinds.
    wanted_kinds: AtomicU64,
    listeners: Chain<Listener>,
    /// Its lock also orders the writes to `wanted_kinds`. No callback runs under it.
    finished: Mutex<bool>,
}

impl Shared {
    pub(crate) fn new(info: StreamInfo) -> Self {
        Self {
            info,
            instances: Instances::new(),
            announced: OnceLock::new(),
            has_graph: AtomicBool::new(false),
            wanted_kinds: AtomicU64::new(0),
            listeners: Chain::new(),
            finished: Mutex::new(false),
        }
    }

    pub(crate) fn attach(self: &Arc<Self>, subscriber: &Arc<Fenced>) {
        let kinds = subscriber.stream_started(self);
        let listener = self.listeners.find_or_push(
            |listener| Arc::ptr_eq(&listener.subscriber, subscriber),
            || Listener { subscriber: Arc::clone(subscriber), kinds, finished: AtomicBool::new(false) },
        );
        self.recount_listeners();
        if self.is_finished() {
            listener.finish(&self.info);
        }
    }

    pub(crate) fn recount_listeners(&self) {
        let finished = self.lock_finished();
        let listening =
            self.listeners.iter().filter(|listener| !*finished && listener.subscriber.is_active());
        self.wanted_kinds.store(listening.fold(0, |all, listener| all | listener.kinds.0), Ordering::Relaxed);
    }

    pub(crate) fn deliver(&self, event: &Event<'_>) {
        for listener in self.listeners.iter() {
            if listener.kinds.intersects(event.kind) && !listener.finished.load(Ordering::Relaxed) {
                listener.subscriber.event(event);
            }
        }
    }

    pub(crate) fn is_finished(&self) -> bool {
        *self.lock_finished()
    }

    fn lock_finished(&self) -> MutexGuard<'_, bool> {
        self.finished.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Listener {
    subscriber: Arc<Fenced>,
    kinds: Kinds,
    finished: AtomicBool,
}

impl Listener {
    fn finish(&self, stream: &StreamInfo) {
        if !self.finished.swap(true, Ordering::Relaxed) {
            self.subscriber.stream_finished(stream);
        }
    }
}

struct Callback<F> {
    kinds: Kinds,
    callback: F,
}

impl<F: Fn(&Event<'_>) + Send + Sync + 'static> Subscriber for Callback<F> {
    fn stream_started(&self, _: &StreamInfo) -> Kinds {
        self.kinds
    }

    fn event(&self, event: &Event<'_>) {
        (self.callback)(event);
    }
}
