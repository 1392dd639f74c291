//! Why an AMD GPU kernel is slow, and why it crashed.
//!
//! Each layer is re-exported behind a feature of its name, which brings the layers below it along. The
//! default, `report`, is all that works offline; `full` adds capture. `report` is the sum of `text`
//! (tables, JSON and CSV), `viewer`, `export` and `parquet`, which can be had one by one.
//!
//! ```no_run
//! # #[cfg(feature = "report")] {
//! use wavetap::report::{self, Style};
//!
//! let capture = wavetap::open("runs")?;
//! let explanations: Vec<_> = capture.dispatches.iter().map(wavetap::analyze::explain::explain).collect();
//! report::explain::write(&mut std::io::stdout(), &explanations, 3, Style::PLAIN)?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

#[cfg(feature = "analyze")]
pub use wavetap_analyze as analyze;
#[cfg(feature = "att")]
pub use wavetap_att as att;
#[cfg(feature = "capture")]
pub use wavetap_capture as capture;
#[cfg(feature = "codeobj")]
pub use wavetap_codeobj as codeobj;
pub use wavetap_core as core;
#[cfg(feature = "crash")]
pub use wavetap_crash as crash;
#[cfg(feature = "dbgapi")]
pub use wavetap_dbgapi as dbgapi;
#[cfg(feature = "decode")]
pub use wavetap_decode as decode;
#[cfg(feature = "demangle")]
pub use wavetap_demangle as demangle;
#[cfg(feature = "disasm")]
pub use wavetap_disasm as disasm;
#[cfg(feature = "hsa")]
pub use wavetap_hsa as hsa;
#[cfg(feature = "isa")]
pub use wavetap_isa as isa;
#[cfg(feature = "launch")]
pub use wavetap_launch as launch;
#[cfg(feature = "pm4")]
pub use wavetap_pm4 as pm4;
#[cfg(feature = "text")]
pub use wavetap_report as report;
#[cfg(feature = "store")]
pub use wavetap_store as store;
#[cfg(feature = "store")]
pub use wavetap_store::open;
#[cfg(feature = "streams")]
pub use wavetap_streams as streams;
#[cfg(feature = "sys")]
pub use wavetap_sys as sys;
#[cfg(feature = "unpack")]
pub use wavetap_unpack as unpack;
