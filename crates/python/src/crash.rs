//! Core files.

use std::path::PathBuf;

use pyo3::prelude::*;
use wavetap::core::GpuAddress;
use wavetap::crash::{Crash, Options};
use wavetap::report;

use crate::document::{Document, document};
use crate::errors::{CrashError, raise};
use crate::work;

#[pyfunction]
pub fn crash(
    py: Python<'_>,
    cores: Vec<PathBuf>,
    fault_addresses: Vec<u64>,
    code_folders: Vec<PathBuf>,
    force: bool,
) -> PyResult<Document> {
    let mut options = Options::default();
    options.more_fault_addresses = fault_addresses.into_iter().map(GpuAddress).collect();
    options.code_folders = code_folders;
    options.read.force = force;
    work::run(py, 0, move |_| {
        let crash = Crash::examine(&cores, &options).map_err(raise::<CrashError>)?;
        document(&crash, |out, style| report::crash::write(out, &crash, Default::default(), style))
    })
}
