//! Profilers' output that has less than waves with addresses: totals alone, rocprofv2's, and PC sampling.

use serde_json::{Value, json};

use crate::support::{Folder, doubts, notes, small_capture, trace};

const DIRECTORY: &str = "ui_output_agent_11_dispatch_2";
const TABLE: &str = "stats_ui_output_agent_11_dispatch_2.csv";
const CSV: &str = r#""CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"
1,4096,"; k",0,0,0,0,"k"
1,4096,"s_waitcnt vmcnt(0)",4,800,800,0,"a,b.hip:3"
1,4100,"s_endpgm",4,16,0,0,""
"#;

fn code() -> Value {
    json!({"code": [
        ["; k", 0, 0, "k", 1, 4096, 0, 0, 0, 0],
        ["s_waitcnt vmcnt(0)", 0, 1, "a,b.hip:3", 1, 4096, 4, 800, 800, 0],
        ["s_endpgm", 0, 2, "", 1, 4100, 4, 16, 0, 0],
    ]})
}

#[track_caller]
fn assert_totals(folder: &Folder, path: &str) {
    let [dispatch] = folder.dispatches(path).try_into().unwrap();
    let wait = json!({"code_object": 1, "address": "0x1000", "instruction": "s_waitcnt vmcnt(0)",
        "source": "a,b.hip:3", "hits": 4, "latency": 800, "stall": 800, "idle": 0});
    assert_eq!((&dispatch["rows"][0], doubts(&dispatch)), (&wait, vec!["totals_only"]), "{path}");
    assert_eq!(
        (&dispatch["kernels"][0]["name"], &dispatch["kernels"][0]["latency"]),
        (&json!("k"), &json!(816))
    );
}

#[test]
fn a_table_or_a_listing_alone_gives_its_totals_once() {
    let folder = Folder::new();
    assert_totals(folder.write(TABLE, CSV), ".");
    assert_eq!(folder.dispatches(".")[0]["origin"]["dispatch"], 2);
    folder.write(format!("{DIRECTORY}/code.json"), code().to_string()).write("renamed.csv", CSV);
    for path in [
        ".",
        TABLE,
        DIRECTORY,
        &format!("{DIRECTORY}/code.json"),
        "renamed.csv",
        &format!("{TABLE} {DIRECTORY}"),
    ] {
        assert_totals(&folder, path);
    }
}

#[test]
fn the_causes_add_up_when_an_address_is_listed_twice() {
    let mut code = code();
    let wait = code["code"][1].clone();
    code["code"].as_array_mut().unwrap().push(wait);
    let folder = Folder::new();
    folder.write(format!("{DIRECTORY}/code.json"), code.to_string());
    let explanation = &folder.run("explain --format json .").json()["dispatches"][0];
    let causes = explanation["causes"].as_array().unwrap().iter();
    assert_eq!(causes.map(|cause| cause["cycles"].as_u64().unwrap()).sum::<u64>(), 1616);
    assert_eq!(explanation["wave_cycles"], 1616);
}

#[test]
fn a_table_that_a_spreadsheet_saved_is_read_or_its_fault_is_named() {
    let saved = "\u{feff}My run;;\r\n\r\nSource;codeobj;Vaddr;Instruction;Hitcount;Latency;Stall;Idle\r\n\
        ;1;4100;s_endpgm;4;16;0;0\r\n;;;;;;;\r\na,b.hip:3;1;4096;s_waitcnt vmcnt(0);4;800.0;800;0\r\nk;1;4096;\"; k\";0;0;0;0\r\n";
    let folder = Folder::new();
    assert_totals(folder.write(TABLE, saved), ".");
    folder
        .write(TABLE, CSV.replace(",16,", ",1.6E+01,"))
        .run("stats .")
        .fails_with(1, &["line 4", "Latency", "1.6E+01"]);
    folder
        .write("other.csv", "a,b\n")
        .run("stats other.csv")
        .fails_with(1, &["other.csv", "columns CodeObj"]);
}

#[test]
fn the_family_of_totals_follows_from_their_instructions() {
    for (wait, generation) in
        [("s_waitcnt vmcnt(0)", "gfx9"), ("s_delay_alu 0", "gfx11"), ("s_wait_loadcnt 0x0", "gfx12")]
    {
        let dispatches = Folder::new().write(TABLE, CSV.replace("s_waitcnt vmcnt(0)", wait)).dispatches(".");
        assert_eq!(dispatches[0]["generation"], generation);
    }
}

#[test]
fn files_with_such_names_add_no_dispatch_to_a_capture() {
    let folder = small_capture();
    folder.write(TABLE, CSV).write("stats_mine.csv", CSV).write("notes/stats_2024.csv", "a,b\n");
    folder.write("site/code.json", r#"{"name": "a package"}"#);
    assert_eq!(folder.dispatches(". --strict").len(), 1);

    let renamed = Folder::new();
    assert_totals(renamed.write(TABLE, CSV).write("after/code.json", code().to_string()), ".");
}

#[test]
fn a_table_stands_in_for_code_objects_that_are_gone() {
    let folder = small_capture();
    let expected = folder.dispatches(".").remove(0);
    folder
        .write(TABLE, folder.run("stats . --format csv").ok())
        .remove("capture/7_gfx942_code_object_id_4.out");
    let found = folder.dispatches(". --strict").remove(0);
    assert_eq!((&found["rows"], notes(&found)), (&expected["rows"], vec!["listing_used"]));
}

#[test]
fn pc_sampling_is_named_by_every_command() {
    let folder = Folder::new();
    folder.write("ui/filenames.json", r#"{"gfxip": 9, "thread_trace": false, "pc_sampling": true}"#);
    folder
        .write("ui/code.json", code().to_string())
        .write("csv/1_pc_sampling_host_trap.csv", "Sample_Timestamp\n");
    folder.write("bare/code.json", r#"{"code": [["s_nop 0"]], "header": ["ISA", "PC_Issued"]}"#);
    let commands =
        ["stats ui", "stats csv", "stats bare", "explain ui", "tokens ui", "view ui -o a.html", "diff ui ui"];
    commands
        .into_iter()
        .for_each(|line| folder.run(line).fails_with(1, &["output of PC sampling", "wavetap record"]));
}

fn write_rocprofv2(folder: &Folder) {
    let wave = |slot, instructions: Value| json!({"wave": {"simd": 0, "slot": slot, "begin": 0, "end": 90 - slot, "instructions": instructions}});
    let files = json!({
        "filenames.json": {"gfxv": "vega", "se_filenames": [],
            "wave_filenames": {"0": {"0": {"0": {"0": ["a.json", 0, 90]}, "1": {"0": ["b.json", 0, 89]}}}}},
        "code.json": {"code": [
            ["; Begin ATT ASM", 100, 0, "", 0, 0, 0, 0],
            ["; _Z1kv", 100, 0, "", 0, 0, 0, 0],
            ["v_mov_b32 v0, 0", 6, 2, "", 1, 1, 2, 8],
            ["s_waitcnt vmcnt(0)", 9, 3, null, 2, 2, 2, 60],
            ["s_cbranch_scc1 65520", 10, 4, "", 3, 3, 2, 8],
        ]},
        "a.json": wave(0, json!([[0, 6, 0, 4, 2], [4, 9, 0, 30, 3], [34, 7, 0, 4, 4], [40, 6, 0, 4, 2], [44, 9, 0, 30, 3], [74, 8, 0, 4, 4]])),
        "b.json": wave(1, json!([[0, 2, 0, 4, 2], [4, 6, 0, 4, 3]])),
    });
    for (name, contents) in files.as_object().unwrap() {
        folder.write(format!("k_v0_ui/{name}"), contents.to_string());
    }
}

#[test]
fn rocprofv2s_folder_is_read_without_the_waves_that_it_pinned_on_wrong_code() {
    let folder = Folder::new();
    write_rocprofv2(&folder);
    let dispatch = folder.dispatches(".").remove(0);
    let row = |row: &Value| json!([row["instruction"], row["hits"], row["latency"], row["stall"]]);
    let rows: Vec<Value> = dispatch["rows"].as_array().unwrap().iter().take(3).map(row).collect();
    let expected = json!([
        ["s_waitcnt vmcnt(0)", 2, 60, 60],
        ["v_mov_b32 v0, 0", 2, 8, 0],
        ["s_cbranch_scc1 65533", 2, 8, 0]
    ]);
    assert_eq!(Value::from(rows), expected);
    assert_eq!((doubts(&dispatch), notes(&dispatch)), (vec!["unmatched"], vec!["decoded_by_rocprofv2"]));
    assert_eq!((&dispatch["kernels"][0]["name"], &dispatch["generation"]), (&json!("k()"), &json!("gfx9")));

    let [beside_its_trace] = folder.write("k_v0_se0.att", trace(1)).dispatches(".").try_into().unwrap();
    assert_eq!(beside_its_trace["rows"], dispatch["rows"]);
}
