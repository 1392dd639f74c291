//! A small capture with known figures, written as the directories that rocprofv3 decodes to.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const BEGIN: i64 = 1000;
const ITERATION: i64 = 416;

/// The instructions of one wave: the loop's four, the one before it and the one after it.
pub const WAVE_INSTRUCTIONS: u64 = 4 * 20 + 2;

pub struct Fixture<'a> {
    /// Added to every name, and to the hottest source line.
    pub suffix: &'a str,
    pub engines: u32,
    /// Whether the directory holds a copy of the source.
    pub snapshot: bool,
}

impl Fixture<'_> {
    pub const PLAIN: Fixture<'static> = Fixture { suffix: "", engines: 1, snapshot: true };

    /// Two dispatches, a short and a long one, with two waves on each engine.
    pub fn write(&self, folder: &Path) {
        self.write_dispatch(&folder.join("ui_output_agent_1_dispatch_1"), "warm_up", 2);
        self.write_dispatch(&folder.join("ui_output_agent_1_dispatch_2"), "sum_rows", 20);
    }

    pub fn source_path(&self) -> String {
        format!("/planted/src/rows{}.hip", self.suffix)
    }

    pub fn source_text(&self) -> String {
        let lines = [
            "float fetch(const float* in, int i) {",
            "  return in[i];",
            "}",
            "void sum_rows(const float* in, int rows) {",
            "  for (int i = 0; i < rows; i++) {",
            "    float value = fetch(in, i);",
            &format!("    total += value; // {}", self.suffix),
            "  }",
            "}",
        ];
        lines.join("\n")
    }

    fn write_dispatch(&self, folder: &Path, kernel: &str, iterations: i64) {
        fs::create_dir_all(folder).unwrap();
        let save = |name: &str, value: Value| fs::write(folder.join(name), value.to_string()).unwrap();
        let kernel = format!("{kernel}{}", self.suffix);
        let end = BEGIN + 20 + iterations * ITERATION;
        let (mut waves, mut occupancy) = (json!({}), json!({"dispatches": {"1": kernel}}));
        for engine in 0..self.engines {
            for simd in 0..2 {
                let name = format!("se{engine}_sm{simd}_sl0_wv0.json");
                let instructions = instructions(iterations);
                let wave = json!({"cu": 1, "simd": simd, "slot": 0, "begin": BEGIN, "end": end, "instructions": instructions});
                save(&name, json!({"wave": wave}));
                waves[engine.to_string()][simd.to_string()] = json!({"0": {"0": [name, BEGIN, end]}});
            }
            let changes = [(BEGIN, 0, 1), (BEGIN, 1, 1), (end, 0, 0), (end, 1, 0)];
            occupancy[engine.to_string()] =
                json!(changes.map(|(time, simd, start)| [time, 1, simd, 0, start, 1]));
            let samples: Vec<_> =
                (BEGIN + 40..end).step_by(40).map(|time| [time, 20, 0, 0, 0, 1, 0]).collect();
            save(&format!("se{engine}_perfcounter.json"), json!({"data": samples}));
        }
        let counters = [format!("SQ_INSTS{}", self.suffix)];
        save("filenames.json", json!({"gfxip": 9, "counter_names": counters, "wave_filenames": waves}));
        save("occupancy.json", occupancy);
        save("code.json", json!({"code": self.code(&kernel)}));
        if self.snapshot {
            let copy = json!("source_0_rows.hip");
            let path = self.source_path();
            save(
                "snapshots.json",
                json!({"/": path[1..].rsplit('/').fold(copy, |tree, name| json!({name: tree}))}),
            );
            fs::write(folder.join("source_0_rows.hip"), self.source_text()).unwrap();
        }
    }

    fn code(&self, kernel: &str) -> Vec<Value> {
        let at = |line: u32| format!("{}:{line}", self.source_path());
        let rows = [
            (0x1000, format!("; {kernel}"), String::new()),
            (0x1000, "s_mov_b32 s0, 0".into(), at(4)),
            (0x1004, "global_load_dword v1, v0, s[2:3]".into(), format!("{} -> {}", at(2), at(6))),
            (0x100c, "s_waitcnt vmcnt(0)".into(), at(7)),
            (0x1010, "v_add_f32 v2, v2, v1".into(), at(7)),
            (0x1014, "s_cbranch_scc1 65531".into(), at(5)),
            (0x1018, "s_endpgm".into(), at(9)),
        ];
        let row = |(line, (address, text, source))| json!([text, 0, line, source, 1, address, 0, 0, 0, 0]);
        rows.into_iter().enumerate().map(row).collect()
    }
}

/// Rows of time, category, stall, duration and line.
fn instructions(iterations: i64) -> Vec<[i64; 5]> {
    let mut rows = vec![[BEGIN, 2, 0, 4, 1]];
    for iteration in 0..iterations {
        let start = BEGIN + 4 + iteration * ITERATION;
        let branch = if iteration + 1 < iterations { 7 } else { 8 };
        let (load, wait) = ([start, 4, 0, 6, 2], [start + 6, 9, 390, 390, 3]);
        rows.extend([load, wait, [start + 396, 6, 8, 12, 4], [start + 408, branch, 0, 8, 5]]);
    }
    rows.push([BEGIN + 4 + iterations * ITERATION, 11, 0, 4, 6]);
    rows
}

/// A process whose one task ran from 1 to 9 µs.
pub fn write_host_events(folder: &Path, task: &str) {
    let event = |kind, time| {
        let location = json!({"file": "main.cpp", "line": 12, "column": 1});
        json!({"event": {"time_ns": time, "thread": 1, "stream": "sycl", "kind": kind, "id": "0x1",
            "instance": 1, "name": task, "location": location}})
    };
    let header = json!({"schema": 1, "pid": 7, "started_unix_ns": 0});
    let log = [header, event("task_begin", 1000), event("task_end", 9000)].map(|line| format!("{line}\n"));
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("events.jsonl"), log.concat()).unwrap();
    let selection = json!({"iterations": "1", "gpus": [], "consecutive": 0});
    let manifest = json!({"schema": 1, "wavetap": "0.1.0", "run": "0", "tool": "sycl", "host": "node", "pid": 7,
        "command": ["main"], "started_unix": 0, "selection": selection});
    fs::write(folder.join("manifest.jsonl"), format!("{manifest}\n")).unwrap();
}
