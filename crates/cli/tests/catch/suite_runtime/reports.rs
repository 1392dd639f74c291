use std::fs;
use std::path::Path;

use serde_json::json;
use wavetap::launch::catch::CoreSettings;
use wavetap_simkit::{Failure, GPUS, run};

use super::machine;
use crate::suite_runtime::{ABORTED, WAVETAP, assert_reports, catch, on, parsed};

#[test]
fn a_trap_and_a_fault_are_reported_on_every_gpu_although_hip_aborts() {
    for gpu in GPUS {
        let Some(sim) = machine(&[gpu]) else { return };
        let trap = catch(&sim, &["--no-core"], "alpha sync trap:3");
        let kernel = "Kernel     trap: dispatch 2 on queue ";
        assert_reports(
            &trap,
            ABORTED,
            &[&format!("Trap on GPU 0 ({gpu}"), "s_trap", kernel, "3x1x1 workgroups of 64x1x1"],
        );
        let fault = catch(&sim, &["--no-core"], "alpha fault:null");
        let title = format!("Memory fault on GPU 0 ({gpu}");
        assert_reports(&fault, ABORTED, &[&title, "not mapped", "Where      null\n", "In flight  store"]);
        assert_eq!(fs::read_dir(sim.folder()).unwrap().count(), 0, "--no-core leaves no file");
    }
}

#[test]
fn an_address_is_set_against_the_programs_buffers() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let by_page = catch(&sim, &["--no-core"], "fault:past:12");
    assert_reports(
        &by_page,
        ABORTED,
        &["or elsewhere in its page", "Where      0 to 4,095 bytes past a 4 MiB buffer"],
    );
    let sim = sim.exact_fault_addresses();
    assert_reports(
        &catch(&sim, &["--no-core"], "fault:past:12"),
        ABORTED,
        &["Where      12 bytes past a 4 MiB buffer"],
    );
    assert_reports(
        &catch(&sim, &["--no-core"], "fault:freed"),
        ABORTED,
        &["Where      in a buffer freed earlier"],
    );
}

#[test]
fn json_names_the_gpu_and_queue_that_failed_among_several() {
    let Some(sim) = machine(&["gfx942", "gfx1201"]) else { return };
    let report =
        parsed(&catch(&sim, &["--no-core", "--format", "json"], "alpha gpu:1 beta sync stream:1 illegal"));
    assert_eq!((&report["schema"], &report["exit_status"]), (&json!(1), &json!(ABORTED)));
    let [fault] = &report["faults"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&fault["kind"], &fault["gpu"]["target"]), (&json!("illegal_instruction"), &json!("gfx1201")));
    let kernels = fault["kernels"].as_array().unwrap();
    let states: Vec<_> = kernels.iter().map(|launch| json!([launch["kernel"], launch["state"]])).collect();
    assert_eq!(states, [json!(["illegal", "running"]), json!(["beta", "finished"])]);
    assert_eq!(kernels[0]["queue"], fault["queue"]);
}

#[test]
fn a_reset_a_wild_pointer_and_a_child_process_are_reported() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    let sim = sim.inject(Failure::Reset, "beta").inject(Failure::Fault, "gamma");
    assert_reports(
        &catch(&sim, &["--no-core"], "beta"),
        ABORTED,
        &["Reset on GPU 0", "the GPU hung", "In flight  beta"],
    );
    assert_reports(&catch(&sim, &["--no-core"], "gamma"), ABORTED, &["0xdead0000", "far from every buffer"]);
    assert_reports(&catch(&sim, &["--no-core"], "child:trap"), 90, &["Trap on GPU 0"]);
}

#[test]
fn the_kernel_that_trapped_is_told_from_one_that_ran_beside_it() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let sim = sim.inject(Failure::Slow { millis: 600_000 }, "alpha");
    let outcome = catch(&sim, &["--no-core"], "stream:1 alpha stream:2 trap");
    assert_reports(&outcome, ABORTED, &["Kernel     trap: dispatch 2", "Beside it  alpha: dispatch 1"]);
}

#[test]
fn a_sound_program_keeps_its_results_and_its_status() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let outcome = catch(&sim, &[], "copy threads:3:repeat:2000:alpha load plugin unload").succeeded();
    assert_eq!(outcome.stdout, "done\n");
    assert!(outcome.stderr.contains("no GPU trap or fault"), "{outcome}");
    assert_reports(&catch(&sim, &[], "alpha sync exit:7"), 7, &[]);
}

#[test]
fn a_program_that_was_never_watched_is_a_failure() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let outcome = run(on(&sim, WAVETAP).args(["catch", "--", "true"]));
    assert_reports(&outcome, 1, &[]);
    assert!(outcome.stderr.contains("never loaded the plug-in"), "{outcome}");
}

#[test]
fn what_prevents_a_core_file_is_named() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let script = r#"ulimit -c 0 && exec "$0" catch -- "$1" trap"#;
    let outcome = run(on(&sim, "sh").args(["-c", script, WAVETAP]).arg(sim.app()));
    let obstacles = ["GPU core   none", "hard limit on core files is 0", "no GPU core on gfx11"];
    assert_reports(&outcome, ABORTED, &obstacles);
}

/// The soft limit is 0 on the simulated machine, so `catch` has to raise it.
#[test]
fn core_files_are_written_and_handed_to_the_crash_report() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    let outcome = catch(&sim, &["--format", "json"], "alpha fault:past:12");
    assert!(!outcome.stderr.contains("holds other code"), "the core is read at the wrong offsets: {outcome}");
    let report = parsed(&outcome);
    let (fault, settings) = (&report["faults"][0], CoreSettings::read());
    let exists = |core: &str| fault["cores"][core].as_str().is_some_and(|path| Path::new(path).is_file());
    if !settings.obstacles(None).is_empty() {
        assert!(fault["cores"]["obstacles"][0]["remedy"].is_string(), "{report}");
    } else if !settings.pattern.starts_with('/') {
        assert!(exists("host"), "{report}");
    }
    if settings.hard_limit.is_none() {
        assert!(exists("gpu"), "{report}");
        assert!(fault["address"]["reported"].is_string(), "{report}");
        assert_eq!(report["crash"]["fault_address"], fault["address"]["reported"]);
        assert_eq!(report["crash"]["ranks"][0]["agents"].as_array().unwrap().len(), 1, "{report}");
    }
}
