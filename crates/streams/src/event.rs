//! An event as subscribers see it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Detail, EventId, Kind, Location, StreamInfo};

/// One event, borrowed for the length of a callback.
///
/// A begin and its end have the same stream, id and instance. An event has no time stamp: it is delivered
/// as it happens, and a subscriber that wants the time reads its own clock.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Event<'a> {
    /// Where it was published.
    pub stream: &'a StreamInfo,
    /// What it reports.
    pub kind: Kind,
    /// The same for every event from one place in the code.
    pub id: EventId,
    /// Which occurrence it is, counting from 1, or a number that the producer gave.
    pub instance: u64,
    /// The event that it hangs under, such as a node's graph.
    pub parent: Option<EventId>,
    /// A function, kernel or operation.
    pub name: &'a str,
    /// The source line that caused it.
    pub location: Option<Location<&'a str>>,
    /// The object that it is about.
    pub detail: Option<&'a Detail>,
    /// Whatever else the producer knows.
    pub metadata: &'a Metadata,
}

/// An address or an opaque handle, written as `0x…`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub u64);

impl fmt::Display for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}

impl Serialize for Handle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Handle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let value = wavetap_core::number::parse_prefixed_hex(&text);
        value.map(Self).ok_or_else(|| D::Error::custom("expected a number such as \"0x7f00\""))
    }
}

/// A value in an event's metadata.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// A count, size or id.
    Unsigned(u64),
    /// A number that may be negative.
    Signed(i64),
    /// A measurement.
    Float(f64),
    /// Anything else.
    Text(String),
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(bool => Flag, u32 => Unsigned, u64 => Unsigned, i32 => Signed, i64 => Signed);
value_from!(&str => Text, String => Text);

impl From<f64> for Value {
    /// JSON has no infinity or NaN, so those become text.
    fn from(value: f64) -> Self {
        if value.is_finite() { Self::Float(value) } else { Self::Text(value.to_string()) }
    }
}

impl From<Handle> for Value {
    fn from(handle: Handle) -> Self {
        Self::Text(handle.to_string())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(value) => value.fmt(formatter),
            Self::Unsigned(value) => value.fmt(formatter),
            Self::Signed(value) => value.fmt(formatter),
            Self::Float(value) => value.fmt(formatter),
            Self::Text(value) => value.fmt(formatter),
        }
    }
}

/// Named values that go with an event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata(Vec<(Cow<'static, str>, Value)>);

impl Metadata {
    /// No values.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds a value, or replaces the one of that name.
    pub fn insert(&mut self, key: impl Into<Cow<'static, str>>, value: impl Into<Value>) {
        let (key, value) = (key.into(), value.into());
        match self.0.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = value,
            None => self.0.push((key, value)),
        }
    }

    /// The value of that name.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Each name and its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_ref(), value))
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Metadata {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = BTreeMap::<Cow<'static, str>, Value>::deserialize(deserializer)?;
        Ok(Self(entries.into_iter().collect()))
    }
}
