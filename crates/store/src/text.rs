//! Text files as they arrive after a trip through Windows: with a byte-order mark, or as UTF-16.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::{Error, Extent};

/// Text is read whole. This has room for a wave of 40 million instructions.
const MOST_BYTES: u64 = 1 << 30;

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let file = Extent::file(path);
    if file.size() > MOST_BYTES {
        return Err(Error::malformed(
            path,
            format_args!("expected at most {MOST_BYTES} bytes, found {}", file.size()),
        ));
    }
    file.read().map(decode).map_err(Error::unreadable(path))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    serde_json::from_str(&read(path)?).map_err(|error| Error::malformed(path, error))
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
