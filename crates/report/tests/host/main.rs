//! The table of host events.

use std::fs;

use wavetap_analyze::host::Summary;
use wavetap_report::{Style, host};

const LOG: &str = r#"{"schema":1,"pid":9,"started_unix_ns":0}
{"event":{"time_ns":0,"thread":1,"stream":"sycl","kind":"edge_create","id":"0x1","instance":1,"name":"read"}}
{"event":{"time_ns":0,"thread":1,"stream":"sycl","kind":"edge_create","id":"0x1","instance":2,"name":"read"}}
{"event":{"time_ns":10,"thread":1,"stream":"sycl","kind":"wait_begin","id":"0x2","instance":1,"name":"queue.wait","location":{"file":"a.cpp","line":7,"column":0}}}
{"event":{"time_ns":2510,"thread":2,"stream":"sycl","kind":"diagnostic","id":"0x3","instance":1,"name":"bad\u001b[2J"}}
"#;

#[test]
fn spans_come_before_points_and_one_that_never_ended_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("events.jsonl"), LOG).unwrap();
    fs::write(folder.path().join("manifest.jsonl"), "").unwrap();
    let mut text = Vec::new();
    host::write(&mut text, &Summary::load(&[folder.path()]), 1, Style::PLAIN).unwrap();
    insta::assert_snapshot!(String::from_utf8(text).unwrap(), @r"
    Host: 4 events
      2 edge, 1 diagnostic, 1 wait

      count   total  longest  event       name          source
          1  2.5 µs   2.5 µs  wait        queue.wait    a.cpp:7
          1                   diagnostic  bad\u{1b}[2J
      and 1 more row
      never ended: wait queue.wait at a.cpp:7
    ");
}
