//! Finds thread-trace captures on disk, decodes them into sinks, and says how far to trust the result.
//!
//! It knows the folders of `wavetap record`, rocprofv3 and rocprofv2, plain `se<N>.att` files, `.rgp`
//! containers, and `ui_output_*` directories without their raw traces. Traces are streamed, engines are
//! decoded in parallel on rayon's pool, and a code object that never ran is never opened. One bad file
//! becomes a [`Doubt`] or one of [`Capture::problems`]; it never hides the others.
//!
//! ```no_run
//! use wavetap_decode::{Listing, Sink, WavePiece};
//! use wavetap_store::{Capture, Options};
//!
//! struct Count(usize);
//!
//! impl Sink for Count {
//!     fn wave(&mut self, piece: &WavePiece<'_>, _: &Listing) {
//!         self.0 += piece.instructions.len();
//!     }
//! }
//!
//! for dispatch in Capture::open(&["runs".into()], &Options::default())?.dispatches {
//!     let decoded = dispatch.decode(|_| Count(0));
//!     let executed: usize = decoded.engines.iter().map(|engine| engine.sink.0).sum();
//!     println!("{}: {executed} instructions, clean: {}", dispatch.origin(), decoded.verdict.is_clean());
//! }
//! # Ok::<(), wavetap_store::OpenError>(())
//! ```
#![deny(unsafe_code)]

mod capture;
pub mod clock;
mod decoded;
mod dispatch;
mod error;
mod extent;
mod layout;
mod options;
mod origin;
mod program;
mod rgp;
mod text;
mod verdict;

pub use capture::{Capture, OpenError};
pub use decoded::RecordedTotals;
pub use dispatch::{Decoded, DecodedEngine, Dispatch, Engine, KernelRun};
pub use error::Error;
pub use extent::Extent;
pub use options::{KernelPattern, Options, Progress};
pub use origin::Origin;
pub use program::{Function, Operation, Program};
pub use verdict::{Doubt, Note, Verdict};

/// A file of this name marks the traces in its folder as made by a program, not by a GPU.
pub const SYNTHETIC_MARK: &str = "SYNTHETIC";
