//! What needs no runtime: the environment, signals, statuses and mistakes.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::tempdir;
use wavetap_simkit::{Outcome, run};

use crate::{assert_ends, wavetap};

fn record(options: &[&str], script: &str) -> Outcome {
    let folder = tempdir().unwrap();
    run(wavetap(folder.path()).args(["record", "-o", "out"]).args(options).args(["--", "sh", "-c", script]))
}

fn request(options: &[&str]) -> Value {
    let mut request: Value =
        serde_json::from_str(&record(options, "printenv WAVETAP_REQUEST").stdout).unwrap();
    request["run"].take();
    request
}

#[test]
fn a_program_that_never_loads_the_tool_is_a_loud_failure() {
    assert_ends(&record(&[], "true"), 1, &["error: nothing was recorded", "wavetap doctor"]);
    assert_ends(&record(&["--sycl"], "true"), 1, &["error: no SYCL events", "XPTI_FRAMEWORK_DISPATCHER"]);
}

#[test]
fn the_programs_own_failure_is_passed_on() {
    assert_ends(&record(&[], "exit 42"), 42, &["the program exited with status 42"]);
    assert_ends(&record(&[], "kill -KILL $$"), 137, &["the program was killed by SIGKILL"]);
}

#[test]
fn a_signal_goes_to_the_program_and_the_report_still_comes() {
    for signal in ["-TERM", "-USR1"] {
        let folder = tempdir().unwrap();
        let mut command = wavetap(folder.path());
        let script = "trap 'exit 7' TERM USR1; echo ready; for i in $(seq 600); do sleep 0.1; done";
        command.args(["record", "-o", "out", "--", "sh", "-c", script]);
        let mut launcher = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(launcher.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

        run(Command::new("sh").args(["-c", &format!("kill {signal} {}", launcher.id())])).succeeded();
        let output = launcher.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(7));
        assert!(String::from_utf8_lossy(&output.stderr).contains("the program exited with status 7"));
    }
}

#[test]
fn the_tool_joins_the_users_own_and_rocprofiler_register_cannot_suppress_it() {
    let folder = tempdir().unwrap();
    let mut command = wavetap(folder.path());
    command.env("HSA_TOOLS_LIB", "theirs.so").env("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "0");
    let variables = ["HSA_TOOLS_LIB", "HSA_TOOLS_ROCPROFILER_V1_TOOLS", "WAVETAP_OUTPUT"];
    let outcome = run(command.args(["record", "-o", "out", "--", "printenv"]).args(variables));

    let [tools, forced, output] = Vec::from_iter(outcome.stdout.lines())[..] else { panic!("{outcome}") };
    let ours = tools.strip_prefix("theirs.so \"").and_then(|rest| rest.strip_suffix('"')).unwrap();
    assert!(fs::read(ours).unwrap().starts_with(b"\x7fELF"));
    assert_eq!(forced, "1");
    assert_eq!(output, folder.path().canonicalize().unwrap().join("out").to_str().unwrap());
}

#[test]
fn rocprofv3s_spellings_mean_the_same_as_ours() {
    let words = |line: &'static str| Vec::from_iter(line.split_whitespace());
    let ours = request(&words(
        "--kernel gemm --exclude tail --iterations 1,4-6 --gpu 0,2 --target-cu 3 --se-mask 17 --simd 2 \
         --buffer-size 64M --counter SQ_INSTS_VALU --counter SQ_INSTS_LDS:3 --counter-period 4 --serialize-all",
    ));
    let mut theirs = words(
        "--att --kernel-trace --att-library-path /a /b --kernel-include-regex gemm --kernel-exclude-regex tail \
         --kernel-iteration-range [1] [4-6] --att-gpu-index 0,2 --att-target-cu 3 --att-shader-engine-mask 0x11 \
         --att-simd-select 0x2 --att-buffer-size 0x4000000 --att-perfcounter-ctrl 4 --att-serialize-all TRUE",
    );
    theirs.extend(["--att-perfcounters", "SQ_INSTS_VALU SQ_INSTS_LDS:0x3"]);
    assert_eq!(request(&theirs), ours);
    let selection = json!({"include": "gemm", "exclude": "tail", "iterations": "1,4-6", "gpus": [0, 2], "consecutive": 1});
    assert_eq!(ours["selection"], selection);
    assert_eq!((&ours["options"]["engine_mask"], &ours["serialize_all"]), (&json!(17), &json!(true)));
    assert_eq!(request(&words("--att-activity 4")), request(&words("--activity --counter-period 4")));
}

#[test]
fn bad_options_are_refused_before_the_program_runs() {
    let mistakes = [
        (["--kernel", "gemm("], "not a regular expression"),
        (["--iterations", "0"], "counted from 1"),
        (["--target-cu", "16"], "0 to 15"),
        (["--att-shader-engine-mask", "0"], "0x1 or more"),
        (["--timeout", "0"], "above 0"),
    ];
    for (options, message) in mistakes {
        let outcome = record(&options, "echo ran");
        assert_ends(&outcome, 2, &[message]);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn a_missing_program_plug_in_or_folder_is_named_with_a_remedy() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    let record = |output, program| {
        let mut command = wavetap(folder.path());
        command.args(["record", "-o", output, "--", program]);
        command
    };
    assert_ends(&run(&mut record("out", "no-such-program")), 1, &["cannot run no-such-program", "help: "]);
    assert_ends(&run(&mut record("file/out", "true")), 1, &["cannot write to file/out", "help: "]);
    let without_plug_ins = run(record("out", "true").env("WAVETAP_PLUGIN_DIR", folder.path()));
    assert_ends(&without_plug_ins, 1, &["libwavetap_hsa_tool.so is not in", "cargo install"]);
}

#[test]
fn json_has_standard_output_to_itself() {
    let outcome = record(&["--format", "json"], "echo chatter");
    assert_ends(&outcome, 1, &["chatter"]);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((&report["schema"], &report["program_status"]), (&json!(1), &json!(0)));
    assert!(report["failure"].as_str().unwrap().contains("no process loaded"));
}

#[test]
fn a_manifest_of_this_run_that_cannot_be_read_is_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let record = |script| run(wavetap(folder.path()).args(["record", "-o", "out", "--", "sh", "-c", script]));
    let outcome = record("mkdir out/broken && echo damaged >out/broken/manifest.jsonl");
    assert_ends(&outcome, 1, &["broken/manifest.jsonl", "part of it cannot be read"]);
    let later = record("true");
    assert!(!later.stderr.contains("broken"), "{later}");
}
