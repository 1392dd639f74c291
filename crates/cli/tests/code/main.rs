//! Tests of `wavetap disasm`, `tokens` and `demo`, and of `.rgp` files in every command.

mod demo;
mod disasm;
mod rgp;
mod suite_runtime;
mod tokens;

use std::path::Path;
use std::process::Command;

use wavetap_testkit::{Run, run};

/// Runs wavetap in `folder`, with raw dwords for operands.
fn wavetap(folder: &Path, arguments: &[&str]) -> Run {
    with_disassembler("none", folder, arguments)
}

fn with_disassembler(choice: &str, folder: &Path, arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    command.args(arguments).current_dir(folder).env_remove("COLUMNS");
    run(command.env("WAVETAP_DISASSEMBLER", choice).env("TMPDIR", folder))
}
