//! A program runs as it would without us, however it uses its queues.

use std::collections::BTreeMap;

use wavetap_simkit::{ALPHA, BETA, Failure, Simulator, run};

use super::machine;
use crate::suite_runtime::{command, hits, planted};
use crate::{WAVETAP, with_private_cache};

const SLOW: Failure = Failure::Slow { millis: 1000 };

/// Runs the steps alone, under `record` and under `catch`. Each must give the same output and status, and have
/// the GPU run the same kernels.
fn assert_unharmed(sim: &Simulator, variables: &[(&str, &str)], options: &str, steps: &str) {
    let mut alone = sim.command(sim.app());
    alone.args(steps.split(' '));
    let mut catch = with_private_cache(sim.command(WAVETAP));
    catch.args(["catch", "--no-core", "--"]).arg(sim.app()).args(steps.split(' '));

    let mut seen = 0;
    let runs = [alone, command(sim, options, steps), catch].map(|mut command| {
        let outcome = run(command.envs(variables.iter().copied())).succeeded();
        let mut kernels = BTreeMap::<String, u32>::new();
        for dispatch in sim.journal().dispatches.into_iter().skip(seen).inspect(|_| seen += 1) {
            *kernels.entry(dispatch.kernel).or_default() += 1;
        }
        // HIP chooses between its kernels and the copy engines by which are busy.
        kernels.retain(|kernel, _| !kernel.starts_with("__amd_"));
        (outcome.stdout.split("\nRecorded ").next().unwrap().to_owned(), kernels)
    });
    assert_eq!(runs[0].0, "done\n");
    assert!(runs.iter().all(|other| *other == runs[0]), "{runs:?}");
}

#[test]
fn a_hundred_thousand_launches_behind_a_slow_kernel() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    let sim = sim.inject(SLOW, BETA.name);
    assert_unharmed(&sim, &[], "--no-host-events --iterations 1,20000,100000", "beta repeat:100000:alpha");
    assert_eq!(planted(&sim), [hits(BETA, 1), hits(ALPHA, 1), hits(ALPHA, 1), hits(ALPHA, 1)]);
}

#[test]
fn a_ring_of_256_in_which_every_dispatch_becomes_many_packets() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let sim = sim.inject(SLOW, BETA.name);
    let small_ring = [("ROC_AQL_QUEUE_SIZE", "256")];
    assert_unharmed(&sim, &small_ring, "--serialize-all --iterations 1,500-539", "beta repeat:700:alpha");
    assert_eq!(planted(&sim).len(), 42);
}

#[test]
fn a_large_graph() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let sim = sim.inject(SLOW, BETA.name);
    // The earlier launches make the graph's end wrap round the ring.
    assert_unharmed(&sim, &[], "--kernel alpha --iterations 1,9000", "repeat:7500:gamma sync graph:9000");
    assert_eq!(planted(&sim), [hits(ALPHA, 1); 2]);
}

#[test]
fn a_copy_without_sdma_behind_a_traced_kernel() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let sim = sim.inject(SLOW, BETA.name);
    assert_unharmed(&sim, &[("HSA_ENABLE_SDMA", "0")], "", "download sync beta download copy");
    assert_eq!(planted(&sim), [hits(BETA, 1)]);
}

#[test]
fn cooperative_launches() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    assert_unharmed(&sim, &[], "--iterations all", "cooperative beta cooperative");
    assert_eq!(planted(&sim), [hits(ALPHA, 2), hits(BETA, 1), hits(ALPHA, 2)]);
}

#[test]
fn memory_from_a_pool() {
    let Some(sim) = machine(&["gfx1201"]) else { return };
    assert_unharmed(&sim, &[], "--kernel alpha", "pooled alpha pooled");
    assert_eq!(planted(&sim), [hits(ALPHA, 1)]);
}

#[test]
fn many_threads_and_streams_in_a_seeded_mix() {
    for (seed, ring) in [(1, "16384"), (2, "256")] {
        let Some(sim) = machine(&["gfx942"]) else { return };
        let steps = format!("threads:8:mix:{seed}:24");
        assert_unharmed(&sim, &[("ROC_AQL_QUEUE_SIZE", ring)], "--iterations 1,3,5-8", &steps);
        assert!(crate::manifests(&sim.folder())[0].dispatches.len() >= 20);
    }
}
