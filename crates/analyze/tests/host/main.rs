//! Host events, from logs that are written by hand.

use std::fs;
use std::path::Path;

use serde_json::json;
use wavetap_analyze::host::{Extent, Summary, Timeline};

/// Each event is its time, thread, kind and instance.
fn write_log(root: &Path, name: &str, started: u64, events: &[(u64, u32, &str, u64)], tail: &str) {
    let folder = root.join(name);
    fs::create_dir(&folder).unwrap();
    let line = |&(time_ns, thread, kind, instance): &(u64, u32, &str, u64)| {
        let event = json!({
            "time_ns": time_ns, "thread": thread, "stream": "sycl", "kind": kind, "id": "0x1", "instance": instance,
            "name": "work", "location": {"file": "a.cpp", "line": 7, "column": 0},
            "detail": (kind == "allocate_end").then(|| json!({"type": "memory", "address": "0x10", "size": 64})),
        });
        format!("{}\n", json!({ "event": event }))
    };
    let header = json!({"schema": 1, "pid": 9, "started_unix_ns": started});
    let events = String::from_iter(events.iter().map(line));
    fs::write(folder.join("events.jsonl"), format!("{header}\n{events}{tail}")).unwrap();
    fs::write(folder.join("manifest.jsonl"), "").unwrap();
}

#[test]
fn spans_add_up_across_processes_and_the_longest_come_first() {
    let root = tempfile::tempdir().unwrap();
    let events = [
        (0, 1, "task_begin", 1),
        (1, 1, "signal", 1),
        (2, 1, "allocate_begin", 1),
        (5, 1, "allocate_end", 1),
    ];
    write_log(root.path(), "a", 0, &[&events[..], &[(10, 1, "task_end", 1)]].concat(), "");
    write_log(root.path(), "b", 0, &events, "");

    let summary = Summary::load(&[root.path()]);
    let totals =
        summary.groups.iter().map(|g| (g.kind, g.count, g.unfinished, g.total_ns, g.longest_ns, g.bytes));
    let expected = [
        ("task", 2, 1, Some(15), Some(10), 0),
        ("allocate", 2, 0, Some(6), Some(3), 128),
        ("signal", 2, 0, None, None, 0),
    ];
    assert_eq!(Vec::from_iter(totals), expected);
    assert_eq!((summary.logs, summary.events, summary.groups[0].source.as_deref()), (2, 6, Some("a.cpp:7")));
}

#[test]
fn threads_that_share_an_id_and_instance_keep_their_own_ends() {
    let root = tempfile::tempdir().unwrap();
    let events =
        [(0, 1, "wait_begin", 1), (1, 2, "wait_begin", 1), (3, 1, "wait_end", 1), (9, 2, "wait_end", 1)];
    write_log(root.path(), "a", 0, &events, "");
    let activities = Timeline::load(&[root.path()], 10).processes.remove(0).activities;
    let spans = activities.iter().map(|activity| (activity.thread, activity.duration_ns, activity.extent));
    assert_eq!(Vec::from_iter(spans), [(1, 3, Extent::Span), (2, 8, Extent::Span)]);
}

#[test]
fn processes_share_one_clock_and_the_limit() {
    let root = tempfile::tempdir().unwrap();
    let events = [(1, 1, "signal", 1), (2, 1, "signal", 2), (3, 1, "signal", 3)];
    write_log(root.path(), "early", 1000, &events, "");
    write_log(root.path(), "late", 1500, &events, "");
    let timeline = Timeline::load(&[root.path()], 4);
    let starts = timeline.processes.iter().flat_map(|process| &process.activities).map(|each| each.start_ns);
    assert_eq!((Vec::from_iter(starts), timeline.left_out), (vec![1, 2, 501, 502], 2));
}

#[test]
fn damage_and_a_full_disk_are_warnings_and_the_rest_is_kept() {
    let root = tempfile::tempdir().unwrap();
    write_log(
        root.path(),
        "a",
        0,
        &[(u64::MAX, 1, "task_begin", 1), (0, 1, "task_end", 1)],
        "\"out_of_space\"\n{\"ev",
    );
    let summary = Summary::load(&[root.path()]);
    assert_eq!(summary.events, 1);
    assert!(summary.warnings[0].ends_with("events.jsonl: the disk filled, so later events are lost"));
    assert!(summary.warnings[1].contains("events.jsonl: line 5: "));
}
