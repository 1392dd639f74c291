//! A SYCL program on Intel's runtime.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    crate::tools::python("sycl", &["intel-sycl-rt==2025.0.4", "intel-opencl-rt==2025.0.4"]).map(drop)
}
