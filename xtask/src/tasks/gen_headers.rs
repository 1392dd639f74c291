//! Regenerates the bindings and the C header.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::shell::{cargo, run, workspace};
use crate::suites::runtime::rocm;

const GENERATED: &[&str] = &[
    "crates/sys/src/generated/hsa.rs",
    "crates/sys/src/generated/comgr.rs",
    "crates/plugins/decoder-abi/include/rocprof_trace_decoder.h",
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Regenerate the ROCm bindings, from ROCM_PATH or else conda-forge, and the decoder's C header
    GenHeaders {
        /// Change nothing, and fail if a committed file is out of date
        #[arg(long)]
        check: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::GenHeaders { check } = self;
        let output = tempfile::tempdir()?;
        generate(output.path())?;
        for file in GENERATED {
            let (fresh, committed) = (fs::read(output.path().join(file))?, workspace().join(file));
            if fs::read(&committed).is_ok_and(|old| old == fresh) {
                continue;
            }
            ensure!(!check, "{file} is out of date; run `cargo xtask gen-headers`");
            fs::write(committed, fresh).with_context(|| format!("cannot write {file}"))?;
            println!("wrote {file}");
        }
        Ok(())
    }
}

fn generate(output: &Path) -> Result<()> {
    let include = env::var_os("ROCM_PATH").map_or_else(rocm, |path| Ok(PathBuf::from(path)))?.join("include");
    ensure!(include.join("hsa/hsa.h").exists(), "{} has no hsa/hsa.h; check ROCM_PATH", include.display());
    run(cargo()
        .args(["run", "--quiet", "--locked", "--manifest-path", "xtask/headers/Cargo.toml"])
        .args(["--target-dir", "target/headers", "--"])
        .args([workspace(), &include, output]))
}
