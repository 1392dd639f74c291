//! `record --paused`, with `trigger` and with the program's own calls.

use std::time::Duration;
use std::{fs, thread};

use wavetap_simkit::{ALPHA, BETA, Failure, GAMMA, Outcome, Simulator, run};

use super::machine;
use crate::suite_runtime::{capture, command, hits, planted, record, sorted};
use crate::{assert_ends, manifests, wavetap};

/// Runs `trigger` once `processes` have come to the step `meet:NAME`, and then lets them go on.
fn trigger_at(
    sim: &Simulator,
    name: &str,
    processes: usize,
    runs: &[thread::ScopedJoinHandle<'_, Outcome>],
    flags: &str,
) -> Outcome {
    let has_come = |file: &fs::DirEntry| file.file_name().to_string_lossy().starts_with(&format!("{name}."));
    while fs::read_dir(sim.folder()).unwrap().flatten().filter(has_come).count() < processes {
        if runs.iter().any(|run| run.is_finished()) {
            break;
        }
        thread::sleep(Duration::from_millis(20));
    }
    let outcome = run(wavetap(&sim.folder())
        .args(["trigger", "out", "--timeout", "120"])
        .args(flags.split_whitespace()));
    fs::write(sim.folder().join(name), "").unwrap();
    outcome
}

#[test]
fn triggers_reach_all_ranks_or_chosen_ones_again_and_again() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let steps = "alpha:1 meet:a alpha:2 alpha:3 meet:b alpha:4 meet:c beta:1 meet:d";
    let triggers = thread::scope(|scope| {
        let ranks = ["0", "1"].map(|rank| {
            let mut command = command(&sim, "--paused", steps);
            scope.spawn(move || run(command.env("RANK", rank)))
        });
        let flags = [("a", ""), ("b", "--rank 1"), ("c", "--pause"), ("d", "--rank 7")];
        let triggers = flags.map(|(name, flags)| trigger_at(&sim, name, 2, &ranks, flags));
        ranks.into_iter().for_each(|rank| assert_ends(&rank.join().unwrap(), 0, &["wavetap trigger out"]));
        triggers
    });
    let [all, one, pause, missing] = triggers;
    assert_eq!(all.succeeded().stdout.matches("Resumed rank ").count(), 2);
    assert!(one.stdout.starts_with("Resumed rank 1, process ") && one.stdout.lines().count() == 1, "{one}");
    assert_eq!(pause.succeeded().stdout.matches("Paused rank ").count(), 2);
    assert_ends(&missing, 1, &["no running process has rank 7; the ranks are 0, 1"]);

    assert_eq!(sorted(planted(&sim)), [hits(ALPHA, 2), hits(ALPHA, 2), hits(ALPHA, 4)]);
    let traced = manifests(&capture(&sim))
        .into_iter()
        .map(|manifest| (manifest.process.rank, manifest.dispatches.len()));
    assert_eq!(sorted(traced), [(Some(0), 1), (Some(1), 2)]);
    assert_ends(&run(wavetap(&sim.folder()).args(["trigger", "out"])), 1, &["has ended"]);
}

#[test]
fn a_program_resumes_and_pauses_itself_and_counts_start_anew() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let steps = "resume beta beta:5 pause alpha:1 alpha:1 resume alpha:2 alpha:3 pause gamma gamma resume alpha:4 alpha:6";
    record(&sim, "--paused --iterations 2", steps).succeeded();
    assert_eq!(planted(&sim), [hits(BETA, 5), hits(ALPHA, 3), hits(ALPHA, 6)]);
}

#[test]
fn a_resume_counts_from_the_launch_however_far_behind_the_gpu_is() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    let sim = sim.inject(Failure::Slow { millis: 1000 }, BETA.name);
    let steps = "beta repeat:400:alpha resume gamma:2 alpha:3 pause scale";
    run(command(&sim, "--paused", steps).env("ROC_AQL_QUEUE_SIZE", "256")).succeeded();
    assert_eq!(planted(&sim), [hits(GAMMA, 2), hits(ALPHA, 3)]);
}

#[test]
fn a_run_that_was_never_resumed_or_never_paused_says_so() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let trigger = || run(wavetap(&sim.folder()).args(["trigger", "out"]));
    assert_ends(&trigger(), 1, &["cannot list out"]);
    record(&sim, "", "alpha").succeeded();
    assert_ends(&trigger(), 1, &["was started paused", "record --paused"]);
    assert_ends(&record(&sim, "--paused", "alpha"), 1, &["no kernel was launched after a resume"]);
}
