//! JSON documents, each with a `schema` number.

use std::io::{self, Write};

use serde::Serialize;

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
