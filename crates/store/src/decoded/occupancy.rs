//! Turns `occupancy.json` back into records.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;
use wavetap_core::number::parse_hex;
use wavetap_core::{Bits, Cycle, Pc, WavePlace};
use wavetap_decode::Occupancy;

use super::files::{self, Row};

pub(super) fn records(file: &files::Occupancy, symbols: &HashMap<String, Pc>) -> Vec<(u32, Vec<Occupancy>)> {
    let entry = |name: &str| symbols.get(name).copied().or_else(|| numbered_entry(name));
    let entries = file.dispatches.iter().filter_map(|(&id, name)| Some((id, entry(name)?))).collect();
    let engines = file.rest.iter().filter_map(|(key, rows)| Some((key.parse().ok()?, rows.as_array()?)));
    engines.map(|(engine, rows)| (engine, engine_records(rows, &entries))).collect()
}

/// `<code object id> / 0x<address>`
fn numbered_entry(name: &str) -> Option<Pc> {
    let (id, address) = name.split_once(" / 0x")?;
    Some(Pc::new(id.parse().ok()?, parse_hex(address)?)).filter(|&pc| pc != Pc::default())
}

fn engine_records(rows: &[Value], entries: &BTreeMap<i64, Pc>) -> Vec<Occupancy> {
    let mut taken = HashSet::new();
    let rows = rows.iter().filter_map(|row| row.as_u64().map(unpack).or_else(|| Row::deserialize(row).ok()));
    rows.map(|Row([time, cu, simd, slot, start, kernel])| {
        let mut record = Occupancy::default();
        record.time = Cycle(time);
        record.place = WavePlace { cu: cu as u8, simd: simd as u8, slot: slot as u8 };
        record.start = start != 0;
        record.entry = entries.get(&kernel).copied();
        if record.start {
            taken.insert(record.place);
        } else {
            record.unpaired = !taken.remove(&record.place);
        }
        record
    })
    .collect()
}

/// The early form packs a row into one number, with the time in units of 8 cycles.
fn unpack(packed: u64) -> Row<6> {
    let field = |low: u8, width: u8| Bits::at(low, width).of(packed) as i64;
    Row([field(23, 41) * 8, field(19, 4), field(12, 2), field(14, 4), field(18, 1), field(0, 12)])
}
