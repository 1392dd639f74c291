//! Text files as they arrive after a trip through Windows: with a byte-order mark, or as UTF-16.

use serde::de::DeserializeOwned;

use crate::{Error, Extent};

/// Text is read whole. This has room for a wave of 40 million instructions.
const MOST_BYTES: u64 = 1 << 30;

pub(crate) fn read(file: &Extent) -> Result<String, Error> {
    read_bytes(file, MOST_BYTES).map(decode)
}

pub(crate) fn read_json<T: DeserializeOwned>(file: &Extent) -> Result<T, Error> {
    serde_json::from_str(&read(file)?).map_err(|error| Error::malformed(file.path(), error))
}

/// The text in the first `count` bytes.
pub(crate) fn read_start(file: &Extent, count: u64) -> Result<String, Error> {
    file.start(count).map(decode).map_err(Error::unreadable(file.path()))
}

/// A file of more than `limit` bytes is refused, and unread if its size shows it.
pub(crate) fn read_bytes(file: &Extent, limit: u64) -> Result<Vec<u8>, Error> {
    let too_large = |found: &dyn std::fmt::Display| {
        Error::malformed(file.path(), format_args!("expected at most {limit} bytes, found {found}"))
    };
    if file.size() > limit {
        return Err(too_large(&file.size()));
    }
    let bytes = file.start(limit + 1).map_err(Error::unreadable(file.path()))?;
    if bytes.len() as u64 > limit { Err(too_large(&"more")) } else { Ok(bytes) }
}

fn decode(bytes: Vec<u8>) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes.as_slice() {
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into()),
    }
}
