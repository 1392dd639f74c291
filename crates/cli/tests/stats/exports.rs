//! `wavetap export`, checked without outside tools.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use wavetap_testkit::{case, read};

use crate::support::{Folder, assert_says, code_object, small_capture, trace};

pub fn names(folder: &Path) -> BTreeSet<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn the_rocprof_export_reads_back_as_the_same_stats() {
    let small = small_capture();
    let real =
        ["gfx950/hipkittens-mul-d2", "gfx1201/tinygrad-gemm-20260314-9620"].into_iter().filter_map(case);
    for folder in real.map(|case| Folder::of(&case)).chain([small]) {
        let listed = folder.run("export capture --to rocprof -o out").ok();
        let csv = folder.run("stats capture --format csv").ok();
        assert_eq!(folder.read(listed.lines().next().unwrap()), csv);
        assert_eq!(folder.run("stats out --format csv").ok(), csv);

        let [raw, exported] = ["capture", "out"].map(|path| folder.dispatches(path).remove(0));
        for field in ["waves", "occupancy", "total"] {
            assert_eq!(raw[field], exported[field]);
        }
    }
}

#[test]
fn sources_are_copied_on_request_and_only_if_they_look_like_source() {
    let folder = Folder::new();
    let directory = "in/ui_output_agent_1_dispatch_1";
    let code = r#"{"code": [["; k", 0, 0, "", 1, 0, 0, 0], ["s_nop 0", 0, 1, "src/k.hip:1", 1, 0, 1, 4],
        ["s_nop 0", 0, 2, "src/secret.txt:1", 1, 4, 1, 4]]}"#;
    let index = r#"{"gfxip": 9, "wave_filenames": {"0": {"0": {"0": {"0": ["gone.json", 0, 8]}}}}}"#;
    folder.write(format!("{directory}/code.json"), code).write(format!("{directory}/filenames.json"), index);
    folder.write("src/k.hip", "nop();").write("src/secret.txt", "private");

    assert_says(&folder.run("export in --to rocprof -o out").stderr, &["copied the source file", "k.hip"]);
    assert_eq!(
        folder.read("out/ui_output_agent_1_dispatch_1/snapshots.json"),
        r#"{"src":{"k.hip":"source_0_k.hip"}}"#
    );
    assert_eq!(folder.read("out/ui_output_agent_1_dispatch_1/source_0_k.hip"), "nop();");

    folder.run("export in --to rocprof -o out --no-source").ok();
    assert!(!folder.path().join("out/ui_output_agent_1_dispatch_1/source_0_k.hip").exists());
}

#[test]
fn processes_that_share_numbers_get_subfolders() {
    let folder = small_capture();
    folder.write("capture/8_11_shader_engine_0_2.att", trace(1));
    folder.write("capture/8_gfx942_code_object_id_4.out", code_object("gfx942", "../../sub"));
    let run = folder.run("export capture --to rocprof -o out");
    assert_says(&run.stderr, &["process_2/ui_output_agent_11_dispatch_2 is dispatch 2, agent 11, process 8"]);
    assert_eq!(
        folder.dispatches("out").iter().map(|found| found["waves"]["count"].clone()).collect::<Vec<_>>(),
        [3, 1]
    );
}

#[test]
fn a_second_export_replaces_the_first_and_nothing_else() {
    let folder = small_capture();
    folder.write("out/mine.txt", "kept").run("export capture --to rocprof -o out").ok();
    folder
        .write("capture/7_11_shader_engine_0_2.att", trace(1))
        .run("export capture --to rocprof -o out")
        .ok();
    assert!(!folder.path().join("out/ui_output_agent_11_dispatch_2/se0_sm0_sl0_wv1.json").exists());
    assert_eq!(folder.read("out/mine.txt"), "kept");
    let directory = "ui_output_agent_11_dispatch_2";
    let expected = [".written-by-wavetap", "mine.txt", &format!("stats_{directory}.csv"), directory];
    assert!(names(&folder.path().join("out")).iter().eq(expected));
}

#[test]
fn counters_without_names_get_placeholders() {
    let Some(case) = case("gfx950/iree-wave-gemm-perfcounters") else { return };
    let names_exported = |folder: Folder| {
        let listed = folder.run("export capture --to rocprof -o out").ok();
        let index = folder.read(&format!("{}/filenames.json", listed.lines().last().unwrap()));
        serde_json::from_str::<Value>(&index).unwrap()["counter_names"].take()
    };
    let placeholders: Vec<String> = (0..8).map(|index| format!("counter {index}")).collect();
    assert_eq!(names_exported(Folder::of(&case)), json!(placeholders));
    assert_eq!(names_exported(small_capture()), json!([]));
}

#[test]
fn an_unwritable_place_is_named() {
    let folder = small_capture();
    folder.write("file", "");
    for format in ["rocprof", "perfetto", "parquet"] {
        folder
            .run(&format!("export capture --to {format} -o file/out"))
            .fails_with(1, &["cannot write file/out", "help:"]);
    }
}

/// A limit on the size of files fails writes as a full disk does.
#[test]
#[cfg(unix)]
fn a_failed_write_leaves_the_earlier_export_whole() {
    for format in ["rocprof", "perfetto", "parquet"] {
        let folder = small_capture();
        let line = format!("export capture --to {format} -o out/result");
        folder.run(&line).ok();
        let earlier = tree(&folder.path().join("out"));

        folder.write("capture/7_11_shader_engine_0_2.att", trace(500));
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", r#"trap '' XFSZ; ulimit -f 2; exec "$@""#, "sh", env!("CARGO_BIN_EXE_wavetap")]);
        crate::support::run(limited.args(line.split(' ')).current_dir(folder.path()))
            .fails_with(1, &["cannot write"]);
        assert_eq!(tree(&folder.path().join("out")), earlier, "{format}");
    }
}

#[cfg(unix)]
fn tree(path: &Path) -> Vec<(String, Vec<u8>)> {
    if path.is_file() {
        return vec![(path.display().to_string(), read(path))];
    }
    names(path)
        .iter()
        .flat_map(|name| tree(&path.join(name)).into_iter().chain([(name.clone(), vec![])]))
        .collect()
}

#[test]
fn sources_are_copied_out_of_an_archive() {
    let Some(tar) = wavetap_testkit::program("tar") else { return };
    let folder = Folder::new();
    wavetap_demo::write_capture(&folder.path().join("run")).unwrap();
    crate::support::run(
        std::process::Command::new(tar).args(["cf", "run.tar", "run"]).current_dir(folder.path()),
    )
    .ok();
    fs::remove_dir_all(folder.path().join("run")).unwrap();

    folder.run("export run.tar --to rocprof -o out").ok();
    assert_eq!(folder.read("out/ui_output_agent_1_dispatch_1/source_0_gemm.hip"), wavetap_demo::SOURCE);
    folder.run("export run.tar --to perfetto -o run.tar").fails_with(1, &["part of the input"]);
}
