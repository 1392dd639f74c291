//! `wavetap doctor`, with and without GPUs.
#![cfg(target_os = "linux")]

mod suite_runtime;

use std::process::Command;

use serde_json::Value;
use wavetap_simkit::{Outcome, run};

const WAVETAP: &str = env!("CARGO_BIN_EXE_wavetap");

fn checks(outcome: &Outcome) -> Vec<Value> {
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"));
    assert!(report["schema"].is_u64());
    report["checks"].as_array().unwrap().clone()
}

/// The status and finding of each check with this topic.
fn findings(outcome: &Outcome, topic: &str) -> Vec<String> {
    let text = |check: &Value, key: &str| check[key].as_str().unwrap().to_owned();
    let chosen = checks(outcome).into_iter().filter(|check| check["topic"] == topic);
    chosen.map(|check| format!("{}: {}", text(&check, "status"), text(&check, "finding"))).collect()
}

/// Whatever this machine has, the runtime offers no GPU.
fn without_a_gpu(arguments: &[&str]) -> Outcome {
    let cache = tempfile::tempdir().unwrap();
    let mut doctor = Command::new(WAVETAP);
    doctor
        .env("ROCR_VISIBLE_DEVICES", "")
        .env("WAVETAP_DISASSEMBLER", "none")
        .env("XDG_CACHE_HOME", cache.path());
    run(doctor.arg("doctor").args(arguments))
}

#[test]
fn without_a_gpu_every_problem_has_a_remedy() {
    let outcome = without_a_gpu(&["--format", "json"]).succeeded();
    assert!(checks(&outcome).iter().any(|check| check["status"] == "failed"));
    for check in checks(&outcome) {
        assert_eq!(check["remedy"].is_string(), check["status"] != "ok", "{check}");
    }
    assert!(findings(&outcome, "disassembler")[0].starts_with("warning: none for gfx90a"));
}

#[test]
fn without_a_gpu_strict_and_the_self_test_fail() {
    assert_eq!(without_a_gpu(&["--strict"]).status.code(), Some(3));
    let outcome = without_a_gpu(&["--self-test"]);
    assert_eq!(outcome.status.code(), Some(1));
    assert!(outcome.stdout.contains("fix: ") && outcome.stderr.contains("needs an AMD GPU"), "{outcome}");
}
