//! `ui_output_*` directories without their raw traces.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use wavetap_testkit::{Case, case, cases, read};

use crate::support::{Folder, assert_says, csv_numbers, doubts, small_capture, trace};

const DIRECTORY: &str = "ui_output_agent_11_dispatch_2";

pub fn published_directory(case: &Case) -> Option<PathBuf> {
    let entries = fs::read_dir(case.folder.join("published")).ok()?.map(|entry| entry.unwrap().path());
    entries.into_iter().find(|path| path.join("filenames.json").exists())
}

fn write_directory(folder: &Folder, encode: fn(String) -> Vec<u8>) {
    let wave = json!({"cu": 1, "simd": 0, "slot": 0, "begin": 100, "end": 160, "timeline": null,
        "instructions": [[120, 6, 4, 8, 1], [130, 6, 0, 4, 0], [140, 11, 0, 4, 2]]});
    let files = json!({
        "filenames.json": {"gfxip": 9, "counter_names": null,
            "wave_filenames": {"0": {"0": {"0": {"0": ["se0_sm0_sl0_wv0.json", 100, 160]}}}}},
        "code.json": {"code": [
            ["; listed", 0, 0, "", 4, 4096, 0, 0, 0, 0],
            ["v_mov_b32_e32 v0, 0", 0, 1, "a.hip:3 -> a.hip:9", 4, 4096, 1, 8, 4, 20],
            ["s_endpgm", 0, 2, null, 4, 4100, 1, 4, 0, 12],
        ]},
        "occupancy.json": {"0": [[100, 1, 0, 0, 1, 1], [160, 1, 0, 0, 0, 1]], "dispatches": {"1": "listed"}},
        "se0_sm0_sl0_wv0.json": {"wave": wave},
    });
    for (name, contents) in files.as_object().unwrap() {
        folder.write(format!("{DIRECTORY}/{name}"), encode(format!("{contents:#}")));
    }
}

#[test]
fn json_that_went_through_windows_is_read() {
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let folder = Folder::new();
        write_directory(&folder, encode);
        let dispatch = folder.dispatches(". --by line").remove(0);
        assert_eq!(
            dispatch["rows"][0],
            json!({"source": "a.hip:3", "hits": 1, "latency": 8, "stall": 4, "idle": 20})
        );
        assert_eq!(
            (dispatch["kernels"][0]["name"].as_str(), doubts(&dispatch)),
            (Some("listed"), vec!["unmatched"])
        );
    }
}

#[test]
fn raw_traces_come_first_unless_their_code_is_gone() {
    let folder = small_capture();
    write_directory(&folder, String::into_bytes);
    let kernels =
        || folder.dispatches(".").iter().map(|found| found["kernels"][0]["name"].clone()).collect::<Value>();
    assert_eq!(kernels(), json!(["add(float*)"]));

    fs::remove_file(folder.path().join("capture/7_gfx942_code_object_id_4.out")).unwrap();
    assert_eq!(kernels(), json!(["listed"]));
    assert_says(&folder.run("stats .").ok(), &["decoded output"]);
}

#[test]
fn a_damaged_file_is_named() {
    let folder = Folder::new();
    write_directory(&folder, String::into_bytes);
    folder.write(format!("{DIRECTORY}/se0_sm0_sl0_wv0.json"), r#"{"wave": {"cu": 1, "instructions": [[1, 2"#);
    folder.run("stats . --strict").fails_with(3, &["se0_sm0_sl0_wv0.json", "line 1 column"]);

    folder.write(format!("{DIRECTORY}/code.json"), r#"{"code": [["s_nop 0"]]}"#);
    folder.run("stats .").fails_with(1, &["code.json", "row 0"]);
    assert_eq!(folder.write("se0.att", trace(1)).dispatches(".").len(), 1);
}

#[test]
fn a_small_index_cannot_multiply_the_work() {
    let folder = Folder::new();
    write_directory(&folder, String::into_bytes);
    let write_index = |engines: u32| {
        let waves = json!({"0": {"0": {"0": ["se0_sm0_sl0_wv0.json", 100, 160]}}});
        let engines: Value = (0..engines).map(|engine| (engine.to_string(), waves.clone())).collect();
        folder.write(
            format!("{DIRECTORY}/filenames.json"),
            json!({"gfxip": 9, "wave_filenames": engines}).to_string(),
        );
    };
    write_index(200);
    assert_eq!(folder.dispatches(".")[0]["verdict"]["waves_traced"], 1);
    write_index(300);
    folder.run("stats .").fails_with(1, &[DIRECTORY, "at most 256 shader engines, found 300"]);
}

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = Folder::new();
    write_directory(&folder, String::into_bytes);
    fs::File::create(folder.path().join(DIRECTORY).join("code.json")).unwrap().set_len(3 << 30).unwrap();
    folder.run("stats .").fails_with(1, &["code.json", "at most 1073741824 bytes"]);
}

#[test]
fn replayed_waves_give_the_published_totals() {
    for case in cases("gfx9") {
        let Some(directory) = published_directory(&case) else { continue };
        let ours =
            Folder::new().run_with(["stats".as_ref(), directory.as_os_str(), "--format=csv".as_ref()]).ok();
        let ours = csv_numbers(&ours);
        let published: Value = serde_json::from_slice(&read(directory.join("code.json"))).unwrap();
        for row in published["code"].as_array().unwrap() {
            let row = row.as_array().unwrap();
            let key = (
                row[4].as_u64().unwrap(),
                row[5].as_u64().unwrap(),
                row[0].as_str().unwrap().starts_with(';'),
            );
            assert_eq!(ours[&key][..row.len() - 6], row[6..], "{} at {key:?}", case.name);
        }
    }
}

#[test]
fn the_early_form_has_the_occupancy_of_the_raw_trace() {
    let Some(case) = case("gfx950/aiter-triton-fp4gemm-bn128-orig") else { return };
    let raw = Folder::of(&case).dispatches("capture").remove(0);
    let early = Folder::new().run_with([
        "stats".as_ref(),
        case.folder.join("published").as_os_str(),
        "--format=json".as_ref(),
    ]);
    let early = &early.json()["dispatches"][0];
    for field in
        ["/target", "/kernels/0/name", "/kernels/0/waves_seen", "/occupancy/2/peak_waves", "/total/hits"]
    {
        assert_eq!(early.pointer(field).unwrap(), raw.pointer(field).unwrap(), "{field}");
    }
}
