//! The examples, on the sample capture.
#![allow(dead_code, reason = "their `main` functions")]

#[path = "../examples/findings.rs"]
mod findings;
#[path = "../examples/longest_waits.rs"]
mod longest_waits;
#[path = "../examples/slowest_wave.rs"]
mod slowest_wave;

fn sample() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(folder.path()).unwrap();
    folder
}

#[test]
fn the_examples_answer() {
    let sample = sample();
    assert!(findings::findings(sample.path()).unwrap().contains("  up to "));
    assert!(slowest_wave::slowest_waves(sample.path()).unwrap().contains("the slowest wave took"));
    assert!(longest_waits::longest_waits(sample.path(), "gemm").unwrap().contains("s_waitcnt"));
    assert!(longest_waits::longest_waits(sample.path(), "softmax").is_err());
}

#[test]
fn whole_waves_hold_what_the_statistics_count() {
    let sample = sample();
    let dispatch = wavetap::open(sample.path()).unwrap().dispatches.remove(0);
    let (waves, stats) = (dispatch.waves(), wavetap::analyze::stats::Stats::of(&dispatch));
    assert_eq!(waves.verdict, stats.verdict);
    assert_eq!(waves.len() as u64, stats.waves.count);
    assert_eq!(waves.iter().map(|wave| wave.cycles()).sum::<i64>(), stats.waves.cycles);
    let pcs = waves.iter().flat_map(|wave| &wave.executions).filter_map(|execution| execution.pc);
    assert!(std::collections::BTreeSet::from_iter(pcs).iter().eq(stats.instructions.keys()));
}
