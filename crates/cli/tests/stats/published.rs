//! The rocprof export against what AMD's tools published. Each `departure` function takes out one of the
//! differences that docs/exports.md lists; all else must be equal.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};
use wavetap_testkit::{Case, cases, read};

use crate::decoded::published_directory;
use crate::exports::names;
use crate::support::Folder;

type Files = BTreeMap<String, Value>;

fn load(directory: &Path) -> Files {
    let parse = |name: String| (name.clone(), serde_json::from_slice(&read(directory.join(name))).unwrap());
    names(directory).into_iter().map(parse).collect()
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

fn rows(value: &mut Value) -> &mut Vec<Value> {
    value.as_array_mut().unwrap()
}

#[test]
fn the_export_equals_the_published_files() {
    for case in cases("gfx9").iter().filter(|case| !case.name.contains("aiter")) {
        let Some(directory) = published_directory(case) else { continue };
        let folder = Folder::of(case);
        folder.run("export capture --to rocprof -o out").ok();
        let mut ours = load(&folder.path().join("out").join(directory.file_name().unwrap()));
        let mut published = load(&directory);

        for files in [&mut ours, &mut published] {
            check_and_remove_states(files);
            departure_in_kernel_ids(files.get_mut("occupancy.json").unwrap());
            departure_in_counter_names(files.get_mut("filenames.json").unwrap());
        }
        departure_in_realtime(&mut ours, &published);
        let lines =
            departures_in_code(ours.get_mut("code.json").unwrap(), published.get_mut("code.json").unwrap());
        departure_in_wave_ends(&mut ours.get_mut("filenames.json").unwrap()["wave_filenames"]);

        assert!(ours.keys().eq(published.keys()), "{}", case.name);
        for ((name, ours), published) in ours.iter_mut().zip(published.values_mut()) {
            if name.contains("_wv") {
                departures_in_wave(ours, published, &lines);
            } else if name.contains("perfcounter") {
                departure_in_empty_samples(case, name, rows(&mut ours["data"]), rows(&mut published["data"]));
            }
            assert!(ours == published, "{} {name}:\n{ours}\n{published}", case.name);
        }
    }
}

/// The `wstates` files follow from the timelines, by one rule on both sides.
fn check_and_remove_states(files: &mut Files) {
    let mut changes = BTreeMap::<i64, BTreeMap<i64, i64>>::new();
    for wave in files.values().filter_map(|file| file.get("wave")) {
        for (state, times) in spans(wave) {
            *changes.entry(state).or_default().entry(times.start).or_default() += 1;
            *changes.entry(state).or_default().entry(times.end).or_default() -= 1;
        }
    }
    for (state, changes) in changes {
        let name = format!("wstates{state}.json");
        let counts: Vec<i64> = (1..=changes.len()).map(|taken| changes.values().take(taken).sum()).collect();
        let times: Vec<_> = changes.keys().collect();
        assert_eq!(files.remove(&name), Some(json!({"name": name, "state": counts, "time": times})));
    }
}

fn spans(wave: &Value) -> impl Iterator<Item = (i64, Range<i64>)> {
    wave["timeline"].as_array().unwrap().iter().scan(number(&wave["begin"]), |time, span| {
        let start = std::mem::replace(time, *time + number(&span[1]));
        Some((number(&span[0]), start..*time))
    })
}

/// rocprofv3 numbers kernels over the whole process, so compare their names.
fn departure_in_kernel_ids(occupancy: &mut Value) {
    let kernels = occupancy["dispatches"].take();
    for row in occupancy.as_object_mut().unwrap().values_mut().filter_map(Value::as_array_mut).flatten() {
        row[5] = kernels[row[5].to_string()].clone();
    }
}

/// They are not in the trace.
fn departure_in_counter_names(index: &mut Value) {
    index["counter_names"].take();
}

/// Older writers have no such file.
fn departure_in_realtime(ours: &mut Files, published: &Files) {
    ours.retain(|name, _| name != "realtime.json" || published.contains_key(name));
}

/// Today's reference closes more of the gaps between samples with empty ones.
fn departure_in_empty_samples(case: &Case, name: &str, ours: &mut Vec<Value>, published: &[Value]) {
    let engine = name.trim_start_matches("se").trim_end_matches("_perfcounter.json");
    let trace = case.traces.iter().find(|trace| trace.contains(&format!("_engine_{engine}_"))).unwrap();
    let manifest: Value = serde_json::from_slice(&read(case.folder.join("expected/manifest.json"))).unwrap();
    assert_eq!(manifest[trace]["records"]["perf"], ours.len());
    ours.retain(|row| published.contains(row) || (1..5).any(|column| row[column] != 0));
}

fn departure_in_wave_ends(index: &mut Value) {
    match index {
        Value::Object(inner) => inner.values_mut().for_each(departure_in_wave_ends),
        entry => entry[2] = json!(number(&entry[2]) - 4),
    }
}

#[derive(Default)]
struct Lines {
    barriers: BTreeSet<i64>,
    ends: BTreeSet<i64>,
}

fn departures_in_code(ours: &mut Value, published: &mut Value) -> Lines {
    let mut lines = Lines::default();
    for (ours, published) in rows(&mut ours["code"]).iter_mut().zip(rows(&mut published["code"])) {
        // In a workgroup of one wave a barrier leaves one record, then as now.
        if ours[0] == "s_barrier" && ours[6] != published[6] {
            lines.barriers.insert(number(&ours[2]));
            ours[6] = json!(number(&ours[6]) / 2);
            ours[8] = ours[7].clone();
        } else if ours[0] == "s_endpgm" {
            lines.ends.insert(number(&ours[2]));
            [ours, published].into_iter().for_each(|row| rows(row).truncate(7));
        }
    }
    lines
}

fn departures_in_wave(ours: &mut Value, published: &mut Value, lines: &Lines) {
    ours["duration"] = json!(number(&ours["duration"]) - 4);
    ours["wave"]["end"] = json!(number(&ours["wave"]["end"]) - 4);
    let mut retimed = merge_barriers(rows(&mut ours["wave"]["instructions"]), lines);
    ours["num_insts"] = rows(&mut ours["wave"]["instructions"]).len().into();
    ours["num_stitched"] = ours["num_insts"].clone();

    for file in [&mut *ours, &mut *published] {
        let last = rows(&mut file["wave"]["instructions"]).last_mut().unwrap();
        assert!(lines.ends.contains(&number(&last[4])));
        retimed.push(number(&last[0])..i64::MAX);
        *last = json!([last[1], last[2], last[4]]);
    }
    for file in [ours, published] {
        let cycles =
            spans(&file["wave"]).flat_map(|(state, times)| times.step_by(4).map(move |time| (time, state)));
        let kept: Vec<_> =
            cycles.filter(|(time, _)| !retimed.iter().any(|times| times.contains(time))).collect();
        file["wave"]["timeline"] = json!(kept);
    }
}

/// Turns each barrier's two records into one, and gives the times of the first records.
fn merge_barriers(instructions: &mut Vec<Value>, lines: &Lines) -> Vec<Range<i64>> {
    let mut messages = Vec::new();
    instructions.dedup_by(|wait, message| {
        let is_pair = message[1] == 11 && wait[4] == message[4] && lines.barriers.contains(&number(&wait[4]));
        if is_pair {
            messages.push(number(&message[0])..number(&wait[0]));
            let cycles = number(&message[3]) + number(&wait[3]);
            *message = json!([message[0], 9, cycles, cycles, wait[4]]);
        }
        is_pair
    });
    messages
}
