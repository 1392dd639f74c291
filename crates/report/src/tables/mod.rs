//! A dispatch as tables, in batches of columns. The Parquet export and Python's Arrow streams are made of these.
//!
//! ```no_run
//! use wavetap_analyze::explain::explain;
//! use wavetap_report::tables::{self, Name};
//!
//! for dispatch in wavetap_store::open("runs")?.dispatches {
//!     tables::stream(&dispatch, &explain(&dispatch), &[Name::Waves], |name, batch| {
//!         println!("{} rows of {name}", batch.rows);
//!         Ok(())
//!     })?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod code;
mod conclusions;
mod executions;
mod outlet;
mod records;

use std::str::FromStr;
use std::{fmt, io};

use serde::Serialize;
use wavetap_analyze::explain::Explanation;
use wavetap_store::Dispatch;

use self::batch::Row;
pub use self::batch::{Batch, Column, Kind, Values};
use self::outlet::{Key, Outlet};

/// The tables. Each prints as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Name {
    /// A row for each record of a traced wave, with its analysis.
    Instructions,
    /// A row for each traced wave.
    Waves,
    /// A row for each instruction of a function that ran.
    Code,
    /// One row.
    Dispatches,
    /// A row for each loop that ran.
    Loops,
    /// A row for each finding.
    Findings,
    /// A row for each start or end of a wave, traced or not.
    Occupancy,
    /// A row for each sample of each hardware counter.
    Counters,
}

impl Name {
    /// Every table, in the order of declaration.
    pub const ALL: &[Self] = &[
        Self::Instructions,
        Self::Waves,
        Self::Code,
        Self::Dispatches,
        Self::Loops,
        Self::Findings,
        Self::Occupancy,
        Self::Counters,
    ];

    /// Its columns. The first four say which dispatch a row belongs to.
    pub fn columns(self) -> Vec<Column> {
        [Key::COLUMNS, self.definition().1].concat()
    }

    fn definition(self) -> (&'static str, &'static [Column]) {
        match self {
            Self::Instructions => ("instructions", executions::InstructionRow::COLUMNS),
            Self::Waves => ("waves", executions::WaveRow::COLUMNS),
            Self::Code => ("code", code::CodeRow::COLUMNS),
            Self::Dispatches => ("dispatches", records::DispatchRow::COLUMNS),
            Self::Loops => ("loops", conclusions::LoopRow::COLUMNS),
            Self::Findings => ("findings", conclusions::FindingRow::COLUMNS),
            Self::Occupancy => ("occupancy", records::OccupancyRow::COLUMNS),
            Self::Counters => ("counters", records::CounterRow::COLUMNS),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.definition().0)
    }
}

/// A name that no table has.
#[derive(Debug, thiserror::Error)]
#[error("there is no table {0:?}; the tables are {all}", all = all_names())]
pub struct UnknownTable(String);

fn all_names() -> String {
    Vec::from_iter(Name::ALL.iter().map(Name::to_string)).join(", ")
}

impl FromStr for Name {
    type Err = UnknownTable;

    fn from_str(text: &str) -> Result<Self, UnknownTable> {
        let found = Self::ALL.iter().find(|name| name.definition().0 == text);
        found.copied().ok_or_else(|| UnknownTable(text.to_owned()))
    }
}

/// Gives the `wanted` tables of a dispatch to `deliver`, in flat memory. Its first error is the result, and
/// it is not called again.
///
/// The trace is decoded once for instructions and waves, and once for dispatches, occupancy and counters.
/// The other tables come from `explanation`, which must be that of `dispatch`.
pub fn stream(
    dispatch: &Dispatch,
    explanation: &Explanation,
    wanted: &[Name],
    mut deliver: impl FnMut(Name, Batch) -> io::Result<()>,
) -> io::Result<()> {
    let mut outlet = Outlet::new(dispatch.origin(), wanted, &mut deliver);
    executions::add(&mut outlet, dispatch, explanation);
    records::add(&mut outlet, dispatch);
    code::add(&mut outlet, dispatch.program(), explanation);
    conclusions::add(&mut outlet, explanation);
    outlet.finish()
}

/// What the JSON calls a variant, such as `wait_load`.
fn json_name(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}
