//! What the plug-in adds to a dispatch that is not traced, in CPU time of the launching thread.
//!
//! It times `hipLaunchKernel` on AMD's real runtime over the simulated driver, with and without the plug-in.
//! The difference includes the runtime's own queue interception and the dispatch's host event.

use std::process::ExitCode;

#[cfg(target_os = "linux")]
fn main() -> ExitCode {
    use wavetap_capture::Request;
    use wavetap_capture::fault::Mailbox;
    use wavetap_simkit::{Simulator, run};

    const TARGET_NS: f64 = 2000.0;
    const ROUNDS: usize = 7;

    let Some(sim) = Simulator::new(&["gfx942"]) else { return ExitCode::SUCCESS };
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
            assert!(outcome.stderr.is_empty(), "{outcome}");
            *best = best.min(outcome.stdout.split(' ').next().unwrap().parse().unwrap());
        }
    }
    let traced = sim.journal().dispatches.iter().filter(|dispatch| dispatch.traced_engines != 0).count();
    assert_eq!(traced, ROUNDS, "the plug-in traces the first launch of each run under `record`");

    let [alone, record, catch] = best;
    println!("launch alone    {alone:5.0} ns");
    println!(
        "under record    {record:5.0} ns  ({:+.0} ns; the target is under {TARGET_NS} ns more)",
        record - alone
    );
    println!("under catch     {catch:5.0} ns  ({:+.0} ns)", catch - alone);
    if record - alone < TARGET_NS { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[cfg(not(target_os = "linux"))]
fn main() -> ExitCode {
    ExitCode::SUCCESS
}
