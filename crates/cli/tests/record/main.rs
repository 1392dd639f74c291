//! `wavetap record`, as a user runs it.
#![cfg(target_os = "linux")]

mod launching;
mod suite_install;
mod suite_runtime;
mod suite_sycl;
mod suite_triton;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use wavetap::capture::{Manifest, find_folders};
use wavetap_simkit::{Outcome, run};

const WAVETAP: &str = env!("CARGO_BIN_EXE_wavetap");

/// Keeps the plug-ins out of the user's cache, in a path that needs quoting.
fn with_private_cache(mut command: Command) -> Command {
    command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("plug-in cache"));
    command
}

fn wavetap(folder: &Path) -> Command {
    let mut command = with_private_cache(Command::new(WAVETAP));
    command.current_dir(folder);
    command
}

/// A source file of these tests.
fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/record").join(name)
}

fn stats(capture: &Path) -> Value {
    let outcome = run(wavetap(capture).args(["stats", "--format", "json", "."])).succeeded();
    serde_json::from_str(&outcome.stdout).unwrap()
}

fn manifests(capture: &Path) -> Vec<Manifest> {
    find_folders([capture]).iter().map(|folder| Manifest::read(folder).unwrap()).collect()
}

#[track_caller]
fn assert_ends(outcome: &Outcome, status: i32, messages: &[&str]) {
    assert_eq!(outcome.status.code(), Some(status), "{outcome}");
    for message in messages {
        assert!(outcome.stderr.contains(message), "no {message:?} in {outcome}");
    }
}
