//! One thing that a host thread did.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use wavetap_streams::log::Record;
use wavetap_streams::{Detail, Kind};

/// A point event, or a begin together with its end.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Activity {
    /// The thread that began it, from 1.
    pub thread: u32,
    /// The stream, such as `sycl` or `hsa`.
    pub stream: String,
    /// What it was, such as `task`, `wait` or `dispatch`.
    pub kind: &'static str,
    /// The function, kernel or operation. It may be empty.
    pub name: String,
    /// The `file:line` that caused it.
    pub source: Option<String>,
    /// Nanoseconds since the first of the processes began to record.
    pub start_ns: u64,
    /// How long it lasted, or 0 for a point.
    pub duration_ns: u64,
    /// Whether it is a point or a span.
    pub extent: Extent,
    /// Its detail and metadata, as text.
    pub arguments: BTreeMap<String, String>,
}

/// Whether an activity lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// It happened at one moment.
    Point,
    /// It began and ended.
    Span,
    /// It had not ended when the log did, and is shown as lasting until then.
    Unfinished,
}

impl Activity {
    /// Its kind and name together, for a slice on a time line.
    pub fn title(&self) -> String {
        if self.name.is_empty() { self.kind.to_owned() } else { format!("{}: {}", self.kind, self.name) }
    }
}

/// An activity as it comes out of a log, before any text is made for it.
pub(super) struct Paired {
    /// The point or the begin, with whatever the end added.
    pub(super) record: Record<'static>,
    pub(super) duration_ns: u64,
    pub(super) extent: Extent,
}

impl Paired {
    pub(super) fn point(record: Record<'static>) -> Self {
        Self { record, duration_ns: 0, extent: Extent::Point }
    }

    pub(super) fn span(mut begin: Record<'static>, end: Record<'static>) -> Self {
        begin.detail = end.detail.or(begin.detail);
        Self { duration_ns: end.time_ns.saturating_sub(begin.time_ns), record: begin, extent: Extent::Span }
    }

    pub(super) fn unfinished(begin: Record<'static>, last_ns: u64) -> Self {
        Self { duration_ns: last_ns.saturating_sub(begin.time_ns), record: begin, extent: Extent::Unfinished }
    }

    pub(super) fn source(&self) -> Option<String> {
        self.record.location.as_ref().map(ToString::to_string)
    }

    /// The memory that it allocates, releases or wraps.
    pub(super) fn bytes(&self) -> u64 {
        match self.record.detail.as_deref() {
            Some(Detail::Memory(memory)) => memory.size,
            Some(Detail::Buffer(buffer)) if self.record.kind == Kind::BufferConstruct => buffer
                .range
                .iter()
                .fold(buffer.element_size.into(), |size: u64, &side| size.saturating_mul(side)),
            _ => 0,
        }
    }

    pub(super) fn into_activity(self, offset_ns: u64) -> Activity {
        Activity {
            source: self.source(),
            arguments: self.arguments(),
            thread: self.record.thread,
            stream: self.record.stream.into_owned(),
            kind: self.record.kind.label(),
            name: self.record.name.into_owned(),
            start_ns: self.record.time_ns.saturating_add(offset_ns),
            duration_ns: self.duration_ns,
            extent: self.extent,
        }
    }

    fn arguments(&self) -> BTreeMap<String, String> {
        let fields = match serde_json::to_value(&self.record.detail) {
            Ok(Value::Object(fields)) => fields,
            _ => serde_json::Map::new(),
        };
        let detail = fields.into_iter().filter(|(key, value)| key != "type" && !value.is_null());
        let detail =
            detail.map(|(key, value)| (key, value.as_str().map_or_else(|| value.to_string(), Into::into)));
        self.record
            .metadata
            .iter()
            .map(|(key, value)| (key.to_owned(), value.to_string()))
            .chain(detail)
            .collect()
    }
}
