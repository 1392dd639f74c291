//! The decoder library, driven from C.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    crate::shell::output(std::process::Command::new("cc").arg("--version")).map(drop)
}
