//! `listing`, `wave` and `--brief`.

mod brief;
mod listing;
mod schemas;
mod wave;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wavetap_testkit::Run;

const GEMM: &str = "gfx950/aiter-triton-fp4gemm-bn128-orig";

struct Capture(TempDir);

impl Capture {
    fn sample() -> Self {
        let folder = tempfile::tempdir().unwrap();
        wavetap_demo::write_capture(folder.path()).unwrap();
        Self(folder)
    }

    fn of_case(name: &str) -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        wavetap_testkit::case(name)?.copy_to(folder.path());
        Some(Self(folder))
    }

    fn run(&self, words: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
        wavetap_testkit::run(
            command.args(words.split(' ')).arg(".").current_dir(&self.0).env_remove("COLUMNS"),
        )
    }

    /// The JSON of its one dispatch.
    fn json(&self, words: &str) -> Value {
        self.run(&format!("{words} --format json")).json()["dispatches"][0].take()
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn sum(array: &Value, field: &str) -> i64 {
    items(array).map(|item| item[field].as_i64().unwrap()).sum()
}
