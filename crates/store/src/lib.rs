//! Finds thread-trace captures on disk, decodes them into sinks, and says how far to trust the result.
//!
//! It knows the folders of `wavetap record`, rocprofv3 and rocprofv2, plain `se<N>.att` files, `.rgp`
//! containers, and decoded directories and totals without their raw traces. Any file may be compressed, and
//! any folder may be an archive. Traces are streamed, engines are
//! decoded in parallel on rayon's pool, and a code object that never ran is never opened. One bad file
//! becomes a [`Doubt`] or one of [`Capture::problems`]; it never hides the others.
//!
//! ```no_run
//! for dispatch in wavetap_store::open("runs")?.dispatches {
//!     let waves = dispatch.waves();
//!     let executed: usize = waves.iter().map(|wave| wave.executions.len()).sum();
//!     println!("{}: {executed} instructions, clean: {}", dispatch.origin(), waves.verdict.is_clean());
//! }
//! # Ok::<(), wavetap_store::OpenError>(())
//! ```
//!
//! [`Dispatch::decode`] streams every kind of record into sinks of your own, in flat memory.
#![deny(unsafe_code)]

mod capture;
pub mod clock;
mod decoded;
mod dispatch;
mod error;
mod extent;
mod labels;
mod layout;
mod options;
mod origin;
mod program;
mod rgp;
mod text;
mod tree;
mod verdict;
mod waves;

pub use capture::{Capture, OpenError};
pub use decoded::RecordedTotals;
pub use dispatch::{Decoded, DecodedEngine, Dispatch, Engine, KernelRun};
pub use error::Error;
pub use extent::Extent;
pub use labels::Labels;
pub use options::{Options, Progress};
pub use origin::Origin;
pub use program::{Function, Operation, Program};
pub use verdict::{Adviser, Doubt, Note, Verdict};
pub use waves::{Execution, Waves, WholeWave};
pub use wavetap_capture::KernelPattern;

/// A file of this name marks the traces in its folder as made by a program, not by a GPU.
pub const SYNTHETIC_MARK: &str = "SYNTHETIC";

/// Opens one file or folder. [`Options::open`] does so with options, and [`Capture::open`] takes several.
pub fn open(path: impl Into<std::path::PathBuf>) -> Result<Capture, OpenError> {
    Options::default().open(path)
}
