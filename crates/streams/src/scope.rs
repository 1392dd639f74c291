//! Describing an event, and sending it once or as the two ends of a scope.

use std::borrow::Cow;
use std::panic;

use crate::{Caller, Detail, Event, EventId, Kind, Kinds, Location, Metadata, Span, Stream, Value};

/// An event that is being described. If nobody listens it is empty, and no closure given to it runs.
///
/// It is a `Draft<Span>` from [`Stream::scope`], or a `Draft<Kind>` from [`Stream::event`].
#[derive(Debug)]
#[must_use = "nothing is sent before `begin` or `emit`"]
pub struct Draft<'a, T> {
    what: T,
    body: Option<Body<'a>>,
}

#[derive(Debug)]
struct Body<'a> {
    stream: &'a Stream,
    name: &'a str,
    address: u64,
    location: Option<Location<'a>>,
    id: Option<EventId>,
    instance: Option<u64>,
    parent: Option<EventId>,
    /// Boxed, so that the many events without it are cheap to move and to drop.
    extra: Option<Box<Extra>>,
}

#[derive(Debug, Default)]
struct Extra {
    detail: Option<Detail>,
    metadata: Metadata,
}

impl<'a, T: Copy + Into<Kinds>> Draft<'a, T> {
    #[inline]
    pub(crate) fn new(stream: &'a Stream, what: T, name: &'a str) -> Self {
        let body = stream.is_heard(what).then(|| Body {
            stream,
            name,
            address: 0,
            location: None,
            id: None,
            instance: None,
            parent: None,
            extra: None,
        });
        Self { what, body }
    }

    /// Places it on the calling line, unless the thread has an outer [`Caller`].
    #[inline]
    #[track_caller]
    pub fn here(self) -> Self {
        let caller = panic::Location::caller();
        self.edit(|body| body.location = Some(caller.into()))
    }

    /// Places it on a line of any source, unless the thread has an outer [`Caller`].
    #[inline]
    pub fn at(self, location: impl Into<Option<Location<'a>>>) -> Self {
        self.edit(|body| body.location = location.into())
    }

    /// The code address that, with the name, identifies an event that has no location.
    #[inline]
    pub fn address(self, address: u64) -> Self {
        self.edit(|body| body.address = address)
    }

    /// Sets the identity, for an event that is passed on from another tracing system.
    #[inline]
    pub fn id(self, id: EventId) -> Self {
        self.edit(|body| body.id = Some(id))
    }

    /// Sets the instance number, such as a queue's id, in place of counting up.
    #[inline]
    pub fn instance(self, instance: u64) -> Self {
        self.edit(|body| body.instance = Some(instance))
    }

    /// Hangs it under another event, as a node hangs under its graph.
    #[inline]
    pub fn parent(self, parent: impl Into<Option<EventId>>) -> Self {
        self.edit(|body| body.parent = parent.into())
    }

    /// Says which object it is about.
    #[inline]
    pub fn detail<D: Into<Detail>>(self, detail: impl FnOnce() -> D) -> Self {
        self.edit(|body| body.extra().detail = Some(detail().into()))
    }

    /// Adds a named value.
    #[inline]
    pub fn metadata<V: Into<Value>>(
        self,
        key: impl Into<Cow<'static, str>>,
        value: impl FnOnce() -> V,
    ) -> Self {
        self.edit(|body| body.extra().metadata.insert(key, value()))
    }

    /// Replaces all named values.
    #[inline]
    pub fn all_metadata(self, metadata: impl FnOnce() -> Metadata) -> Self {
        self.edit(|body| body.extra().metadata = metadata())
    }

    #[inline]
    fn edit(mut self, change: impl FnOnce(&mut Body<'a>)) -> Self {
        if let Some(body) = &mut self.body {
            change(body);
        }
        self
    }
}

impl Draft<'_, Kind> {
    /// Sends the event. If anyone listens, the result is its id, for others to name as their parent.
    #[inline]
    pub fn emit(self) -> Option<EventId> {
        let mut body = self.body?;
        body.identify();
        body.send(self.what);
        body.id
    }
}

impl<'a> Draft<'a, Span> {
    /// Sends the begin event, and gives the guard that sends the end.
    #[inline]
    pub fn begin(self) -> Scope<'a> {
        let Self { what: span, mut body } = self;
        if let Some(body) = &mut body {
            body.identify();
            body.send(span.begin());
        }
        Scope { span, body }
    }
}

/// Sends the end of a span when it is dropped, also while unwinding.
///
/// A scope that nobody listened to at its begin stays silent.
#[derive(Debug)]
#[must_use = "the scope ends when this is dropped"]
pub struct Scope<'a> {
    span: Span,
    body: Option<Body<'a>>,
}

impl Scope<'_> {
    /// Its id, if anyone listens.
    pub fn id(&self) -> Option<EventId> {
        self.body.as_ref()?.id
    }

    /// Replaces the detail for the end event, as when an allocation has got its address.
    #[inline]
    pub fn set_detail<D: Into<Detail>>(&mut self, detail: impl FnOnce() -> D) {
        if let Some(body) = &mut self.body {
            body.extra().detail = Some(detail().into());
        }
    }
}

impl Drop for Scope<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(body) = &self.body {
            body.send(self.span.end());
        }
    }
}

impl Body<'_> {
    fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    fn identify(&mut self) {
        if let Some(outermost) = Caller::outermost() {
            self.location = Some(outermost);
        }
        let id = *self.id.get_or_insert_with(|| match &self.location {
            Some(location) => EventId::of_location(location),
            None => EventId::of(self.name, self.address),
        });
        self.instance.get_or_insert_with(|| self.stream.0.instances.next(id));
    }

    fn send(&self, kind: Kind) {
        static NO_METADATA: Metadata = Metadata::new();
        let extra = self.extra.as_deref();
        self.stream.0.deliver(&Event {
            stream: self.stream.info(),
            kind,
            id: self.id.unwrap_or_default(),
            instance: self.instance.unwrap_or_default(),
            parent: self.parent,
            name: self.name,
            location: self.location.as_ref(),
            detail: extra.and_then(|extra| extra.detail.as_ref()),
            metadata: extra.map_or(&NO_METADATA, |extra| &extra.metadata),
        });
    }
}
