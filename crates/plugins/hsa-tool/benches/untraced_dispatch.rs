//! What the plug-in adds to a dispatch that is not traced, in CPU time of the launching thread.
//!
//! It times `hipLaunchKernel` on AMD's real runtime over the simulated driver, with and without the plug-in.
//! The difference includes the relay between the two queues and the dispatch's host event.

use std::process::ExitCode;

#[cfg(target_os = "linux")]
fn main() -> ExitCode {
    use wavetap_simkit::Release;

    let verdicts = [Release::V6_3, Release::V7].map(is_fast_enough);
    if verdicts.contains(&Some(false)) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// None if the release is not installed.
#[cfg(target_os = "linux")]
fn is_fast_enough(release: wavetap_simkit::Release) -> Option<bool> {
    use wavetap_capture::Request;
    use wavetap_capture::fault::Mailbox;
    use wavetap_simkit::{Simulator, run};

    const TARGET_NS: f64 = 2000.0;
    const ROUNDS: usize = 7;

    let sim = Simulator::on(release, &["gfx942"])?;
    let plugin = std::env::current_exe().unwrap().with_file_name("libwavetap_hsa_tool.so");
    let tool = ("HSA_TOOLS_LIB", plugin.into_os_string());
    let record =
        [Request::new(sim.folder().join("capture")).to_env().as_slice(), std::slice::from_ref(&tool)]
            .concat();
    let catch = vec![Mailbox::new(sim.folder()).to_env(), tool];

    // The variants take turns, so that all meet the same noise, and each keeps its best round.
    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        for (best, variables) in best.iter_mut().zip([Vec::new(), record.clone(), catch.clone()]) {
            let outcome =
                run(sim.command(sim.app()).envs(variables).args(["gamma", "time:20000"])).succeeded();
            assert!(!outcome.stderr.contains("wavetap"), "{outcome}");
            *best = best.min(outcome.stdout.split(' ').next().unwrap().parse().unwrap());
        }
    }
    let traced = sim.journal().dispatches.iter().filter(|dispatch| dispatch.traced_engines != 0).count();
    assert_eq!(traced, ROUNDS, "the plug-in traces the first launch of each run under `record`");

    let [alone, record, catch] = best;
    println!("{}", sim.library("libamdhip64.so").canonicalize().unwrap().file_name()?.display());
    println!("launch alone    {alone:5.0} ns");
    println!(
        "under record    {record:5.0} ns  ({:+.0} ns; the target is under {TARGET_NS} ns more)",
        record - alone
    );
    println!("under catch     {catch:5.0} ns  ({:+.0} ns)", catch - alone);
    Some(record - alone < TARGET_NS)
}

#[cfg(not(target_os = "linux"))]
fn main() -> ExitCode {
    ExitCode::SUCCESS
}
