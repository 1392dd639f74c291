//! Events on disk: a sink whose records survive the death of the process, and their reader.
//!
//! A log is JSON lines: a [`Header`], then one [`Entry`] per line. Blanks may follow the last.

mod fork;
mod mapped;
mod reader;
mod sink;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use reader::{ReadError, Reader};
pub use sink::FileSink;

use crate::{Detail, EventId, Kind, Location, Metadata, StreamInfo};

/// The version of the format. Fields, kinds and details are added without raising it.
pub const SCHEMA: u32 = 1;

/// The first line of a log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The version of the format.
    pub schema: u32,
    /// The process that wrote it.
    pub pid: u32,
    /// The wall-clock time that records count from, in nanoseconds since 1970.
    pub started_unix_ns: u64,
}

/// One line of a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Entry<'a> {
    /// A stream opened.
    StreamStarted(StreamInfo),
    /// A stream ended. None does in a program that was killed.
    StreamFinished(StreamInfo),
    /// An event.
    Event(Record<'a>),
    /// The file could not grow, so all later events are lost.
    OutOfSpace,
}

/// An [`Event`](crate::Event), with the time and thread that it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record<'a> {
    /// Nanoseconds since the log was started, on a monotonic clock.
    pub time_ns: u64,
    /// The thread, numbered from 1 in order of first event.
    pub thread: u32,
    /// The name of its stream.
    pub stream: Cow<'a, str>,
    /// What it reports.
    pub kind: Kind,
    /// Its identity.
    pub id: EventId,
    /// Which occurrence it is.
    pub instance: u64,
    /// The event that it hangs under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<EventId>,
    /// A function, kernel or operation.
    pub name: Cow<'a, str>,
    /// The source line that caused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location<Cow<'a, str>>>,
    /// The object that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Cow<'a, Detail>>,
    /// Whatever else the producer knew.
    #[serde(default, skip_serializing_if = "Metadata::is_empty")]
    pub metadata: Cow<'a, Metadata>,
}
