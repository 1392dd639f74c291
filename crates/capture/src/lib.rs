//! The capture folder that wavetap's plug-ins write, and the request that they are started with.
//!
//! `wavetap record` hands a [`Request`] to a program through its environment. In each process a plug-in
//! makes a [`Recorder`], which owns a new folder. Whatever is saved is whole on disk when the call returns,
//! so a program that is killed loses only the dispatch in flight. [`Manifest`] reads a folder back.
//!
//! The crate runs inside the traced program, so it knows nothing of decoding, ELF or DWARF.
//!
//! ```
//! use wavetap_capture::{Dispatch, EngineStatus, Gpu, Manifest, Recorder, Request, Tool};
//!
//! # let output = tempfile::tempdir()?;
//! let recorder = Recorder::create(&Request::new(output.path()), Tool::Hsa)?;
//! let gpu = Gpu::new(0, "gfx942".parse()?);
//! recorder.add_gpu(&gpu)?;
//! let dispatch = Dispatch::new(1, &gpu, "saxpy");
//! recorder.begin_dispatch(&dispatch)?;
//! recorder.finish_dispatch(dispatch, [(0, EngineStatus::Complete, &b"raw trace"[..])])?;
//!
//! let manifest = Manifest::read(recorder.folder())?;
//! assert_eq!(manifest.dispatches[0].engines[0].bytes, 9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod entries;
mod error;
pub mod fault;
mod find;
mod manifest;
mod pattern;
mod process;
mod recorder;
mod request;
mod selection;
mod trigger;

pub use entries::{CodeObject, Dispatch, Engine, EngineStatus, Gpu, Kernel};
pub use error::Error;
pub use find::find_folders;
pub use manifest::Manifest;
pub use pattern::{KernelPattern, Pattern};
pub use process::{Process, Tool};
pub use recorder::Recorder;
pub use request::{Pinned, Request};
pub use selection::{BadSelection, Iterations, Selection};
pub use trigger::Trigger;

/// The name of the manifest in a process's folder.
pub const MANIFEST_FILE: &str = "manifest.jsonl";

/// The name of the host events' log in a process's folder.
pub const EVENTS_FILE: &str = "events.jsonl";

/// An empty file that says that entries are missing from the manifest. It takes no room on a full disk.
pub const INCOMPLETE_FILE: &str = "INCOMPLETE";

/// The version of the folder's format. Fields and entries are added without raising it.
pub const SCHEMA: u32 = 1;
