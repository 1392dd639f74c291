//! Reading an event's metadata, which XPTI hands out as a C++ `unordered_map`.

use std::{iter, slice};

use wavetap_streams::{Metadata, Value};

use crate::abi::{self, Event, Object};
use crate::dispatcher::Dispatcher;

/// The layout below is private to libstdc++, so the walk is bounded and checked against the map's count.
const MAX_ENTRIES: usize = 256;

#[repr(C)]
struct Map {
    _buckets: usize,
    _bucket_count: usize,
    first: *const Node,
    count: usize,
}

#[repr(C)]
struct Node {
    next: *const Node,
    key: i32,
    value: i32,
}

/// # Safety
///
/// `event` is the non-null argument of a running callback.
pub(crate) unsafe fn read(dispatcher: &Dispatcher, event: *const Event) -> Metadata {
    let mut metadata = Metadata::new();
    // SAFETY: the map belongs to the event, and its ids to the dispatcher's tables, which only grow.
    unsafe {
        let map = (dispatcher.query_metadata)(event).cast::<Map>().as_ref();
        let Some(map) = map.filter(|map| map.count <= MAX_ENTRIES) else { return metadata };
        for node in iter::successors(map.first.as_ref(), |node| node.next.as_ref()).take(map.count) {
            let key = abi::text((dispatcher.lookup_string)(node.key));
            let Object { size, data, kind } = (dispatcher.lookup_object)(node.value);
            let bytes = if data.is_null() { &[] } else { slice::from_raw_parts(data, size) };
            if let Some((key, value)) = key.zip(value(kind, bytes)) {
                metadata.insert(key.into_owned(), value);
            }
        }
    }
    metadata
}

/// None for raw bytes, whose meaning depends on the key.
fn value(kind: u8, bytes: &[u8]) -> Option<Value> {
    let unsigned = || bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    Some(match (kind, bytes.len()) {
        (1, _) => String::from_utf8_lossy(bytes).trim_end_matches('\0').into(),
        (2, length @ 1..=8) => {
            let unused_bits = 64 - 8 * length;
            ((unsigned() << unused_bits).cast_signed() >> unused_bits).into()
        }
        (3, 1..=8) => unsigned().into(),
        (4, 4) => f64::from(f32::from_bits(unsigned() as u32)).into(),
        (4, 8) => f64::from_bits(unsigned()).into(),
        (5, 1) => (unsigned() != 0).into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_sign_and_odd_sizes_are_dropped() {
        assert_eq!(value(2, &(-5_i16).to_le_bytes()), Some(Value::Signed(-5)));
        assert_eq!(value(3, &u32::MAX.to_le_bytes()), Some(Value::Unsigned(u32::MAX.into())));
        assert_eq!(value(4, &1.5_f32.to_le_bytes()), Some(Value::Float(1.5)));
        assert_eq!(value(1, b"cpu"), Some("cpu".into()));
        assert_eq!([value(0, &[1; 8]), value(2, &[]), value(3, &[1; 9])], [None, None, None]);
    }
}
