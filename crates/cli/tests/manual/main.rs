//! The manual's commands work as typed, and its links lead somewhere.
//!
//! `sh` blocks are run. `console` blocks show commands that need a GPU or a program of the reader's, so
//! only their flags are checked.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const WAVETAP: &str = env!("CARGO_BIN_EXE_wavetap");

fn pages() -> Vec<(PathBuf, String)> {
    let root = wavetap_testkit::workspace();
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root.join("README.md")]);
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn lines_of_blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let blocks = page.split("```").skip(1).step_by(2).map(str::lines);
    blocks.filter_map(move |mut lines| (lines.next()? == language).then_some(lines)).flatten()
}

#[test]
fn commands_run() {
    let mut search_path = vec![Path::new(WAVETAP).parent().unwrap().to_owned()];
    search_path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    let mut count = 0;
    for (path, page) in pages() {
        let folder = tempfile::tempdir().unwrap();
        // CI and the install suite run the cargo commands.
        for line in lines_of_blocks(&page, "sh").filter(|line| !line.starts_with("cargo ")) {
            let mut shell = Command::new("sh");
            shell.args(["-c", line]).current_dir(&folder).env("TMPDIR", folder.path());
            let output = shell.env("PATH", env::join_paths(&search_path).unwrap()).output().unwrap();
            let finds_no_gpu = line.starts_with("wavetap doctor") && output.status.code() == Some(1);
            let complaint = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() || finds_no_gpu, "{}: {line}\n{complaint}", path.display());
            count += 1;
        }
    }
    assert!(count > 20);
}

#[test]
fn commands_that_need_a_gpu_use_flags_that_exist() {
    for (path, page) in pages() {
        for line in lines_of_blocks(&page, "console").filter_map(|line| line.strip_prefix("$ wavetap ")) {
            let arguments = line.split_whitespace().take_while(|&word| word != "--" && word != "#");
            let output = Command::new(WAVETAP).args(arguments).arg("--help").output().unwrap();
            assert!(output.status.success(), "{}: {line}", path.display());
        }
    }
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.parent().unwrap().join(target).exists(), "{}: {target}", path.display());
        }
    }
}
