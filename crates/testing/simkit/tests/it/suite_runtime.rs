use std::collections::BTreeSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;

use wavetap_simkit::{Dispatch, Failure, GPUS, Outcome, Release, SCALE, Simulator, run};

const SIGABRT: i32 = 6;

fn app(sim: &Simulator, steps: &str) -> Outcome {
    run(sim.command(sim.app()).args(steps.split(' ')))
}

/// Leaves out HIP's own kernels.
fn dispatches(sim: &Simulator) -> Vec<Dispatch> {
    sim.journal().dispatches.into_iter().filter(|dispatch| !dispatch.kernel.starts_with("__amd_")).collect()
}

#[test]
fn a_hip_program_runs_on_every_gpu() {
    for gpu in GPUS {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        let outcome = app(&sim, "alpha copy scale:3 load plugin unload beta").succeeded();
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("done\n", ""), "{gpu}");
        let kernels: Vec<_> = dispatches(&sim).into_iter().map(|dispatch| dispatch.kernel).collect();
        assert_eq!(kernels, ["alpha", SCALE.name, "plugin", "beta"], "{gpu}");
    }
}

#[test]
fn work_spreads_over_gpus_queues_threads_and_processes() {
    let Some(sim) = Simulator::new(&["gfx942", "gfx1100"]) else { return };
    app(&sim, "alpha stream:1 alpha gpu:1 threads:3:repeat:20:beta child:gamma").succeeded();

    let places = |kernel: &str| -> BTreeSet<_> {
        let chosen = dispatches(&sim).into_iter().filter(|dispatch| dispatch.kernel == kernel);
        chosen.map(|dispatch| (dispatch.process, dispatch.gpu, dispatch.queue)).collect()
    };
    let gpus = |kernel| places(kernel).iter().map(|place| place.1).collect::<Vec<_>>();
    assert_eq!((gpus("alpha"), gpus("beta")), (vec![0, 0], vec![1, 1, 1]));
    assert_ne!(places("alpha").first().unwrap().0, places("gamma").first().unwrap().0);
    assert_eq!(dispatches(&sim).len(), 2 + 60 + 1);
}

#[test]
fn hip_aborts_on_a_trap_an_illegal_instruction_and_a_fault() {
    let cases = [
        ("trap", "HSA_STATUS_ERROR_EXCEPTION"),
        ("illegal", "HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION"),
        ("fault:null", "on address (nil)"),
        ("fault:freed", "Memory access fault"),
        ("fault:past:12", "Memory access fault"),
    ];
    for (gpu, (step, message)) in GPUS.into_iter().zip(cases) {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        let outcome = run(sim.command(sim.app()).args(["alpha", step]).env("AMD_LOG_LEVEL", "1"));
        assert!(
            outcome.status.signal() == Some(SIGABRT) && outcome.stderr.contains(message),
            "{step}: {outcome}"
        );
    }
}

#[test]
fn failures_are_injected_into_the_chosen_kernel() {
    let cases = [(Failure::Trap, "EXCEPTION"), (Failure::Fault, "0xdead0000"), (Failure::Reset, "GPU Hang")];
    for (failure, message) in cases {
        let Some(sim) = Simulator::new(&["gfx1100"]) else { return };
        let sim = sim.inject(failure, "beta");
        let outcome = run(sim.command(sim.app()).args(["alpha", "beta", "gamma"]).env("AMD_LOG_LEVEL", "1"));
        assert!(outcome.status.signal() == Some(SIGABRT) && outcome.stderr.contains(message), "{outcome}");
        assert_eq!(dispatches(&sim).last().unwrap().kernel, "beta");
    }
}

#[test]
fn the_runtime_writes_a_gpu_core_file_with_device_memory() {
    let Some(sim) = Simulator::new(&["gfx942"]) else { return };
    let sim = sim.with_core_files();
    let outcome = app(&sim, "fault:past:12");
    let core = sim.folder().join(format!("gpucore.{}", dispatches(&sim)[0].process));
    let core = fs::read(core).unwrap_or_else(|error| panic!("{error}: {outcome}"));
    assert_eq!((&core[..4], core[18]), (&b"\x7fELF"[..], 224));
    assert!(core.len() > 4 << 20);
}

#[test]
fn every_release_runs_graphs_cooperative_launches_and_pools() {
    for release in [Release::V6_3, Release::V6_4, Release::V7] {
        let Some(sim) = Simulator::on(release, &["gfx90a"]) else { continue };
        let outcome = app(&sim, "graph:3 cooperative pooled download lds:4096").succeeded();
        assert_eq!(outcome.stdout, "done\n", "{release:?}");
        let kernels: Vec<_> = dispatches(&sim).into_iter().map(|dispatch| dispatch.kernel).collect();
        assert_eq!(kernels, ["beta", "alpha", "alpha", "alpha", "alpha", "store", "alpha"], "{release:?}");
    }
}
