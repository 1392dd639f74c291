//! A result on its way to Python.

use std::io;

use pyo3::PyResult;
use serde::Serialize;
use wavetap::report::Style;

/// Its JSON, and its text as the command prints it.
pub type Document = (String, String);

pub fn json(body: &impl Serialize) -> PyResult<String> {
    Ok(serde_json::to_string(body).map_err(io::Error::from)?)
}

pub fn document(
    body: &impl Serialize,
    write: impl FnOnce(&mut Vec<u8>, Style) -> io::Result<()>,
) -> PyResult<Document> {
    let mut text = Vec::new();
    write(&mut text, Style::PLAIN)?;
    Ok((json(body)?, String::from_utf8_lossy(&text).trim_end().to_owned()))
}
