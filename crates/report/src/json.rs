//! JSON documents, each with a `schema` number.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

/// The version of every JSON document. It rises when a field is removed or changes its meaning, not when
/// one is added.
pub const SCHEMA: u32 = 1;

/// Writes `body`, which must serialise as an object, with `schema` as its first field.
pub fn write(out: &mut (impl Write + ?Sized), body: &impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }

    serde_json::to_writer_pretty(&mut *out, &Document { schema: SCHEMA, body })?;
    writeln!(out)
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
