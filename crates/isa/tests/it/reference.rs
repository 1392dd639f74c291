//! Every instruction that amd-dbgapi was asked about.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use wavetap_core::Target;
use wavetap_isa::{Access, Class, WaitCounts, branch_target_of_text, decode};

#[derive(Deserialize)]
struct Line {
    address: String,
    bytes: String,
    status: String,
    size: Option<usize>,
    information: Option<Information>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Information {
    target: Option<String>,
}

fn number(text: &str) -> u64 {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).unwrap()
}

/// What differs between the library's answer and ours, from bytes or from its text.
fn difference(target: Target, line: &Line) -> Option<String> {
    let bytes: Vec<_> =
        (0..line.bytes.len()).step_by(2).map(|at| number(&line.bytes[at..at + 2]) as u8).collect();
    let decoded = decode(target, &bytes);
    let text = line.text.as_deref().filter(|_| line.status == "SUCCESS")?;
    let Ok(ours) = decoded else { return Some(format!("{decoded:?}")) };
    let address = number(&line.address);
    let their_target = line.information.as_ref().and_then(|it| it.target.as_deref()).map(number);
    let checks = [
        ("size", Some(ours.size()) == line.size),
        ("mnemonic", Some(ours.mnemonic()) == text.split_whitespace().next()),
        ("known", ours.is_known()),
        ("class", ours.class() == Class::of_mnemonic(text)),
        ("access", ours.access() == Access::of_text(text)),
        ("waits", ours.wait_counts() == WaitCounts::of_text(text)),
        ("target", their_target.is_none() || ours.branch_target(address) == their_target),
        ("target of text", ours.branch_target(address) == branch_target_of_text(text, address)),
    ];
    let (what, _) = checks.iter().find(|(_, holds)| !holds)?;
    Some(format!("{what}: {} of {} bytes", ours.mnemonic(), ours.size()))
}

#[test]
fn every_valid_line_agrees_and_no_other_panics() {
    let Some(folder) = wavetap_testkit::shared("reference/dbgapi/instructions") else { return };
    let (mut valid, mut differences) = (0, BTreeMap::new());
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let target: Target =
            file.file_name().to_str().unwrap().trim_end_matches(".jsonl.zst").parse().unwrap();
        for line in serde_json::Deserializer::from_slice(&wavetap_testkit::read(file.path())).into_iter() {
            let line: Line = line.unwrap();
            valid += usize::from(line.status == "SUCCESS");
            if let Some(difference) = difference(target, &line) {
                differences
                    .insert(difference, format!("{target} {} {:?} {:?}", line.bytes, line.size, line.text));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(valid > 88_000, "only {valid} valid lines");
}
