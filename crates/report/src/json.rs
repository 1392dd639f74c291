//! JSON documents, each with a `schema` number.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

/// The version of every JSON document. It rises when a field is removed or changes its meaning, not when
/// one is added.
pub const SCHEMA: u32 = 1;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Document<T> {
    schema: u32,
    #[serde(flatten)]
    body: T,
}

/// Writes `body`, which must serialise as an object, with `schema` as its first field.
pub fn write(out: &mut (impl Write + ?Sized), body: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Document { schema: SCHEMA, body })?;
    writeln!(out)
}

/// The same on one line, for a reader who pays for each byte.
pub fn write_compact(out: &mut (impl Write + ?Sized), body: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &Document { schema: SCHEMA, body })?;
    writeln!(out)
}

/// The body of a document that has one result for each dispatch.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Dispatches<D> {
    dispatches: D,
}

impl<D> Dispatches<D> {
    /// `dispatches` must serialise as an array.
    pub fn new(dispatches: D) -> Self {
        Self { dispatches }
    }
}

/// An array whose items are made while it is written, and so are never all in memory. It can be written once.
#[derive(Debug)]
pub struct Streamed<I>(RefCell<I>);

impl<I> Streamed<I> {
    /// The array of these items.
    pub fn new(items: I) -> Self {
        Self(RefCell::new(items))
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}
