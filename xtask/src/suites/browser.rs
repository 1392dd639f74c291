//! The viewer, in headless Chromium.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    crate::shell::output(std::process::Command::new("chromium").arg("--version")).map(drop)
}
