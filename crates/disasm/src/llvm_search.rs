//! Where a libLLVM may be.

use std::path::{Path, PathBuf};
use std::{env, fs, iter};

use crate::llvm::OLDEST_VERSION;

/// Some years ahead, since a name that does not exist costs microseconds.
const NEWEST_VERSION: u32 = 32;

/// The system's libraries from the newest down, then those of the Rust toolchains.
pub(crate) fn candidates() -> impl Iterator<Item = PathBuf> {
    let versioned = (OLDEST_VERSION..=NEWEST_VERSION).rev().flat_map(|major| {
        [format!("libLLVM.so.{major}.1"), format!("libLLVM-{major}.so.1"), format!("libLLVM-{major}.so")]
    });
    let unversioned =
        ["libLLVM.so", "/opt/homebrew/opt/llvm/lib/libLLVM.dylib", "/usr/local/opt/llvm/lib/libLLVM.dylib"];
    let system = versioned.map(PathBuf::from).chain(unversioned.map(PathBuf::from));
    system.chain(iter::once_with(in_rust_toolchains).flatten())
}

/// Asking `rustc` for its sysroot could make rustup download a toolchain, so the folders are listed instead.
fn in_rust_toolchains() -> Vec<PathBuf> {
    let rustup =
        env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".rustup")));
    let managed = rustup.into_iter().flat_map(|home| children(&home.join("toolchains")));
    let path = env::var_os("PATH").unwrap_or_default();
    let with_rustc = env::split_paths(&path).filter(|bin| bin.is_absolute() && bin.join("rustc").exists());
    let toolchains = managed.chain(with_rustc.filter_map(|bin| bin.parent().map(Path::to_owned)));
    let is_llvm =
        |file: &PathBuf| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libLLVM"));
    let mut libraries: Vec<_> =
        toolchains.flat_map(|root| children(&root.join("lib"))).filter(is_llvm).collect();
    libraries.sort_by(|first, second| second.file_name().cmp(&first.file_name()));
    libraries
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
