//! Tests of `wavetap disasm`, `tokens` and `demo`, and of `.rgp` files in every command.

mod demo;
mod disasm;
mod rgp;
mod suite_runtime;
mod tokens;

use std::path::Path;
use std::process::Command;

struct Run {
    status: Option<i32>,
    out: String,
    errors: String,
}

/// Runs wavetap in `folder`, without a disassembler library, so that the output is the same everywhere.
fn wavetap(folder: &Path, arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    command.args(arguments).current_dir(folder).env_remove("COLUMNS");
    let output = command.env("WAVETAP_DISASSEMBLER", "none").env("TMPDIR", folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), errors: text(output.stderr) }
}

impl Run {
    fn succeeded(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.out, self.errors);
        self.out
    }

    fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.succeeded()).unwrap()
    }
}
