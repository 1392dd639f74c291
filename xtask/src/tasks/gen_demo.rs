//! Recompiles the demo's kernel.

use anyhow::{Context, Result};

use crate::shell::{run, workspace};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Recompiles crates/demo/kernel/gemm.hsaco with clang-22 and lld-22
    GenDemo,
}

impl Command {
    pub fn run(self) -> Result<()> {
        let mut clang = std::process::Command::new("clang-22");
        clang
            .current_dir(workspace().join("crates/demo/kernel"))
            .args(["-x", "hip", "--offload-arch=gfx942", "--offload-device-only", "--no-gpu-bundle-output"])
            .args(["-nogpuinc", "-nogpulib", "-O2", "-gline-tables-only"])
            // These keep the builder's paths and compiler build out of the object.
            .args(["-fdebug-compilation-dir=.", "-fuse-cuid=none", "-fno-ident"])
            .args(["gemm.hip", "-o", "gemm.hsaco"]);
        run(&mut clang).context("compiling the demo needs Debian's clang-22 and lld-22")
    }
}
