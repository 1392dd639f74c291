//! `wavetap catch` on a real HIP program, over the simulated driver.

mod reports;

#[path = "."]
#[allow(clippy::duplicate_mod, reason = "the same tests run on a second release")]
mod rocm_7 {
    mod reports;

    fn machine(gpus: &[&str]) -> Option<super::Simulator> {
        super::Simulator::on(super::Release::V7, gpus)
    }
}

use std::process::Command;

use serde_json::Value;
use wavetap::launch::catch::CoreSettings;
use wavetap_simkit::{Outcome, Release, Simulator, run};

fn machine(gpus: &[&str]) -> Option<Simulator> {
    Simulator::new(gpus)
}

const WAVETAP: &str = env!("CARGO_BIN_EXE_wavetap");
const ABORTED: i32 = 128 + 6;

fn on(sim: &Simulator, program: &str) -> Command {
    let mut command = sim.command(program);
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("COLUMNS", "400");
    // So that every release ends alike.
    command.env("HIP_SKIP_ABORT_ON_GPU_ERROR", "0");
    command
}

fn catch(sim: &Simulator, flags: &[&str], steps: &str) -> Outcome {
    run(on(sim, WAVETAP).arg("catch").args(flags).arg("--").arg(sim.app()).args(steps.split(' ')))
}

#[track_caller]
fn assert_reports(outcome: &Outcome, status: i32, lines: &[&str]) {
    assert_eq!(outcome.status.code(), Some(status), "{outcome}");
    for line in lines {
        assert!(outcome.stdout.contains(line), "no {line:?} in {outcome}");
    }
}

fn parsed(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}: {outcome}"))
}

/// With HIP's default, which from ROCm 7 on is to abort only where core files are allowed.
fn catch_handled(sim: &Simulator, flags: &[&str], variables: &[(&str, &str)]) -> Outcome {
    let mut catch = on(sim, WAVETAP);
    catch.env_remove("HIP_SKIP_ABORT_ON_GPU_ERROR").envs(variables.iter().copied()).arg("catch").args(flags);
    run(catch.arg("--").arg(sim.app()).args(["fault:null", "status"]))
}

fn allows_cores() -> bool {
    CoreSettings::read().hard_limit.is_none()
}

#[test]
fn it_says_when_it_changes_how_the_program_ends() {
    const CHANGED: &str = "changed how the program ends";
    let Some(sim) = Simulator::on(Release::V7, &["gfx90a"]) else { return };
    let kept = catch_handled(&sim, &["--no-core"], &[]);
    assert_reports(&kept, 0, &["status 700", "Memory fault on GPU 0"]);
    assert!(!kept.stderr.contains(CHANGED), "{kept}");
    if !allows_cores() {
        return;
    }

    let aborted = catch_handled(&sim, &[], &[]);
    assert_reports(&aborted, ABORTED, &["Memory fault on GPU 0"]);
    assert!(aborted.stderr.contains(CHANGED) && aborted.stderr.contains("--no-core keeps"), "{aborted}");
    let survived = parsed(&catch_handled(&sim.with_core_files(), &["--no-core", "--format", "json"], &[]));
    assert_eq!((&survived["exit_status"], &survived["changed_ending"]), (&0.into(), &"not_aborted".into()));

    let Some(sim) = machine(&["gfx90a"]) else { return };
    assert!(!catch_handled(&sim, &[], &[]).stderr.contains(CHANGED), "HIP 6 aborts in any case");
}

#[test]
fn the_users_own_core_settings_are_heeded() {
    let Some(sim) = Simulator::on(Release::V7, &["gfx1201"]).filter(|_| allows_cores()) else { return };
    let cores = |variable| {
        parsed(&catch_handled(&sim, &["--format", "json"], &[variable]))["faults"][0]["cores"].take()
    };
    let named = cores(("HSA_COREDUMP_PATTERN", "mine-%p"));
    assert!(named["gpu"].as_str().is_some_and(|path| path.contains("/mine-")), "{named}");
    let disabled = cores(("HSA_DISABLE_COREDUMP_ON_EXCEPTION", "1"));
    assert!(disabled["gpu"].is_null() && disabled.to_string().contains("HSA_DISABLE_COREDUMP"), "{disabled}");
}

#[test]
fn code_without_a_queue_that_we_see_is_a_warning() {
    let Some(sim) = machine(&["gfx942"]).and_then(Simulator::with_recent_runtime) else { return };
    let catch = |variable| {
        let program = [WAVETAP, "doctor", "--probe", "self_test@0"];
        run(on(&sim, WAVETAP).env(variable, "1").args(["catch", "--no-core", "--"]).args(program))
            .succeeded()
            .stderr
    };
    assert!(
        catch("WAVETAP_SIM_UNKNOWN_QUEUES")
            .contains("warning: 1 of 1 processes loaded GPU code, but no queue was seen")
    );
    assert!(!catch("UNRELATED").contains("warning"));
}
