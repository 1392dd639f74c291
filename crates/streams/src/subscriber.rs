//! Subscribers, and the fence that keeps their faults from the program.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::{fmt, mem, ptr};

use crate::stream::Shared;
use crate::{Event, Kinds, StreamInfo};

/// Hears streams and their events, on the thread that publishes them.
///
/// A callback may publish events itself. They go to every subscriber that is not already in a callback on
/// that thread, so none is ever re-entered by its own. A subscriber that panics hears nothing further.
pub trait Subscriber: Send + Sync + 'static {
    /// A stream has opened, now or before the subscription. The answer says which of its events to send.
    fn stream_started(&self, stream: &StreamInfo) -> Kinds {
        let _ = stream;
        Kinds::ALL
    }

    /// An event of a kind that was asked for.
    fn event(&self, event: &Event<'_>);

    /// A stream has ended, now or before the subscription.
    fn stream_finished(&self, stream: &StreamInfo) {
        let _ = stream;
    }
}

impl<S: Subscriber + ?Sized> Subscriber for Arc<S> {
    fn stream_started(&self, stream: &StreamInfo) -> Kinds {
        (**self).stream_started(stream)
    }

    fn event(&self, event: &Event<'_>) {
        (**self).event(event);
    }

    fn stream_finished(&self, stream: &StreamInfo) {
        (**self).stream_finished(stream);
    }
}

/// A subscriber's membership. Dropping this does not end it.
#[derive(Clone)]
pub struct Subscription(pub(crate) Arc<Fenced>);

impl Subscription {
    /// Stops further callbacks. One that another thread has begun still runs to its end.
    pub fn cancel(&self) {
        self.0.mute();
    }

    /// False once it is cancelled, or the subscriber has panicked.
    pub fn is_active(&self) -> bool {
        self.0.is_active()
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Subscription").field("active", &self.is_active()).finish()
    }
}

/// How many subscribers can be inside each other's callbacks. Events published any deeper are dropped.
const MAX_NESTING: usize = 16;

/// The subscribers whose callbacks are running on one thread.
struct Running {
    depth: Cell<usize>,
    subscribers: [Cell<*const Fenced>; MAX_NESTING],
}

impl Running {
    #[inline]
    fn includes(&self, subscriber: &Fenced) -> bool {
        self.subscribers.iter().take(self.depth.get()).any(|other| ptr::eq(other.get(), subscriber))
    }
}

thread_local! {
    static RUNNING: Running = const {
        Running { depth: Cell::new(0), subscribers: [const { Cell::new(ptr::null()) }; MAX_NESTING] }
    };
}

pub(crate) fn in_callback() -> bool {
    RUNNING.with(|running| running.depth.get() > 0)
}

pub(crate) struct Fenced {
    subscriber: Box<dyn Subscriber>,
    active: AtomicBool,
    streams: Mutex<Vec<Weak<Shared>>>,
}

impl Fenced {
    pub(crate) fn new(subscriber: impl Subscriber) -> Arc<Self> {
        Arc::new(Self { subscriber: Box::new(subscriber), active: true.into(), streams: Mutex::default() })
    }

    pub(crate) fn is_active(&self) -> bool {
        self.active.load(Ordering::Relaxed)
    }

    pub(crate) fn stream_started(&self, stream: &Arc<Shared>) -> Kinds {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(stream));
        RUNNING
            .with(|running| self.call(running, |subscriber| subscriber.stream_started(&stream.info)))
            .unwrap_or_default()
    }

    pub(crate) fn stream_finished(&self, stream: &StreamInfo) {
        RUNNING.with(|running| self.call(running, |subscriber| subscriber.stream_finished(stream)));
    }

    #[inline]
    pub(crate) fn event(&self, event: &Event<'_>) {
        RUNNING.with(|running| {
            if !running.includes(self) {
                self.call(running, |subscriber| subscriber.event(event));
            }
        });
    }

    #[inline]
    fn call<T>(&self, running: &Running, callback: impl FnOnce(&dyn Subscriber) -> T) -> Option<T> {
        let depth = running.depth.get();
        running.subscribers.get(depth).filter(|_| self.is_active())?.set(self);
        running.depth.set(depth + 1);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| callback(&*self.subscriber)));
        running.depth.set(depth);
        // Dropping a panic's payload could panic again, outside the fence.
        outcome.map_err(mem::forget).inspect_err(|()| self.mute()).ok()
    }

    #[cold]
    fn mute(&self) {
        self.active.store(false, Ordering::Relaxed);
        let streams = mem::take(&mut *self.streams.lock().unwrap_or_else(PoisonError::into_inner));
        streams.iter().filter_map(Weak::upgrade).for_each(|stream| stream.recount_listeners());
    }
}
