//! Statistics, causes, loops, findings and diffs of AMD GPU kernels.
//!
//! [`stats`] and [`explain`] fold over the waves of a dispatch as they are decoded, so their memory follows
//! the size of the code and not of the trace. [`diff`] compares explanations,
//! [`listing`] annotates the code, and [`waves`] looks at single waves. [`series`] has quantities
//! over time, and [`host`] the host's events. Every result can be serialized, and `wavetap-report` prints them.
//!
//! ```no_run
//! use wavetap_analyze::explain::explain;
//! use wavetap_store::{Capture, Options};
//!
//! for dispatch in Capture::open(&["runs".into()], &Options::default())?.dispatches {
//!     let explanation = explain(&dispatch);
//!     for cost in explanation.causes.ranked() {
//!         println!("{:?}: {} of {} cycles", cost.cause, cost.cycles, explanation.wave_cycles);
//!     }
//! }
//! # Ok::<(), wavetap_store::OpenError>(())
//! ```
#![forbid(unsafe_code)]

pub mod diff;
pub mod explain;
pub mod host;
mod line_tables;
pub mod listing;
pub mod residency;
pub mod series;
pub mod stats;
pub mod timeline;
pub mod waves;

// Both were released under these paths.
pub use wavetap_crash as crash;
pub use wavetap_crash::catch;
