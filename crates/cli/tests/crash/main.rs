//! `wavetap crash`, as a user runs it.

mod cases;
mod reference;
#[cfg(target_os = "linux")]
mod suite_runtime;

use std::fs;
use std::path::Path;
use std::process::Command;

use wavetap_corekit::{BUFFER_SIZE, OUT, Process, Stop, Wave};
use wavetap_testkit::{Run, run};

fn crash(folder: &Path, arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    command.current_dir(folder).env("WAVETAP_DISASSEMBLER", "none").arg("crash").args(arguments);
    run(&mut command)
}

/// `core.100` and `gpucore.100`, with one wave that stores past its buffer.
fn cores() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut process = Process::new("gfx942");
    let wave = Wave::new(process.after_stores(), Stop::PageFault).with_addresses(12, |_| OUT);
    process.waves.push(wave.with_addresses(10, |lane| OUT + BUFFER_SIZE - 8 + 4 * lane));
    process.write(folder.path());
    folder
}

#[test]
fn either_core_or_their_folder_gives_the_line() {
    let folder = cores();
    for path in ["core.100", "gpucore.100", "."] {
        let outcome = crash(folder.path(), &[path]);
        assert!(
            outcome.stdout.contains("the store at kernels.hip:12 in scatter. Lane 2 of"),
            "{}",
            outcome.stdout
        );
        assert!(outcome.stderr.contains("--fault-address"));
    }
    let sure = crash(folder.path(), &["core.100", "--fault-address", "0x7f0010010000", "--format", "json"]);
    assert_eq!(sure.json()["groups"][0]["in_flight"][1]["confidence"], "high");
    assert_eq!((sure.status, sure.stderr.as_str()), (0, ""));
}

#[test]
fn a_lone_gpu_core_says_how_to_get_the_rest() {
    let folder = cores();
    fs::remove_file(folder.path().join("core.100")).unwrap();
    let outcome = crash(folder.path(), &["gpucore.100"]);
    assert_eq!(outcome.status, 0);
    assert!(
        outcome.stdout.contains("gfx942") && outcome.stderr.contains("coredumpctl"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn what_cannot_be_read_fails_with_the_reason_and_a_remedy() {
    let folder = cores();
    fs::write(folder.path().join("core.xz"), b"\xfd7zXZ\0").unwrap();
    fs::write(folder.path().join("empty"), []).unwrap();
    fs::create_dir(folder.path().join("alone")).unwrap();
    fs::copy(folder.path().join("core.100"), folder.path().join("alone/core.100")).unwrap();
    fs::write(folder.path().join("cut.zst"), [0x28, 0xb5, 0x2f, 0xfd, 0]).unwrap();
    fs::create_dir(folder.path().join("clone")).unwrap();
    fs::write(folder.path().join("clone/gpucore.7"), "version https://git-lfs.github.com/spec/v1\n").unwrap();
    let cases: [(&[&str], _, _); 12] = [
        (&["cut.zst"], 1, "damaged or cut off"),
        (&["clone"], 1, "it is a Git LFS pointer"),
        (&["clone/gpucore.7"], 1, "git lfs pull"),
        (&["core.xz"], 1, "unpack it first"),
        (&["empty"], 1, "found an empty file"),
        (&["missing"], 1, "cannot read missing"),
        (&["alone"], 1, "found no GPU core"),
        (&["alone/core.100"], 1, "ulimit -c unlimited"),
        (&["core.100", "--wave", "2"], 1, "there is no wave 2"),
        (&["core.100", "--wave", "1", "--rank", "1"], 1, "there is no rank 1"),
        (&["core.100", "--wave", "1", "--lane", "64"], 2, "there is no lane 64"),
        (&["core.100", "--fault-address", "here"], 2, "hexadecimal"),
    ];
    for (arguments, status, message) in cases {
        let outcome = crash(folder.path(), arguments);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (status, ""), "{arguments:?}");
        assert!(outcome.stderr.contains(message), "{arguments:?}: {}", outcome.stderr);
    }
}

#[test]
fn a_disassembler_that_cannot_be_loaded_is_named_once() {
    let folder = cores();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    let outcome =
        run(command.env("WAVETAP_DISASSEMBLER", "/missing/libLLVM.so").arg("crash").arg(folder.path()));
    let warnings: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("warning")).collect();
    assert!(
        matches!(warnings[..], [warning] if warning.contains("/missing/libLLVM.so")),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stdout.contains("global_store_dword v[10:11], v14, off"), "{}", outcome.stdout);
}
