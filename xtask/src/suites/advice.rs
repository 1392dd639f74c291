//! `explain`, scored on real kernels whose bottleneck is known.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    crate::shell::output(std::process::Command::new("python3").arg("--version")).map(drop)
}
