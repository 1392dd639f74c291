//! AMD's real runtimes, over the simulated driver.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::shell::output;

pub fn prepare() -> Result<()> {
    // The tests compile their own kernels and HIP program.
    for compiler in ["clang-22", "ld.lld-22"] {
        output(Command::new(compiler).arg("--version"))?;
    }
    rocm().map(drop)
}

/// A prefix with the ROCm libraries and headers that we test against.
pub fn rocm() -> Result<PathBuf> {
    crate::tools::conda("rocm", &["rocr-runtime=6.3.3", "rocm-comgr=6.3.3", "hip-runtime-amd=6.3.3"])
}
