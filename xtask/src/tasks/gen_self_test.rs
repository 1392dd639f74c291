//! Rebuilds the kernels of `wavetap doctor --self-test`.

use std::fs;
use std::path::Path;
use std::process::Command as Process;

use anyhow::{Result, ensure};

use crate::shell::{run, workspace};

const FOLDER: &str = "crates/launch/src/doctor/kernels";
/// One chip for each layout of instructions and kernel descriptors.
const CHIPS: &[&str] = &["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rebuild the kernels of `wavetap doctor --self-test`, with LLVM 22
    GenSelfTest {
        /// Change nothing, and fail if a committed file is out of date
        #[arg(long)]
        check: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::GenSelfTest { check } = self;
        let (folder, scratch) = (workspace().join(FOLDER), tempfile::tempdir()?);
        for chip in CHIPS {
            let name = format!("{chip}.co");
            let fresh = compile(&folder, chip, &scratch.path().join(&name))?;
            if !fs::read(folder.join(&name)).is_ok_and(|committed| committed == fresh) {
                ensure!(!check, "{FOLDER}/{name} is out of date; run `cargo xtask gen-self-test`");
                fs::write(folder.join(&name), fresh)?;
                println!("wrote {FOLDER}/{name}");
            }
        }
        Ok(())
    }
}

fn compile(folder: &Path, chip: &str, output: &Path) -> Result<Vec<u8>> {
    run(Process::new("clang-22")
        .current_dir(folder)
        .args(["-target", "amdgcn-amd-amdhsa", &format!("-mcpu={chip}"), "-mcode-object-version=5"])
        .args(["-nogpulib", "-O2", "-Wl,--build-id=none", "self_test.c", "-o"])
        .arg(output))?;
    // The comment names the compiler's build, which differs from machine to machine.
    run(Process::new("llvm-objcopy-22").arg("--remove-section=.comment").arg(output))?;
    Ok(fs::read(output)?)
}
