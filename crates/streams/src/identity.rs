//! What makes two events occurrences of the same thing.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{array, fmt, panic};

use serde::{Deserialize, Serialize};

use crate::Handle;
use crate::chain::Chain;

/// A place in source code. `F` is the file's name, borrowed or owned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location<F> {
    /// The file, as the compiler was given it.
    pub file: F,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, or 0 if the compiler gave none.
    pub column: u32,
}

impl<F: AsRef<str>> Location<F> {
    /// The same place, borrowing its file name.
    pub fn borrowed(&self) -> Location<&str> {
        Location { file: self.file.as_ref(), line: self.line, column: self.column }
    }
}

impl<'a> From<&'a panic::Location<'a>> for Location<&'a str> {
    #[inline]
    fn from(location: &'a panic::Location<'a>) -> Self {
        Self { file: location.file(), line: location.line(), column: location.column() }
    }
}

impl<F: fmt::Display> fmt::Display for Location<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

thread_local! {
    static OUTERMOST: Cell<Option<&'static panic::Location<'static>>> = const { Cell::new(None) };
}

/// Blames the events of this thread on the code that called into a library.
///
/// A library's public functions are marked `#[track_caller]` and start with `Caller::enter()`. However
/// deep they call each other, events carry the line of the outermost call.
#[derive(Debug)]
#[must_use = "the caller is forgotten when this is dropped"]
pub struct Caller {
    is_outermost: bool,
    same_thread: PhantomData<*const ()>,
}

impl Caller {
    /// Remembers the calling line until the guard is dropped, unless an outer one is remembered already.
    #[inline]
    #[track_caller]
    pub fn enter() -> Self {
        let is_outermost = OUTERMOST.get().is_none();
        if is_outermost {
            OUTERMOST.set(Some(panic::Location::caller()));
        }
        Self { is_outermost, same_thread: PhantomData }
    }

    #[inline]
    pub(crate) fn outermost() -> Option<Location<&'static str>> {
        OUTERMOST.get().map(Location::from)
    }
}

impl Drop for Caller {
    #[inline]
    fn drop(&mut self) {
        if self.is_outermost {
            OUTERMOST.set(None);
        }
    }
}

/// An event's identity: a hash of its code location, else of its name and address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EventId(Handle);

impl EventId {
    /// An identity that another tracing system has assigned.
    pub const fn foreign(id: u64) -> Self {
        Self(Handle(id))
    }

    #[inline]
    pub(crate) fn of_location(location: Location<&str>) -> Self {
        Self::of(location.file, u64::from(location.line) << 32 | u64::from(location.column))
    }

    /// Multiplies and folds a word at a time. Unlike std's hash, it is the same in every run.
    #[inline]
    pub(crate) fn of(text: &str, number: u64) -> Self {
        let mix = |state: u64, word: u64| {
            let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        };
        let (words, rest) = text.as_bytes().as_chunks();
        let rest = rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte));
        let text = words.iter().fold(mix(0, rest), |state, &word| mix(state, u64::from_le_bytes(word)));
        Self(Handle(mix(text, number)))
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// How often each identity has occurred.
pub(crate) struct Instances([Chain<(EventId, AtomicU64)>; Self::BUCKETS]);

impl Instances {
    const BUCKETS: usize = 512;

    pub(crate) fn new() -> Self {
        Self(array::from_fn(|_| Chain::new()))
    }

    #[inline]
    pub(crate) fn next(&self, id: EventId) -> u64 {
        let bucket = &self.0[id.0.0 as usize % Self::BUCKETS];
        let (_, count) = bucket.find_or_push(|entry| entry.0 == id, || (id, AtomicU64::new(0)));
        count.fetch_add(1, Ordering::Relaxed) + 1
    }
}
