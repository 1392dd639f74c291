//! Turns the results of `wavetap-analyze` into terminal tables, JSON, CSV, an HTML page and the formats
//! of other tools.
//!
//! Writers take any [`std::io::Write`] and never look at the terminal themselves: the caller passes a
//! [`Style`]. Text that came from a file is escaped for the format that it goes into.
//!
//! ```
//! use wavetap_report::{Column, Style, Table, number};
//!
//! let mut table = Table::new([Column::right("cycles"), Column::left("instruction").shrinking()]);
//! table.row([number::grouped(12_800), "s_waitcnt vmcnt(0)".to_owned()]);
//!
//! let mut text = Vec::new();
//! table.write(&mut text, Style::PLAIN)?;
//! assert_eq!(text, b"cycles  instruction\n12,800  s_waitcnt vmcnt(0)\n");
//! # Ok::<(), std::io::Error>(())
//! ```
#![forbid(unsafe_code)]

pub mod annotated;
pub mod atomic;
pub mod brief;
pub mod catch;
pub mod crash;
mod csv;
pub mod diff;
pub mod explain;
#[cfg(feature = "export")]
pub mod export;
pub mod host;
pub mod json;
pub mod listing;
pub mod overview;
pub mod overwrite;
pub mod pm4;
#[cfg(feature = "schema")]
pub mod schema;
#[cfg(any(feature = "export", feature = "viewer"))]
mod sources;
pub mod stats;
mod style;
mod table;
pub mod tables;
mod temporary;
pub mod tokens;
pub mod verdict;
#[cfg(feature = "viewer")]
pub mod viewer;
pub mod waves;

pub use style::{Style, Tone};
pub use table::{Column, Table};
pub use wavetap_core::number;
