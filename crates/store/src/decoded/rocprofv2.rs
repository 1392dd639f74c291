//! rocprofv2's `*_ui` folders. Their `code.json` lists only what ran, and has no addresses, so each row counts
//! as four bytes here. Waves refer to a row by its index.

use std::collections::HashMap;

use serde_json::Value;
use wavetap_core::Pc;
use wavetap_decode::Category;

use super::RecordedTotals;
use super::files::{self, Row};
use super::index::named_file;
use super::listing::Rows;
use crate::program::TextRow;
use crate::text;
use crate::tree::Folder;

/// In the second column, where an instruction has its category.
const COMMENT: u64 = 100;
const FIRST_ROW: &str = "; Begin ATT ASM";
const ROW_BYTES: u64 = 4;

pub(super) fn wrote(code: &files::Code) -> bool {
    code.code.first().is_some_and(|row| row.get(1).and_then(Value::as_u64) == Some(COMMENT))
        && code.code.iter().all(|row| row.get(4) == row.get(5))
}

/// The error is the index of a row that makes no sense.
pub(super) fn rows(code: &files::Code, folder: &Folder, index: Option<&files::Index>) -> Result<Rows, usize> {
    let (mut rows, mut address) = (Vec::new(), ROW_BYTES);
    for (number, row) in code.code.iter().enumerate() {
        let [Value::String(text), kind, _, source, _, _, hits, latency, ..] = row.as_slice() else {
            return Err(number);
        };
        let (pc, mut text) = (Pc::new(0, address), text.trim().to_owned());
        if kind.as_u64() != Some(COMMENT) {
            address += ROW_BYTES;
        } else if let Some(symbol) = function_name(&text) {
            text = format!("; {symbol}");
        } else {
            continue;
        }
        let (hits, latency) = hits.as_u64().zip(latency.as_i64()).ok_or(number)?;
        let source = source.as_str().unwrap_or_default().to_owned();
        let totals = RecordedTotals { pc, hits, latency, ..RecordedTotals::default() };
        rows.push((number as i64, TextRow { pc, text, source }, totals));
    }
    let mut rows = Rows { is_rocprofv2: true, ..rows.into_iter().collect() };
    aim_branches(&mut rows.rows, &index.map(|index| jumps(folder, index)).unwrap_or_default());
    Ok(rows)
}

/// `; NAME` or `NAME:`, but no label within a function and no other comment.
fn function_name(comment: &str) -> Option<&str> {
    let name = comment.strip_prefix(';').or(comment.strip_suffix(':'))?.trim();
    let is_label = [".L", "label_", "BB", "%"].iter().any(|start| name.starts_with(start));
    Some(name).filter(|name| comment != FIRST_ROW && !is_label && !name.is_empty())
}

/// For each row that jumped, the row that ran next, as the longest wave of the first engines shows.
fn jumps(folder: &Folder, index: &files::Index) -> HashMap<i64, i64> {
    const MOST_WAVES: usize = 8;
    let lifetime =
        |entry: &&Vec<Value>| Some(entry.get(2)?.as_i64()?.saturating_sub(entry.get(1)?.as_i64()?));
    let longest = index.waves().filter_map(|(_, waves)| waves.into_iter().max_by_key(lifetime));
    let mut jumps = HashMap::new();
    for file in longest.take(MOST_WAVES).filter_map(|entry| named_file(folder, entry)) {
        // The replay reports a file that cannot be read.
        let Ok(files::WaveFile { wave }) = text::read_json(&file) else { continue };
        for pair in wave.instructions.windows(2) {
            let [Row([_, category, .., from]), Row([.., to])] = [pair[0], pair[1]];
            if category == Category::Jump as i64 {
                jumps.entry(from).or_insert(to);
            }
        }
    }
    jumps
}

/// A branch's operand counts real words. It is made to count rows, or goes if no wave shows where it leads.
fn aim_branches(rows: &mut [(i64, TextRow)], jumps: &HashMap<i64, i64>) {
    let addresses: HashMap<i64, u64> = rows.iter().map(|(number, row)| (*number, row.pc.address)).collect();
    for (number, row) in rows {
        if wavetap_isa::branch_target_of_text(&row.text, row.pc.address).is_some() {
            let target = jumps.get(number).and_then(|to| addresses.get(to));
            let distance =
                target.map(|&target| (target as i64 - row.pc.address as i64) / ROW_BYTES as i64 - 1);
            let mnemonic = row.text.split_whitespace().next().unwrap_or_default();
            row.text = match distance.and_then(|distance| i16::try_from(distance).ok()) {
                Some(distance) => format!("{mnemonic} {}", distance as u16),
                None => mnemonic.to_owned(),
            };
        }
    }
}
