//! `wavetap explain` and `wavetap diff`, run as a user runs them.

mod cases;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wavetap::core::{Cycle, Generation, GpuAddress, WavePlace};
use wavetap::decode::{Category, Dispatch, Header, TraceWriter};
use wavetap_testkit::{Run, run};

/// Runs in `folder`, without a disassembler, so that the text is the same on every machine.
fn wavetap(folder: &Path, arguments: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    command.current_dir(folder).env("WAVETAP_DISASSEMBLER", "none").env("COLUMNS", "120");
    run(command.args(arguments.split(' ')))
}

fn with_demo() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(&folder.path().join("demo")).unwrap();
    folder
}

/// Writes a capture without code. In each dispatch, four waves wait for that many cycles.
fn write_waiting(folder: &Path, name: &str, waits: &[i64]) {
    fs::create_dir(folder.join(name)).unwrap();
    for (&cycles, number) in waits.iter().zip(1..) {
        let mut writer = TraceWriter::new(Header::new(Generation::Gfx9, 0, None));
        writer.dispatch(Cycle(0), GpuAddress(0x1000), &Dispatch::default());
        for simd in 0..4 {
            let place = WavePlace { cu: 0, simd, slot: 0 };
            writer.wave_start(Cycle(100), place, 0);
            writer.issue(Cycle(100), place, Category::Vmem);
            writer.wait_until(Cycle(100 + cycles), place);
            writer.wave_end(Cycle(100 + cycles), place);
        }
        fs::write(folder.join(format!("{name}/7_1_shader_engine_0_{number}.att")), writer.finish()).unwrap();
    }
}

#[test]
fn the_sample_is_explained() {
    let outcome = wavetap(with_demo().path(), "explain demo --strict");
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    insta::assert_snapshot!(outcome.stdout);
}

#[test]
fn top_shows_every_table() {
    insta::assert_snapshot!(wavetap(with_demo().path(), "explain demo --top 3").stdout);
}

#[test]
fn the_report_fits_a_screen_of_any_width() {
    let folder = with_demo();
    for columns in ["60", "80", "200"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
        let stdout =
            run(command.current_dir(folder.path()).env("COLUMNS", columns).args(["explain", "demo"])).stdout;
        assert!(stdout.lines().count() <= 45 && stdout.contains("1. "), "{stdout}");
    }
}

#[test]
fn the_causes_in_the_json_add_up() {
    let outcome = wavetap(with_demo().path(), "explain demo --format json");
    let document: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let dispatch = &document["dispatches"][0];
    let causes = dispatch["causes"].as_array().unwrap();
    let sum: u64 = causes.iter().map(|cause| cause["cycles"].as_u64().unwrap()).sum();
    assert_eq!((document["schema"].as_u64(), dispatch["wave_cycles"].as_u64()), (Some(1), Some(sum)));
    assert_eq!(causes[0]["cause"], "wait_load");
    assert!(dispatch["waits"][0]["producers"][0]["address"].as_str().unwrap().starts_with("0x"));
}

#[test]
fn of_many_dispatches_the_longest_are_shown_in_full() {
    let folder = tempfile::tempdir().unwrap();
    write_waiting(folder.path(), "run", &[400, 2000, 800, 1200, 1600]);
    let in_full = |arguments| {
        let stdout = wavetap(folder.path(), arguments).stdout;
        Vec::from_iter(
            stdout
                .lines()
                .filter_map(|line| line.strip_prefix("dispatch ")?.split_once(',')?.0.parse::<u8>().ok()),
        )
    };
    assert_eq!(in_full("explain run"), [2, 5, 4]);
    assert_eq!(in_full("explain run --top 0"), [1, 2, 3, 4, 5]);
    assert_eq!(wavetap(folder.path(), "explain run --strict").status, 3);
}
