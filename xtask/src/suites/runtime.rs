//! AMD's real runtimes, over the simulated driver.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    crate::tools::conda("rocm", &["rocr-runtime=6.3.3", "rocm-comgr=6.3.3", "hip-runtime-amd=6.3.3"])
        .map(drop)
}
