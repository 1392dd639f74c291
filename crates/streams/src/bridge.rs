//! Passes events on to the `tracing` crate.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tracing::{Level, field};

use crate::{Event, EventId, Kind, Phase, Span, StreamInfo, Subscriber};

/// A subscriber that turns scopes into `tracing` spans and point events into `tracing` events.
///
/// Their target is `wavetap_streams`. Diagnostics are warnings, and all else is at the info level.
#[derive(Debug, Default)]
pub struct TracingBridge {
    open: Mutex<HashMap<SpanKey, tracing::Span>>,
}

/// The stream's id, then what pairs a begin with its end.
type SpanKey = (usize, Span, EventId, u64);

/// `tracing` needs its levels and field names at compile time.
macro_rules! with_fields {
    ($make:ident!($($head:tt)*), $event:expr) => {
        tracing::$make!(
            target: "wavetap_streams",
            $($head)*,
            stream = $event.stream.name,
            kind = $event.kind.label(),
            name = $event.name,
            id = %$event.id,
            instance = $event.instance,
            parent_id = $event.parent.map(field::display),
            location = $event.location.map(field::display),
            detail = $event.detail.map(field::debug),
            metadata = (!$event.metadata.is_empty()).then(|| field::debug($event.metadata)),
        )
    };
}

impl TracingBridge {
    /// A bridge to whichever `tracing` subscriber is current when an event is published.
    pub fn new() -> Self {
        Self::default()
    }

    fn open(&self) -> MutexGuard<'_, HashMap<SpanKey, tracing::Span>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&self, key: SpanKey, event: &Event<'_>) {
        let span = with_fields!(span!(Level::INFO, "scope"), event);
        span.with_subscriber(|(id, subscriber)| subscriber.enter(id));
        self.open().insert(key, span);
    }

    fn end(&self, key: SpanKey, event: &Event<'_>) {
        let Some(span) = self.open().remove(&key) else { return };
        span.record("detail", event.detail.map(field::debug));
        span.with_subscriber(|(id, subscriber)| subscriber.exit(id));
    }
}

impl Subscriber for TracingBridge {
    fn event(&self, event: &Event<'_>) {
        let key = |span| (event.stream.id, span, event.id, event.instance);
        match event.kind.phase() {
            Phase::Begin(span) => self.begin(key(span), event),
            Phase::End(span) => self.end(key(span), event),
            Phase::Point if event.kind == Kind::Diagnostic => with_fields!(event!(Level::WARN), event),
            Phase::Point => with_fields!(event!(Level::INFO), event),
        }
    }

    fn stream_finished(&self, stream: &StreamInfo) {
        self.open().retain(|key, _| key.0 != stream.id);
    }
}
