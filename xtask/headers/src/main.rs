//! Writes the bindings of `wavetap-sys` and the C header of `wavetap-decoder-abi`.
//!
//! `cargo xtask gen-headers` runs this as `xtask-headers WORKSPACE ROCM_INCLUDE OUTPUT`. Each file
//! appears under `OUTPUT` at its path in the workspace.
#![forbid(unsafe_code)]

mod bindings;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [_workspace, include, output] = arguments.as_slice() else {
        bail!("usage: xtask-headers WORKSPACE ROCM_INCLUDE OUTPUT");
    };
    write(&output.join("crates/sys/src/generated/hsa.rs"), &bindings::hsa(include)?)?;
    write(&output.join("crates/sys/src/generated/comgr.rs"), &bindings::comgr(include)?)
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("a generated file lies in a folder")?)?;
    Ok(fs::write(path, text)?)
}
