//! `wavetap._native`: calls into the library, with results as JSON and text. `package/` gives them their types.
#![deny(unsafe_code)]

mod arrow;
mod capture;
mod crash;
mod dispatch;
mod document;
mod errors;
mod table;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Runs the `wavetap` command, whose launcher is `program`, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, program: PathBuf, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| wavetap_cli::run_as(program, arguments));
    // An `ExitCode` can be compared, but not read.
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        capture::Capture, crash::crash, dispatch::Dispatch, dispatch::diff, run_command, table::Table,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
