//! The command on the cores that AMD's debugger library was asked about.

use std::fs;
use std::path::Path;

use serde_json::Value;
use wavetap_testkit::{read, shared};

use crate::crash;

fn json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&read(path)).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Unpacks the pair of cores if the case has one, or else its only file.
fn unpack(case: &Path) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = fs::read_dir(case).unwrap().map(|file| file.unwrap().path()).collect();
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let has_pair = paths.iter().any(|path| name(path).starts_with("gpucore"));
    for path in paths.iter().filter(|path| name(path).contains(if has_pair { "core." } else { ".core" })) {
        fs::write(folder.path().join(name(path)), read(path)).unwrap();
    }
    folder
}

#[test]
fn the_waves_in_the_json_are_those_that_amd_lists() {
    let Some(cores) = shared("reference/dbgapi/cores") else { return };
    let mut waves = 0;
    for case in list(&json(cores.join("index.json"))) {
        let name = case["name"].as_str().unwrap();
        let outcome = crash(unpack(&cores.join(name)).path(), &[".", "--format", "json"]);
        let theirs = json(cores.join(name).join("expected.json.zst"));
        if list(&theirs["waves"]).is_empty() {
            assert!(matches!(outcome.status, 0 | 1) && !outcome.stderr.is_empty(), "{name}");
            continue;
        }
        let fields = |wave: &Value| {
            ["id", "pc", "exec", "lane_count", "workgroup_coord", "stop_reasons"].map(|key| wave[key].clone())
        };
        let [ours, theirs] =
            [&outcome.json(), &theirs].map(|all| Vec::from_iter(list(&all["waves"]).iter().map(fields)));
        assert_eq!(ours, theirs, "{name}");
        waves += ours.len();
    }
    assert_eq!(waves, 844);
}

#[test]
fn faults_come_first_and_each_group_has_its_source_frames() {
    let Some(cores) = shared("reference/dbgapi/cores") else { return };
    for name in ["gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"] {
        let ours = crash(unpack(&cores.join(name)).path(), &[".", "--format", "json"]).json();
        let planted = json(cores.join(name).join("inputs.json.zst"));
        let groups = list(&ours["groups"]);
        assert!(groups.is_sorted_by_key(|group| list(&group["stop_reasons"]).is_empty()));
        assert_eq!(groups[0]["stop_reasons"][0], "MEMORY_VIOLATION");
        for group in groups {
            let id = &ours["waves"][group["waves"][0].as_u64().unwrap() as usize]["id"];
            let wave = list(&planted["waves"]).iter().find(|wave| wave["wave_id"] == *id).unwrap();
            let reasons = group["stop_reasons"].to_string();
            let is_trap = reasons.contains("TRAP") || reasons.contains("BREAKPOINT");
            let lines =
                |frames| Vec::from_iter(list(frames).iter().map(|frame| frame["line"].as_u64().unwrap_or(0)));
            let expected = &wave[if is_trap { "source_before_pc" } else { "source" }];
            assert_eq!(lines(&group["source"]), lines(expected), "{name}: wave {id}");
        }
    }
}

#[test]
fn one_wave_has_the_registers_lds_and_scratch_that_amd_reads() {
    let Some(case) = shared("reference/dbgapi/cores/gfx1201") else { return };
    let ours = &crash(unpack(&case).path(), &[".", "--wave", "1", "--format", "json"]).json()["waves"][0];
    let theirs = &json(case.join("expected.json.zst"))["waves"][0];
    assert_eq!(ours["registers"], theirs["registers"]);
    for (space, ours) in [("local", &ours["lds"]), ("private_lane", &ours["scratch"][0])] {
        let start = list(&theirs["memory"]).iter().find(|read| read["space"] == space).unwrap();
        assert!(ours.as_str().unwrap().starts_with(start["bytes"].as_str().unwrap()), "{space}");
    }
}
