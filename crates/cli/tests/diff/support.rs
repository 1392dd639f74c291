//! Small captures in rocprofv3's decoded form, and the command.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use wavetap_testkit::{Run, run};

const WAVE_SPACING: u64 = 100_000;

pub struct Folder(TempDir);

/// An instruction, its source, and the cycles for which it stalls and then issues.
pub type Line<'a> = (&'a str, &'a str, u64, u64);

/// A load, and a wait for it that makes the wave last for `cycles`.
pub fn waiting(cycles: u64) -> Vec<Line<'static>> {
    vec![("global_load_dword v0, v1, off", "k.hip:1", 0, 4), ("s_waitcnt vmcnt(0)", "k.hip:2", cycles - 4, 0)]
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn run(&self, arguments: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
        run(command.current_dir(self.path()).env("COLUMNS", "120").args(arguments.split(' ')))
    }

    /// The first pair that `diff` gives for these arguments.
    pub fn pair(&self, arguments: &str) -> Value {
        self.run(&format!("diff {arguments} --format json")).json()["dispatches"][0].take()
    }

    /// One workgroup, whose two waves last for `cycles`.
    pub fn one_workgroup(&self, name: &str, cycles: u64) -> &Self {
        self.capture(name, "kernel", &[&[waiting(cycles), waiting(cycles)]])
    }

    /// Workgroups run one after another. Their waves all run the same instructions.
    pub fn capture(&self, name: &str, kernel: &str, workgroups: &[&[Vec<Line<'_>>]]) -> &Self {
        let directory = self.path().join(name).join("ui_output_agent_1_dispatch_1");
        fs::create_dir_all(&directory).unwrap();
        let write =
            |name: &str, content: Value| fs::write(directory.join(name), content.to_string()).unwrap();
        let mut code = vec![json!([format!("; {kernel}"), 0, 0, "", 1, 256, 0, 0, 0, 0])];
        for (&(text, source, ..), line) in workgroups[0][0].iter().zip(1..) {
            code.push(json!([text, 0, line, source, 1, 252 + 4 * line, 0, 0, 0, 0]));
        }
        let (mut index, mut occupancy) = (json!({}), Vec::new());
        for (workgroup, id) in workgroups.iter().zip(0..) {
            for (lines, simd) in workgroup.iter().zip(0..) {
                let (begin, mut instructions) = (id * WAVE_SPACING, Vec::new());
                let end = lines.iter().zip(1..).fold(begin, |time, (&(text, _, stall, issue), line)| {
                    let category = match &text[..2] {
                        "gl" => 4,
                        "s_" => 9,
                        _ => 6,
                    };
                    instructions.push(json!([time, category, stall, stall + issue, line]));
                    time + stall + issue
                });
                let file = format!("se0_sm{simd}_sl0_wv{id}.json");
                let wave = json!({"cu": 1, "simd": simd, "slot": 0, "id": id, "begin": begin, "end": end,
                    "instructions": instructions, "timeline": []});
                write(&file, json!({"wave": wave}));
                index["0"][simd.to_string()]["0"][id.to_string()] = json!([file, begin, end]);
                occupancy.extend([[begin, 1, simd, 0, 1, 1], [end, 1, simd, 0, 0, 1]]);
            }
        }
        occupancy.sort_unstable();
        write("filenames.json", json!({"gfxip": 9, "version": "3.0.0", "wave_filenames": index}));
        write("code.json", json!({"code": code}));
        write("occupancy.json", json!({"0": occupancy, "dispatches": {"1": kernel}}));
        self
    }
}
