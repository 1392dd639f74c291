//! Comparisons with LLVM's own tools.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    crate::shell::output(std::process::Command::new("llvm-mc-22").arg("--version")).map(drop)
}
