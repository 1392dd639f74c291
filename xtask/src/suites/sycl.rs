//! A SYCL program on Intel's runtime.

use std::process::Command;

use anyhow::Result;

use crate::shell::output;

pub fn prepare() -> Result<()> {
    output(Command::new("g++").arg("--version"))?;
    crate::tools::python("sycl", &["intel-sycl-rt==2025.0.4", "intel-opencl-rt==2025.0.4"]).map(drop)
}
