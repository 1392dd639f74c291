//! Per-instruction costs as a table, JSON and CSV.

mod csv;
mod json;
mod listing;
mod table;

use wavetap_analyze::stats::{Grouping, Row, Stats};
use wavetap_store::Program;

pub use self::csv::{write_csv, write_csv_streamed, write_rocprof_csv};
pub use self::json::Document;
pub(crate) use self::listing::{ListingRow, listing};
pub use self::table::{MOST_DETAILED_DISPATCHES, write_table};

/// The totals of a dispatch, with the code that they refer to.
#[derive(Clone, Copy, Debug)]
pub struct Profile<'a> {
    /// The totals.
    pub stats: &'a Stats,
    /// The code.
    pub program: &'a Program,
}

/// Which rows to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// What a row stands for.
    pub by: Grouping,
    /// The most rows in one ranking.
    pub top: usize,
}

impl Selection {
    /// The `top` costliest rows of each ranking.
    pub fn new(by: Grouping, top: usize) -> Self {
        Self { by, top }
    }
}

impl Profile<'_> {
    fn top_rows(&self, selection: Selection) -> Vec<Row> {
        let mut rows = self.stats.rows(selection.by, self.program);
        rows.truncate(selection.top);
        rows
    }
}
