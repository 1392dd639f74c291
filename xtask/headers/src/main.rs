//! Writes the bindings of `wavetap-sys` and the C header of `wavetap-decoder-abi`.
//!
//! `cargo xtask gen-headers` runs this as `xtask-headers WORKSPACE ROCM_INCLUDE OUTPUT`. Each file
//! appears under `OUTPUT` at its path in the workspace.
#![forbid(unsafe_code)]

mod bindings;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Error, Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [workspace, include, output] = arguments.as_slice() else {
        bail!("usage: xtask-headers WORKSPACE ROCM_INCLUDE OUTPUT");
    };
    write(&output.join("crates/sys/src/generated/hsa.rs"), &bindings::hsa(include)?)?;
    write(&output.join("crates/sys/src/generated/comgr.rs"), &bindings::comgr(include)?)?;
    let header = c_header(&workspace.join("crates/plugins/decoder-abi"))?;
    write(&output.join("crates/plugins/decoder-abi/include/rocprof_trace_decoder.h"), &header)
}

fn c_header(package: &Path) -> Result<String> {
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).map_err(Error::msg)?;
    // Given the source and not the package, cbindgen has no need to run cargo.
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs")).generate()?;
    let mut header = Vec::new();
    bindings.write(&mut header);
    Ok(String::from_utf8(header)?)
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("a generated file lies in a folder")?)?;
    Ok(fs::write(path, text)?)
}
