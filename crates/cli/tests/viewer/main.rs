//! `wavetap view`, on the built-in sample.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const WAVETAP: &str = env!("CARGO_BIN_EXE_wavetap");

fn sample() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(&folder.path().join("trace")).unwrap();
    folder
}

fn view(folder: &Path, options: &[&str]) -> Output {
    Command::new(WAVETAP).args(["view", "trace"]).args(options).current_dir(folder).output().unwrap()
}

#[test]
fn it_names_the_page_and_every_embedded_file() {
    let folder = sample();
    let account = |options| String::from_utf8(view(folder.path(), options).stdout).unwrap();

    assert!(account(&[]).contains("embedded the text of 1 source file"));

    fs::rename(folder.path().join("trace/gemm.hip"), folder.path().join("moved.hip")).unwrap();
    let mapped = account(&["--source-map", "gemm.hip=moved.hip"]);
    assert!(mapped.starts_with("wrote report.html") && mapped.contains("embedded the text of 1 source file"));
    assert!(mapped.contains("moved.hip"), "{mapped}");
    assert!(account(&[]).contains("--source-map OLD=NEW"));
    assert!(!account(&["--source-map", "gemm.hip=moved.hip", "--no-source"]).contains("moved.hip"));
}

#[test]
fn the_json_account_states_a_bound() {
    let folder = sample();
    let output = view(folder.path(), &["--format=json", "--max-instructions=100", "-o", "new/page.html"]);
    let account: Value = serde_json::from_slice(&output.stdout).unwrap();

    assert_eq!(account["bytes"], fs::metadata(folder.path().join("new/page.html")).unwrap().len());
    assert!(account["waves_drawn"].as_u64() < account["waves_traced"].as_u64());
    assert!(account["limits"][0].as_str().unwrap().contains("at most 100 of"));
}

#[test]
fn a_map_without_an_equals_sign_is_wrong_usage() {
    assert_eq!(view(sample().path(), &["--source-map", "src"]).status.code(), Some(2));
}

#[cfg(unix)]
#[test]
fn running_out_of_room_leaves_the_earlier_page() {
    let folder = sample();
    fs::write(folder.path().join("report.html"), "earlier").unwrap();

    let limited = "trap '' XFSZ; ulimit -f 16; exec \"$0\" view trace";
    let output = Command::new("sh").args(["-c", limited, WAVETAP]).current_dir(&folder).output().unwrap();

    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write report.html"));
    assert_eq!(fs::read(folder.path().join("report.html")).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_comparison_can_be_a_page_which_replaces_no_input() {
    let folder = sample();
    let diff = |options: &[&str]| {
        Command::new(WAVETAP)
            .args(["diff", "trace", "trace"])
            .args(options)
            .current_dir(&folder)
            .output()
            .unwrap()
    };
    let written = diff(&["-o", "page.html", "--fail-above=0"]);
    assert_eq!((written.status.code(), written.stdout), (Some(0), b"wrote page.html\n".to_vec()));
    assert_eq!(fs::read(folder.path().join("page.html")).unwrap(), diff(&["-o", "-"]).stdout);

    let names = fs::read_dir(folder.path().join("trace")).unwrap().map(|entry| entry.unwrap().path());
    let trace = names.into_iter().find(|path| path.extension().is_some_and(|end| end == "att")).unwrap();
    assert_eq!(diff(&["-o", trace.to_str().unwrap()]).status.code(), Some(1));
    assert_eq!(diff(&["-o", "page.html", "--format=json"]).status.code(), Some(2));
}
