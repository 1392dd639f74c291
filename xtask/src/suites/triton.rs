//! A Triton kernel on ROCm 7, over the simulated driver.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    super::runtime::prepare()?;
    crate::tools::python("triton", &["triton==3.9.0"]).map(drop)
}
