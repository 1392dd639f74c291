//! From an XPTI notification to one of our events.

use std::borrow::Cow;
use std::ffi::c_void;

use wavetap_streams::{Detail, EventId, Kind, Location, Metadata, Stream};

use crate::dispatcher::Dispatcher;
use crate::{abi, details, metadata};

/// XPTI's trace-point types.
pub(crate) const TRACE_TYPES: [(u16, Kind); 22] = [
    (2, Kind::GraphCreate),
    (4, Kind::NodeCreate),
    (6, Kind::EdgeCreate),
    (10, Kind::TaskBegin),
    (11, Kind::TaskEnd),
    (16, Kind::Signal),
    (22, Kind::WaitBegin),
    (23, Kind::WaitEnd),
    (28, Kind::CallBegin),
    (29, Kind::CallEnd),
    (32, Kind::AllocateBegin),
    (33, Kind::AllocateEnd),
    (34, Kind::ReleaseBegin),
    (35, Kind::ReleaseEnd),
    (36, Kind::BufferConstruct),
    (37, Kind::BufferDestroy),
    (38, Kind::BufferAssociate),
    (39, Kind::BufferRelease),
    (40, Kind::BufferAccessor),
    (42, Kind::QueueCreate),
    (43, Kind::QueueDestroy),
    (126, Kind::Diagnostic),
];

/// The stream that a notification came on, which decides what its data points at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Graph,
    Buffers,
    Images,
    Memory,
    Calls,
}

/// A callback's arguments. Any of the pointers may be null.
pub(crate) struct Notification {
    pub(crate) trace_type: u16,
    pub(crate) parent: *const abi::Event,
    pub(crate) event: *const abi::Event,
    pub(crate) instance: u64,
    pub(crate) data: *const c_void,
}

impl Notification {
    /// # Safety
    ///
    /// These are the arguments of a callback that is running for `source`.
    pub(crate) unsafe fn republish(&self, source: Source, dispatcher: &Dispatcher, stream: &Stream) {
        // SAFETY: the caller's promise. Nothing borrowed from the runtime outlives this call.
        let Some(kind) = (unsafe { self.kind(source) }) else { return };
        // SAFETY: as above.
        let (event, parent) = unsafe { (self.event.as_ref(), self.parent.as_ref()) };
        let (function, location, metadata) = match event {
            // SAFETY: as above, and the event is not null.
            Some(_) => unsafe {
                let (function, location) = origin(dispatcher, self.event);
                (function, location, metadata::read(dispatcher, self.event))
            },
            None => Default::default(),
        };
        // SAFETY: as above.
        let (label, detail) = unsafe { (self.label(source, kind), self.detail(kind, &metadata)) };

        let name = label.or(function).unwrap_or_default();
        let id = |event: &abi::Event| EventId::foreign(event.unique_id);
        let mut draft = stream
            .event(kind, without_address(&name))
            .at(location.as_ref().map(Location::borrowed))
            .parent(parent.map(id));
        draft = draft.id(event.map(id).unwrap_or_default()).instance(self.instance);
        if let Some(detail) = detail {
            draft = draft.detail(|| detail);
        }
        draft.all_metadata(|| metadata).emit();
    }

    /// The text that the data holds, for the kinds whose data is text.
    unsafe fn label(&self, source: Source, kind: Kind) -> Option<Cow<'_, str>> {
        // SAFETY: the source, the kind and the presence of an event together decide the data's type.
        unsafe {
            match (source, kind) {
                (Source::Calls, Kind::CallBegin | Kind::CallEnd) => abi::text(self.data::<abi::Call>()?.name),
                // A signal's data is an opaque pointer.
                (Source::Graph, Kind::Signal | Kind::EdgeCreate | Kind::GraphCreate) => None,
                (Source::Graph, _) => abi::text(self.data.cast()),
                (Source::Memory, _) if !self.event.is_null() => abi::text(self.data.cast()),
                _ => None,
            }
        }
    }

    /// The image stream uses the trace-point types of buffers.
    unsafe fn kind(&self, source: Source) -> Option<Kind> {
        let &(_, kind) = TRACE_TYPES.iter().find(|row| row.0 == self.trace_type)?;
        Some(match (source, kind) {
            (Source::Images, Kind::BufferConstruct) => Kind::ImageConstruct,
            (Source::Images, Kind::BufferDestroy) => Kind::ImageDestroy,
            (Source::Images, Kind::BufferAccessor) => {
                // SAFETY: an accessor on the image stream has this record.
                let record = unsafe { self.data::<abi::ImageAccessor>() }?;
                if record.target.get().is_some() { Kind::ImageAccessor } else { Kind::ImageHostAccessor }
            }
            _ => kind,
        })
    }

    unsafe fn detail(&self, kind: Kind, metadata: &Metadata) -> Option<Detail> {
        // SAFETY: the kind and the presence of an event together decide the data's type.
        unsafe {
            match kind {
                Kind::AllocateBegin | Kind::AllocateEnd | Kind::ReleaseBegin | Kind::ReleaseEnd => {
                    if self.event.is_null() {
                        self.data().map(details::allocation)
                    } else {
                        Some(details::unified_memory(metadata))
                    }
                }
                Kind::BufferConstruct => self.data().map(|record| details::buffer(record)),
                Kind::BufferDestroy => self.data().map(details::destroyed_buffer),
                Kind::BufferAssociate | Kind::BufferRelease => self.data().map(details::association),
                Kind::BufferAccessor => self.data().map(details::accessor),
                Kind::ImageConstruct => self.data().map(details::image),
                Kind::ImageDestroy => self.data().map(details::destroyed_image),
                Kind::ImageAccessor | Kind::ImageHostAccessor => {
                    self.data().map(|record| details::image_accessor(record))
                }
                Kind::QueueCreate | Kind::QueueDestroy => Some(details::queue(metadata)),
                Kind::EdgeCreate => self.event.as_ref().map(details::edge),
                _ => None,
            }
        }
    }

    unsafe fn data<T>(&self) -> Option<&T> {
        // SAFETY: the caller has worked out that the data is null or a `T`.
        unsafe { self.data.cast::<T>().as_ref() }
    }
}

/// The function and line that caused a non-null event.
unsafe fn origin<'a>(
    dispatcher: &Dispatcher,
    event: *const abi::Event,
) -> (Option<Cow<'a, str>>, Option<Location<Cow<'a, str>>>) {
    // SAFETY: a payload and its strings live as long as their event.
    unsafe {
        let Some(payload) = (dispatcher.query_payload)(event).as_ref() else { return (None, None) };
        let known = |number| if number == u32::MAX { 0 } else { number };
        let (line, column) = (known(payload.line), known(payload.column));
        let file = abi::text(payload.file).filter(|file| !file.is_empty() && line > 0);
        (abi::text(payload.name), file.map(|file| Location { file, line, column }))
    }
}

/// The runtime writes `queue.wait[0x55b2…]`, which would keep events of one line from adding up.
fn without_address(name: &str) -> &str {
    let split = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    match split {
        Some((stem, address)) if address == "0" || address.starts_with("0x") => stem,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::without_address;

    #[test]
    fn only_addresses_are_cut_from_names() {
        let names = ["queue.wait[0x55b21b28a1a0]", "event.wait[0]", "operator[]", "fill<int[4]>"];
        assert_eq!(names.map(without_address), ["queue.wait", "event.wait", "operator[]", "fill<int[4]>"]);
    }
}
