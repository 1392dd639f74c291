//! The HTML file: a fixed template and script, with the data beside them as base64.
//!
//! Nothing from a capture is ever written as text, so nothing in one can end an element.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;

use super::script;

const TEMPLATE: &str = include_str!("../../web/src/page.html");
const STYLE: &str = concat!(
    include_str!("../../web/src/frame.css"),
    include_str!("../../web/src/lists.css"),
    include_str!("../../web/src/panes.css")
);

/// Compressed data, which the page unpacks when it needs it.
#[derive(Debug)]
pub(super) struct Blob(Vec<u8>);

impl Blob {
    pub fn of_bytes<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let written = parts.into_iter().try_for_each(|part| encoder.write_all(part));
        Self(written.and_then(|()| encoder.finish()).expect("a vector takes every write"))
    }

    pub fn of_json(value: &impl Serialize) -> Self {
        Self::of_bytes([serde_json::to_vec(value).expect("the model holds no maps").as_slice()])
    }
}

/// The blobs of a page, which are known by their positions.
#[derive(Debug, Default)]
pub(super) struct Blobs(Vec<Blob>);

impl Blobs {
    pub fn add(&mut self, blob: Blob) -> usize {
        self.0.push(blob);
        self.0.len() - 1
    }
}

pub(super) fn write(out: &mut impl Write, index: &Blob, blobs: &Blobs) -> io::Result<()> {
    for line in TEMPLATE.lines() {
        match line.trim() {
            "<!-- style -->" => writeln!(out, "<style>\n{STYLE}</style>")?,
            "<!-- data and script -->" => {
                write_blob(out, "index", index)?;
                for (number, blob) in blobs.0.iter().enumerate() {
                    write_blob(out, &number.to_string(), blob)?;
                }
                writeln!(out, "<script type=\"module\">\n{}</script>", script::joined())?;
            }
            _ => writeln!(out, "{line}")?,
        }
    }
    Ok(())
}

fn write_blob(out: &mut impl Write, name: &str, Blob(bytes): &Blob) -> io::Result<()> {
    let text = BASE64_STANDARD.encode(bytes);
    writeln!(out, "<script type=\"application/gzip\" id=\"blob-{name}\">{text}</script>")
}
