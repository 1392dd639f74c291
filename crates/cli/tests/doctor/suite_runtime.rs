use std::process::Command;

use wavetap_simkit::{Failure, GPUS, Outcome, Simulator, run};

use super::{WAVETAP, checks, findings};

fn doctor(sim: &Simulator, arguments: &[&str]) -> Command {
    let mut doctor = sim.command(WAVETAP);
    doctor.env("TMPDIR", sim.folder()).env("XDG_CACHE_HOME", sim.folder().join("cache"));
    doctor.arg("doctor").args(arguments);
    doctor
}

fn self_test(sim: &Simulator, arguments: &[&str]) -> Outcome {
    run(doctor(sim, &["--self-test", "--format", "json"]).args(arguments))
}

#[test]
fn it_describes_the_runtime_the_gpus_and_their_power_state() {
    let Some(sim) = Simulator::new(&["gfx942", "gfx1100"]) else { return };
    let sim = sim.power_level("auto");
    let outcome = run(&mut doctor(&sim, &["--strict", "--format", "json"])).succeeded();

    assert!(findings(&outcome, "runtime")[0].ends_with("/lib/libhsa-runtime64.so.1.14.0"));
    assert_eq!(
        findings(&outcome, "devices"),
        ["ok: /dev/kfd and the render nodes of 2 of 2 GPUs can be opened"]
    );
    let gpus = [
        "ok: GPU 0: gfx942 (Simulated GPU), 304 CUs in 32 shader engines on 8 XCCs, firmware 550",
        "ok: GPU 1: gfx1100 (Simulated GPU), 96 CUs in 6 shader engines on 1 XCC, firmware 550",
    ];
    assert_eq!(findings(&outcome, "gpu"), gpus);
    assert_eq!(
        findings(&outcome, "power"),
        [r#"warning: GPU 1 is at power level "auto", where traces may be empty or hang"#]
    );
    assert_eq!(findings(&outcome, "disassembler"), ["ok: built in"]);
    assert!(findings(&outcome, "cores").iter().any(|finding| finding.contains("no GPU core on gfx11")));

    let text = run(&mut doctor(&sim, &[])).succeeded().stdout;
    let command =
        "echo profile_standard | sudo tee /sys/class/drm/renderD129/device/power_dpm_force_performance_level";
    assert!(text.lines().any(|line| line.trim() == command), "{text}");
}

#[test]
fn hidden_gpus_are_blamed_on_the_variable() {
    let Some(sim) = Simulator::new(&["gfx942"]) else { return };
    let outcome = run(doctor(&sim, &["--format", "json"]).env("ROCR_VISIBLE_DEVICES", "5")).succeeded();
    let gpu = checks(&outcome).into_iter().find(|check| check["topic"] == "gpu").unwrap();
    assert!(gpu["status"] == "failed" && gpu["remedy"].as_str().unwrap().contains("ROCR_VISIBLE_DEVICES"));
}

#[test]
fn the_self_test_passes_on_every_kind_of_gpu() {
    let gpus = [&GPUS[..], &["gfx1151", "gfx942"]].concat();
    let Some(sim) = Simulator::new(&gpus) else { return };
    let outcome = self_test(&sim, &[]).succeeded();
    for topic in ["trace", "trap", "fault"] {
        assert_eq!(findings(&outcome, topic).len(), 6, "the second gfx942 is left out: {outcome}");
    }
    assert_eq!(
        findings(&outcome, "trace")[1],
        "ok: GPU 1: all 2024 instructions of 8 traced waves decode to the right PCs"
    );
}

#[test]
fn the_self_test_notices_what_goes_wrong() {
    let cases = [
        (Failure::FullBuffer, "self_test", "trace", "BufferFull"),
        (Failure::MemoryError, "self_test", "trace", "MemoryError"),
        (Failure::Trap, "self_test", "trace", "the kernel trapped"),
        (Failure::Reset, "self_test_trap", "trap", "the GPU was reset"),
        (Failure::Trap, "self_test_store", "fault", "the kernel trapped"),
    ];
    for (failure, kernel, topic, words) in cases {
        let Some(sim) = Simulator::new(&["gfx1100"]) else { return };
        let outcome = self_test(&sim.inject(failure, kernel), &[]);
        let finding = &findings(&outcome, topic)[0];
        assert!(finding.starts_with("failed") && finding.contains(words), "{outcome}");
        assert_eq!(
            checks(&outcome).iter().filter(|check| check["status"] == "failed").count(),
            1,
            "{outcome}"
        );
        assert_eq!(outcome.status.code(), Some(3));
    }
}

#[test]
fn the_self_test_takes_the_chosen_gpu() {
    let Some(sim) = Simulator::new(&["gfx90a", "gfx90a"]) else { return };
    self_test(&sim, &["--gpu", "1"]).succeeded();
    assert_eq!(sim.journal().dispatches.iter().map(|dispatch| dispatch.gpu).collect::<Vec<_>>(), [1, 1, 1]);

    let outcome = self_test(&sim, &["--gpu", "2"]);
    assert!(outcome.status.code() == Some(1) && outcome.stderr.contains("there is no GPU 2"), "{outcome}");
}

#[test]
fn the_self_test_makes_its_queue_as_the_newest_hip_does() {
    let Some(sim) = Simulator::new(&["gfx942"]).and_then(Simulator::with_recent_runtime) else { return };
    self_test(&sim, &[]).succeeded();

    let unseen =
        run(doctor(&sim, &["--self-test", "--format", "json"]).env("WAVETAP_SIM_UNKNOWN_QUEUES", "1"));
    let finding = &findings(&unseen, "trace")[0];
    assert!(finding.starts_with("failed") && finding.ends_with("none of its queues was seen"), "{unseen}");
}
