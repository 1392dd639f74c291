//! Describing an event, and sending it once or as the two ends of a scope.
//!
//! All of it is inlined, so that a draft lives in registers and one that nobody hears folds into a branch.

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
    location: Option<Location<&'a str>>,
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
    #[inline(always)]
    pub(crate) fn new(stream: &'a Stream, what: T, name: &'a str) -> Self {
        let body = stream.is_heard(what).then_some(Body {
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
    #[inline(always)]
    #[track_caller]
    pub fn here(self) -> Self {
        let caller = panic::Location::caller();
        self.edit(|body| body.location = Some(caller.into()))
    }

    /// Places it on a line of any source, unless the thread has an outer [`Caller`].
    #[inline(always)]
    pub fn at(self, location: impl Into<Option<Location<&'a str>>>) -> Self {
        self.edit(|body| body.location = location.into())
    }

    /// The code address that, with the name, identifies an event that has no location.
    #[inline(always)]
    pub fn address(self, address: u64) -> Self {
        self.edit(|body| body.address = address)
    }

    /// Sets the identity, for an event that is passed on from another tracing system.
    #[inline(always)]
    pub fn id(self, id: EventId) -> Self {
        self.edit(|body| body.id = Some(id))
    }

    /// Sets the instance number, such as a queue's id, in place of counting up.
    #[inline(always)]
    pub fn instance(self, instance: u64) -> Self {
        self.edit(|body| body.instance = Some(instance))
    }

    /// Hangs it under another event, as a node hangs under its graph.
    #[inline(always)]
    pub fn parent(self, parent: impl Into<Option<EventId>>) -> Self {
        self.edit(|body| body.parent = parent.into())
    }

    /// Says which object it is about.
    #[inline(always)]
    pub fn detail<D: Into<Detail>>(self, detail: impl FnOnce() -> D) -> Self {
        self.edit(|body| body.extra().detail = Some(detail().into()))
    }

    /// Adds a named value.
    #[inline(always)]
    pub fn metadata<V: Into<Value>>(
        self,
        key: impl Into<Cow<'static, str>>,
        value: impl FnOnce() -> V,
    ) -> Self {
        self.edit(|body| body.extra().metadata.insert(key, value()))
    }

    /// Replaces all named values.
    #[inline(always)]
    pub fn all_metadata(self, metadata: impl FnOnce() -> Metadata) -> Self {
        self.edit(|body| body.extra().metadata = metadata())
    }

    #[inline(always)]
    fn edit(mut self, change: impl FnOnce(&mut Body<'a>)) -> Self {
        if let Some(body) = &mut self.body {
            change(body);
        }
        self
    }
}

impl Draft<'_, Kind> {
    /// Sends the event. If anyone listens, the result is its id, for others to name as their parent.
    #[inline(always)]
    pub fn emit(self) -> Option<EventId> {
        let mut body = self.body?;
        body.identify();
        body.send(self.what);
        body.id
    }
}

impl<'a> Draft<'a, Span> {
    /// Sends the begin event, and gives the guard that sends the end.
    #[inline(always)]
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

    /// Which occurrence of its identity it is, if anyone listens.
    pub fn instance(&self) -> Option<u64> {
        self.body.as_ref()?.instance
    }

    /// Adds a named value for the end event, or replaces the one of that name.
    #[inline(always)]
    pub fn add_metadata<V: Into<Value>>(
        &mut self,
        key: impl Into<Cow<'static, str>>,
        value: impl FnOnce() -> V,
    ) {
        if let Some(body) = &mut self.body {
            body.extra().metadata.insert(key, value());
        }
    }

    /// Replaces the detail for the end event, as when an allocation has got its address.
    #[inline(always)]
    pub fn set_detail<D: Into<Detail>>(&mut self, detail: impl FnOnce() -> D) {
        if let Some(body) = &mut self.body {
            body.extra().detail = Some(detail().into());
        }
    }
}

impl Drop for Scope<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(body) = &self.body {
            body.send(self.span.end());
        }
    }
}

impl Body<'_> {
    #[inline(always)]
    fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    #[inline(always)]
    fn identify(&mut self) {
        // Apart, so that the hash of a line that is known at compile time can be folded.
        let derived = match (Caller::outermost(), self.location) {
            (Some(outermost), _) => EventId::of_location(*self.location.insert(outermost)),
            (None, Some(location)) => EventId::of_location(location),
            (None, None) => EventId::of(self.name, self.address),
        };
        let id = *self.id.get_or_insert(derived);
        self.instance.get_or_insert_with(|| self.stream.0.instances.next(id));
    }

    #[inline(always)]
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
            location: self.location,
            detail: extra.and_then(|extra| extra.detail.as_ref()),
            metadata: extra.map_or(&NO_METADATA, |extra| &extra.metadata),
        });
    }
}
