//! `code.json`: the instructions of a decoded directory, with their totals.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use wavetap_core::{Generation, Pc};

use super::{RecordedTotals, code_file, files, rocprofv2};
use crate::program::{TextListing, TextRow};
use crate::tree::Folder;
use crate::{Error, Extent, text};

pub(super) const CODE_FILE: &str = "code.json";
/// A listing's first row starts within this.
const OPENING_BYTES: u64 = 4096;

/// Instructions that a family has and the ones before it lack, the newest family first.
const SIGNS: [(Generation, &[&str]); 4] = [
    (Generation::Gfx1250, &["s_wait_xcnt", "s_set_vgpr_msb", "s_wait_asynccnt", "s_wait_tensorcnt"]),
    (Generation::Gfx12, &["s_wait_kmcnt", "s_wait_loadcnt", "s_wait_dscnt", "s_wait_alu", "s_barrier_"]),
    (Generation::Gfx11, &["s_delay_alu", "s_load_b", "global_load_b", "global_store_b3", "v_dual_"]),
    (Generation::Gfx10, &["s_clause", "s_waitcnt_vscnt", "s_code_end", "v_add_nc_", "s_and_saveexec_b32"]),
];

/// The rows of a listing as a file has them.
#[derive(Debug, Default)]
pub(super) struct Rows {
    /// Each with the number by which waves refer to it.
    pub rows: Vec<(i64, TextRow)>,
    /// Of the instructions that ran, by PC.
    pub totals: Vec<RecordedTotals>,
    pub is_rocprofv2: bool,
}

impl Rows {
    pub fn of_directory(folder: &Folder, index: Option<&files::Index>) -> Result<Self, Error> {
        let file = code_file(folder)?;
        let code: files::Code = text::read_json(&file)?;
        if index.is_none() && code.is_of_pc_sampling() {
            return Err(Error::PcSampling { path: folder.path().to_owned() });
        }
        let bad_row = |row: usize| {
            let cause = format_args!("row {row}: expected an instruction and 7 or 9 more columns");
            Error::malformed(file.path(), cause)
        };
        if index.map_or_else(|| rocprofv2::wrote(&code), |index| index.gfxip.is_none()) {
            return rocprofv2::rows(&code, folder, index).map_err(bad_row);
        }
        let rows =
            code.code.iter().enumerate().map(|(number, row)| code_row(row).ok_or_else(|| bad_row(number)));
        rows.collect()
    }
}

impl FromIterator<(i64, TextRow, RecordedTotals)> for Rows {
    fn from_iter<I: IntoIterator<Item = (i64, TextRow, RecordedTotals)>>(rows: I) -> Self {
        let mut all = Self::default();
        for (line_number, row, totals) in rows {
            all.totals.extend(Some(totals).filter(|totals| totals.hits > 0 && row.heading().is_none()));
            all.rows.push((line_number, row));
        }
        all.totals.sort_by_key(|totals| totals.pc);
        all
    }
}

fn code_row(row: &[Value]) -> Option<(i64, TextRow, RecordedTotals)> {
    let [text, _, line_number, source, id, address, hits, latency, later @ ..] = row else { return None };
    let pc = Pc::new(id.as_u64()?, address.as_u64()?);
    let [stall, idle] = [0, 1].map(|index| later.get(index).and_then(Value::as_i64).unwrap_or(0));
    Some((
        line_number.as_i64()?,
        TextRow {
            pc,
            text: text.as_str()?.to_owned(),
            source: source.as_str().unwrap_or_default().to_owned(),
        },
        RecordedTotals { pc, hits: hits.as_u64()?, latency: latency.as_i64()?, stall, idle },
    ))
}

/// Whether a `code.json` is a profiler's, as other programs use the name too. One that cannot be read
/// counts, so that it is reported.
pub(crate) fn is_listing(file: &Extent) -> bool {
    let Ok(start) = text::read_start(file, OPENING_BYTES) else { return true };
    let is_listing = start.split_whitespace().collect::<String>().contains(r#""code":[["#);
    tracing::debug!(is_listing, "looked at {file}");
    is_listing
}

/// The code of a decoded directory, without its totals.
#[derive(Debug)]
pub(super) struct Listed {
    pub text: Arc<TextListing>,
    pub pcs_by_line_number: HashMap<i64, Pc>,
    pub symbols: HashMap<String, Pc>,
    /// The oldest family that has its instructions.
    pub generation: Generation,
}

/// Keeps each listing once: all the dispatches of a kernel have the same.
#[derive(Debug, Default)]
pub(crate) struct Listings {
    by_hash: Mutex<HashMap<u64, Arc<Listed>>>,
    hasher: RandomState,
}

impl Listings {
    pub(super) fn share(&self, rows: Vec<(i64, TextRow)>) -> Arc<Listed> {
        let mut hasher = self.hasher.build_hasher();
        rows.iter().for_each(|(number, row)| (number, row.pc, &row.text, &row.source).hash(&mut hasher));
        let mut by_hash = self.by_hash.lock().unwrap_or_else(PoisonError::into_inner);
        by_hash.entry(hasher.finish()).or_insert_with(|| Arc::new(Listed::new(rows))).clone()
    }
}

impl Listed {
    fn new(rows: Vec<(i64, TextRow)>) -> Self {
        let instructions = rows.iter().filter(|(_, row)| row.heading().is_none());
        let has =
            |signs: &[&str]| rows.iter().any(|(_, row)| signs.iter().any(|it| row.text.starts_with(it)));
        Self {
            pcs_by_line_number: instructions.map(|(number, row)| (*number, row.pc)).collect(),
            symbols: rows.iter().filter_map(|(_, row)| Some((row.heading()?.to_owned(), row.pc))).collect(),
            generation: SIGNS.iter().find(|(_, signs)| has(signs)).map_or(Generation::Gfx9, |&(it, _)| it),
            text: Arc::new(TextListing::new(rows.into_iter().map(|(_, row)| row))),
        }
    }
}
