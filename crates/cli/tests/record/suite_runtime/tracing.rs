//! Which dispatches are traced, and what is saved of them.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::Value;
use wavetap::capture::{EngineStatus, find_folders};
use wavetap_simkit::{ALPHA, BETA, Failure, GAMMA, GPUS, PLUGIN, SCALE, run};

use super::machine;
use crate::suite_runtime::{BUFFER_BYTES, capture, command, hits, planted, record, sorted, traced_lds};
use crate::{assert_ends, manifests, source, stats};

#[test]
fn every_gpu_gives_the_planted_counts() {
    for gpu in GPUS {
        let Some(sim) = machine(&[gpu]) else { return };
        let outcome = record(&sim, "", "alpha:2 copy beta:4 alpha:3 scale:1");
        assert_ends(&outcome, 0, &["next, run: wavetap explain out"]);
        assert!(
            outcome.stdout.starts_with("done\n") && outcome.stdout.matches("clean").count() == 3,
            "{outcome}"
        );
        assert_eq!(planted(&sim), [hits(ALPHA, 2), hits(BETA, 4), hits(SCALE, 1)], "{gpu}");
    }
}

#[test]
fn the_manifest_and_host_events_describe_the_run() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    record(&sim, "--se-mask 0x11 --target-cu 2 --kernel scale<float>", "alpha:1 scale:4").succeeded();
    assert_eq!(planted(&sim), [(SCALE.name, 2 * SCALE.hits(4))]);

    let [manifest] = &manifests(&capture(&sim))[..] else { panic!() };
    let [dispatch] = &manifest.dispatches[..] else { panic!("{manifest:?}") };
    assert_eq!(
        (manifest.gpus[0].target.name(), &manifest.process.options["target_cu"]),
        ("gfx942", &2.into())
    );
    assert_eq!(dispatch.kernel, "void scale<float>(float*)");
    assert_eq!(dispatch.grid, [4 * dispatch.workgroup[0], 1, 1]);
    let engines = dispatch.engines.iter().map(|engine| (engine.index, engine.status));
    assert_eq!(Vec::from_iter(engines), [(0, EngineStatus::Complete), (4, EngineStatus::Complete)]);

    let groups = stats(&capture(&sim))["host"]["groups"].take();
    let kinds =
        BTreeSet::from_iter(groups.as_array().unwrap().iter().filter_map(|group| group["kind"].as_str()));
    assert!(kinds.is_superset(&["queue create", "code load", "dispatch"].into()), "{kinds:?}");
}

#[test]
fn two_gpus_each_get_one_buffer_and_only_when_chosen() {
    let steps = "alpha:2 beta:1 gpu:1 alpha:3 gamma:1";
    let both = [hits(ALPHA, 2), hits(BETA, 1), hits(ALPHA, 3), hits(GAMMA, 1)];
    for (options, expected, with_buffers) in [("", &both[..], &[0, 1][..]), ("--gpu 1", &both[2..], &[1])] {
        let Some(sim) = machine(&["gfx1100", "gfx942"]) else { return };
        record(&sim, options, steps).succeeded();
        assert_eq!(planted(&sim), expected);
        let is_buffer = |(_, bytes): &(usize, u64)| bytes.abs_diff(BUFFER_BYTES) < 1 << 20;
        let buffers = sim.journal().vram_allocations.into_iter().filter(is_buffer);
        assert_eq!(sorted(buffers.map(|(gpu, _)| gpu)), with_buffers);
    }
}

#[test]
fn two_queues_take_turns() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    record(&sim, "--iterations all", "stream:1 alpha:1 stream:2 beta:2 stream:1 alpha:3 stream:2 beta:4")
        .succeeded();
    assert_eq!(planted(&sim), [hits(ALPHA, 1), hits(BETA, 2), hits(ALPHA, 3), hits(BETA, 4)]);
    let queues = manifests(&capture(&sim)).remove(0).dispatches.into_iter().map(|dispatch| dispatch.queue);
    assert_eq!(BTreeSet::from_iter(queues).len(), 2);
}

#[test]
fn several_threads_lose_no_dispatch() {
    let Some(sim) = machine(&["gfx1201"]) else { return };
    record(&sim, "--iterations all --no-host-events", "threads:4:repeat:3:beta:2").succeeded();
    assert_eq!(stats(&capture(&sim))["host"], Value::Null);
    assert_eq!(planted(&sim), [hits(BETA, 2); 12]);
}

#[test]
fn child_processes_and_ranks_get_their_own_folders() {
    let Some(sim) = machine(&["gfx1030"]) else { return };
    run(command(&sim, "", "alpha:1 sync child:alpha:2,beta:3 gamma:4").env("RANK", "5")).succeeded();
    assert_eq!(
        sorted(planted(&sim)),
        sorted([hits(ALPHA, 1), hits(ALPHA, 2), hits(BETA, 3), hits(GAMMA, 4)])
    );
    let folders = find_folders([capture(&sim)]);
    assert_eq!(folders.len(), 2);
    assert!(folders.iter().all(|folder| folder.file_name().unwrap().to_str().unwrap().starts_with("rank5_")));
}

#[test]
fn code_may_be_loaded_and_unloaded_between_dispatches() {
    for gpu in ["gfx942", "gfx1100"] {
        let Some(sim) = machine(&[gpu]) else { return };
        let steps = "alpha:1 load plugin:2 sync unload beta:3 load plugin:4 sync unload";
        record(&sim, "--iterations all", steps).succeeded();
        assert_eq!(planted(&sim), [hits(ALPHA, 1), hits(PLUGIN, 2), hits(BETA, 3), hits(PLUGIN, 4)], "{gpu}");
    }
}

#[test]
fn patterns_and_iterations_choose_the_dispatches() {
    let choices = [
        (
            "--kernel-include-regex a$ --kernel-exclude-regex ^beta --kernel-iteration-range [2-3]",
            vec![hits(ALPHA, 2), hits(ALPHA, 3)],
        ),
        ("--kernel beta --consecutive 2", vec![hits(BETA, 1), hits(ALPHA, 2)]),
    ];
    for (options, expected) in choices {
        let Some(sim) = machine(&["gfx942"]) else { return };
        record(&sim, options, "alpha:1 beta:1 alpha:2 beta:2 alpha:3 alpha:4").succeeded();
        assert_eq!(planted(&sim), expected, "{options}");
        let traced = sim.journal().dispatches.iter().filter(|dispatch| dispatch.traced_engines != 0).count();
        assert_eq!(traced, expected.len());
    }
}

#[test]
fn choosing_nothing_is_a_loud_failure_that_lists_the_kernels() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let reasons = [
        ("--kernel gemm", "no kernel matched"),
        ("--iterations 9", "chosen iterations"),
        ("--gpu 3", "chosen GPUs"),
    ];
    for (options, reason) in reasons {
        let outcome = record(&sim, options, "alpha scale");
        assert_ends(&outcome, 1, &[reason, "\n  alpha", "\n  void scale<float>(float*)\n", "help: "]);
    }
    assert_ends(&record(&sim, "", "sync"), 1, &["launched no kernel"]);
}

#[test]
fn dispatches_that_finished_before_a_kill_or_abort_are_whole() {
    for (ending, status) in [("kill", 137), ("abort", 134), ("exit:9", 9)] {
        let Some(sim) = machine(&["gfx1100"]) else { return };
        let outcome = record(&sim, "", &format!("alpha:2 beta:3 sync {ending}"));
        assert_ends(&outcome, status, &["next, run: wavetap explain out"]);
        assert_eq!(planted(&sim), [hits(ALPHA, 2), hits(BETA, 3)], "{ending}");
    }
}

#[test]
fn a_traced_kernel_that_traps_spoils_no_earlier_one() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let outcome = run(command(&sim, "", "alpha:2 sync trap").env("HIP_SKIP_ABORT_ON_GPU_ERROR", "0"));
    assert_ends(&outcome, 134, &["warning: trap", "could not be traced"]);
    assert_eq!(planted(&sim), [hits(ALPHA, 2)]);
}

#[test]
fn a_full_buffer_is_a_warning_and_a_memory_error_a_failure() {
    let cases = [
        (Failure::FullBuffer, EngineStatus::BufferFull, 0, "buffer full"),
        (Failure::MemoryError, EngineStatus::MemoryError, 1, "memory error"),
    ];
    for (failure, engine_status, status, message) in cases {
        let Some(sim) = machine(&["gfx1100"]) else { return };
        let sim = sim.inject(failure, ALPHA.name);
        assert_ends(&record(&sim, "", "alpha:8 beta"), status, &[message]);
        let dispatches = manifests(&capture(&sim)).remove(0).dispatches;
        let statuses = dispatches.iter().map(|dispatch| dispatch.engines[0].status);
        assert_eq!(Vec::from_iter(statuses), [engine_status, EngineStatus::Complete]);
    }
}

#[test]
fn a_hung_trace_gives_a_message_and_the_program_goes_on() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let sim = sim.inject(Failure::Hang, BETA.name);
    let outcome = record(&sim, "--kernel beta --timeout 2", "alpha beta sync");
    assert_ends(&outcome, 1, &["warning: beta", "1 of 1 chosen dispatches could not be traced"]);
    assert!(outcome.stdout.starts_with("done\n"), "{outcome}");
}

#[test]
fn a_full_disk_gives_a_message_and_the_program_goes_on() {
    let Some((sim, clang)) = machine(&["gfx942"]).zip(wavetap_testkit::program("clang-22")) else {
        return;
    };
    let library = sim.folder().join("full_disk.so");
    run(Command::new(clang).args(["-shared", "-fPIC", "-o"]).arg(&library).arg(source("full_disk.c")))
        .succeeded();
    let mut command = command(&sim, "", "alpha:2 sync beta gamma");
    let driver = command.get_envs().find(|variable| variable.0 == "LD_PRELOAD").unwrap().1.unwrap();
    let preloads = [driver, library.as_os_str()].join(":".as_ref());

    let outcome = run(command.env("LD_PRELOAD", preloads));
    assert_ends(&outcome, 1, &["No space left on device", "the capture is incomplete", "free some space"]);
    assert!(outcome.stdout.starts_with("done\n"), "{outcome}");
    assert_eq!(planted(&sim), [hits(ALPHA, 2)]);
}

#[test]
fn an_earlier_capture_is_never_overwritten() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    record(&sim, "", "alpha:2").succeeded();
    let earlier = find_folders([capture(&sim)]).remove(0);
    let contents =
        || sorted(fs::read_dir(&earlier).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()));
    let before = contents();

    let outcome = record(&sim, "", "alpha:3");
    assert_ends(&outcome, 0, &["next, run: wavetap explain out/"]);
    assert!(outcome.stdout.contains("Recorded 1 trace "), "{outcome}");
    assert!(contents() == before);
    assert_eq!(sorted(planted(&sim)), [hits(ALPHA, 2), hits(ALPHA, 3)]);
}

#[test]
fn a_trace_shows_the_lds_that_the_launch_added() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    record(&sim, "", "lds:4096").succeeded();
    assert_eq!(traced_lds(&sim), 4096);
}
