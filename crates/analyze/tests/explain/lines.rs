//! Source lines, from a decoded directory whose listing names inlined calls.

use std::fs;

use serde_json::json;
use wavetap_analyze::explain::{Explanation, LineInfo, explain};
use wavetap_store::{Capture, Options};

/// One wave runs one instruction for each source, for this many cycles.
pub fn with_sources(rows: &[(&str, &str, u64)]) -> Explanation {
    let mut code = vec![json!(["; kernel", 0, 0, "", 1, 256, 0, 0, 0, 0])];
    let (mut instructions, mut time) = (Vec::new(), 0);
    for (&(text, source, cycles), line) in rows.iter().zip(1..) {
        code.push(json!([text, 0, line, source, 1, 252 + 4 * line, 1, cycles, 0, 0]));
        instructions.push(json!([time, 6, 0, cycles, line]));
        time += cycles;
    }
    let wave = json!({"cu": 0, "simd": 0, "slot": 0, "id": 0, "begin": 0, "end": time, "instructions": instructions, "timeline": []});
    let index = json!({"0": {"0": {"0": {"0": ["se0_sm0_sl0_wv0.json", 0, time]}}}});

    let folder = tempfile::tempdir().unwrap();
    let directory = folder.path().join("ui_output_agent_1_dispatch_1");
    fs::create_dir(&directory).unwrap();
    for (name, content) in [
        ("filenames.json", json!({"gfxip": 9, "version": "3.0.0", "wave_filenames": index})),
        ("code.json", json!({"code": code})),
        ("occupancy.json", json!({})),
        ("se0_sm0_sl0_wv0.json", json!({"wave": wave})),
    ] {
        fs::write(directory.join(name), content.to_string()).unwrap();
    }
    explain(&Capture::open(&[directory], &Options::default()).unwrap().dispatches[0])
}

#[test]
fn a_caller_includes_what_was_inlined_at_it() {
    let explanation = with_sources(&[
        ("v_mov_b32 v0, 0", "main.hip:10", 4),
        ("v_mov_b32 v0, 0", "lib.h:3 -> main.hip:10", 40),
        ("v_mov_b32 v0, 0", "lib.h:3 -> lib.h:3 -> lib.h:7 -> main.hip:12", 400),
    ]);
    let lines: Vec<_> = explanation
        .lines
        .iter()
        .map(|line| (line.source.to_string(), line.self_cycles, line.inclusive_cycles))
        .collect();
    let expected =
        [("lib.h:3", 440, 440), ("main.hip:10", 4, 44), ("lib.h:7", 0, 400), ("main.hip:12", 0, 400)];
    assert_eq!(lines, expected.map(|(line, own, inclusive)| (line.to_owned(), own, inclusive)));
    assert_eq!(explanation.line_info, LineInfo::Usable);
}

#[test]
fn line_info_that_tells_nothing_apart_is_called_so() {
    let mut rows = vec![("v_mov_b32 v0, 0", "kernel.py:1", 4); 19];
    rows.push(("v_mov_b32 v0, 0", "kernel.py:2", 4));
    assert_eq!(with_sources(&rows).line_info, LineInfo::OneLine);
    assert_eq!(with_sources(&[("v_mov_b32 v0, 0", "", 4)]).line_info, LineInfo::Missing);
}
