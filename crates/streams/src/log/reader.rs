//! Reading a log back.

use std::io::{self, BufRead, Read};

use serde::de::DeserializeOwned;

use super::{Entry, Header, SCHEMA};

/// Far above the longest kernel name.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Why a log, or one line of it, cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The input failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// There is no header.
    #[error("expected an event log, found an empty file")]
    Empty,
    /// A later wavetap wrote it.
    #[error("expected an event log of schema {SCHEMA}, found schema {0}")]
    Schema(u32),
    /// A line is damaged, or was cut off.
    #[error("line {line}: {problem}")]
    Malformed {
        /// The line, from 1.
        line: u64,
        /// What was expected and found.
        problem: String,
    },
}

/// Iterates over a log's entries. A damaged line gives an error, and reading goes on with the next.
#[derive(Debug)]
pub struct Reader<R> {
    header: Header,
    lines: Lines<R>,
}

impl<R: BufRead> Reader<R> {
    /// Reads the header.
    pub fn new(input: R) -> Result<Self, ReadError> {
        let mut lines = Lines { input: Some(input), number: 0, text: Vec::new() };
        let header: Header = lines.parse_next().unwrap_or(Err(ReadError::Empty))?;
        if header.schema != SCHEMA {
            return Err(ReadError::Schema(header.schema));
        }
        Ok(Self { header, lines })
    }

    /// Who wrote the log, and when.
    pub fn header(&self) -> &Header {
        &self.header
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Entry<'static>, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.lines.parse_next()
    }
}

#[derive(Debug)]
struct Lines<R> {
    /// None after a failure that there is no reading past.
    input: Option<R>,
    number: u64,
    text: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    fn parse_next<T: DeserializeOwned>(&mut self) -> Option<Result<T, ReadError>> {
        loop {
            let mut input = self.input.take()?;
            self.text.clear();
            self.number += 1;
            match input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.text) {
                Ok(0) => return None,
                Ok(length) if length as u64 == MAX_LINE_BYTES => {
                    return Some(Err(self.malformed(format!("longer than {MAX_LINE_BYTES} bytes"))));
                }
                Ok(_) => self.input = Some(input),
                Err(error) => return Some(Err(error.into())),
            }
            let text = self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text).trim_ascii();
            if !text.is_empty() {
                return Some(serde_json::from_slice(text).map_err(|error| self.malformed(describe(&error))));
            }
        }
    }

    fn malformed(&self, problem: String) -> ReadError {
        ReadError::Malformed { line: self.number, problem }
    }
}

/// The parser saw one line alone, so only its column means anything.
fn describe(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column ", " at column ")
}
