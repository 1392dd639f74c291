//! A sample capture: a small GEMM kernel for MI300, and a synthetic trace of it.
//!
//! The kernel is real compiled code, with line info. No GPU ran it: the trace comes from a rough model of
//! eight compute units, and the capture carries the mark that makes every command say so. It is the same
//! on every machine.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! wavetap_demo::write_capture(folder.path())?;
//! assert!(folder.path().join("gemm.hip").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod compute_unit;
mod kernel;
mod trace;
mod wave;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use trace::trace;

/// The kernel's code object, for gfx942. The trace loads it under id 1.
pub const CODE_OBJECT: &[u8] = include_bytes!("../kernel/gemm.hsaco");

/// The kernel's source. Its line info calls it `./gemm.hip`.
pub const SOURCE: &str = include_str!("../kernel/gemm.hip");

const NOTICE: &str = "This trace is synthetic: `wavetap demo` made it from a model. No GPU ran the kernel.\n";

/// A file of the capture could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
#[non_exhaustive]
pub struct WriteError {
    /// The file or folder.
    pub path: PathBuf,
    /// Why not.
    pub cause: io::Error,
}

/// Writes the capture, in rocprofv3's layout, and the kernel's source.
///
/// The folder must be new, empty, or hold the sample already: its mark would mislabel a real capture.
pub fn write_capture(folder: &Path) -> Result<(), WriteError> {
    let at = |path: &Path| {
        let path = path.to_owned();
        |cause| WriteError { path, cause }
    };
    fs::create_dir_all(folder).map_err(at(folder))?;
    let mark = folder.join(wavetap_store::SYNTHETIC_MARK);
    let holds_sample = fs::read(&mark).is_ok_and(|text| text == NOTICE.as_bytes());
    if !holds_sample && fs::read_dir(folder).map_err(at(folder))?.next().is_some() {
        return Err(at(folder)(io::ErrorKind::DirectoryNotEmpty.into()));
    }
    let files = [
        (mark, NOTICE.as_bytes()),
        (folder.join("gemm.hip"), SOURCE.as_bytes()),
        (folder.join("demo_gfx942_code_object_id_1.out"), CODE_OBJECT),
        (folder.join("demo_1_shader_engine_0_1.att"), &trace()),
    ];
    files.iter().try_for_each(|(path, bytes)| fs::write(path, bytes).map_err(at(path)))
}
