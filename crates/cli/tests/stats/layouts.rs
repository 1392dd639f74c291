//! The folder layouts that users have.

use serde_json::{Value, json};

use crate::support::{Folder, assert_says, code_object, doubts, small_capture, trace};

/// Process, agent, dispatch, kernel and traced waves.
fn outline(dispatches: &[Value]) -> Value {
    let row = |dispatch: &Value| {
        let (origin, kernel) = (&dispatch["origin"], &dispatch["kernels"][0]);
        json!([
            origin["process"],
            origin["agent"],
            origin["dispatch"],
            kernel["name"],
            kernel["waves_traced"]
        ])
    };
    dispatches.iter().map(row).collect()
}

fn many_processes() -> Folder {
    let folder = Folder::new();
    folder
        .write("run/host/10_5_shader_engine_0_3.att", trace(1))
        .write("run/host/10_5_shader_engine_31_3.att", trace(2))
        .write("run/host/10_6_shader_engine_0_12.att", trace(4))
        .write("run/host/10_gfx942_code_object_id_4.out", code_object("gfx942", "first"))
        .write("run/host/10_gfx942_code_object_id_5.out", "never ran, so never read")
        .write("run/host/my-run_2_7_5_shader_engine_0_3.att", trace(5))
        .write("run/host/my-run_2_7_gfx942_code_object_id_4.out", code_object("gfx942", "second"));
    folder
}

#[test]
fn each_process_gets_its_own_code_from_any_parent_folder() {
    let folder = many_processes();
    let expected =
        json!([["10", 5, 3, "first", 3], ["10", 6, 12, "first", 4], ["my-run_2_7", 5, 3, "second", 5]]);
    for paths in [".", "run", "run/host", "run run/host ./run/host/10_5_shader_engine_0_3.att"] {
        assert_eq!(outline(&folder.dispatches(&format!("{paths} --strict"))), expected, "{paths}");
    }
}

#[test]
fn a_named_trace_finds_the_code_beside_it() {
    let dispatches = many_processes().dispatches("run/host/10_5_shader_engine_31_3.att --strict");
    assert_eq!(outline(&dispatches), json!([["10", 5, 3, "first", 2]]));
}

#[test]
fn dispatches_are_chosen_by_number_and_kernel() {
    let folder = many_processes();
    assert_eq!(outline(&folder.dispatches(". --dispatch 12")), json!([["10", 6, 12, "first", 4]]));
    assert_eq!(outline(&folder.dispatches(". --kernel ^sec")), json!([["my-run_2_7", 5, 3, "second", 5]]));
    folder.run("stats . --dispatch 4").fails_with(1, &["no dispatch 4", "3, 12"]);
    folder.run("stats . --kernel third").fails_with(1, &["third", "first, second"]);
    folder.run("stats . --format csv").fails_with(2, &["one dispatch", "--dispatch"]);
    assert_eq!(small_capture().dispatches("capture --kernel add(float*)").len(), 1);
}

#[test]
fn a_directory_may_be_named_like_a_trace_in_any_script() {
    let folder = Folder::new();
    folder
        .write("мои прогоны/行列 1.att/se0.att", trace(2))
        .write("мои прогоны/行列 1.att/._se0.att", "macOS");
    let run = folder.run_with(["stats", "мои прогоны", "--format=json"]).json();
    assert_eq!(run["dispatches"][0]["origin"]["path"], "мои прогоны/行列 1.att");
    assert_eq!((&run["dispatches"][0]["waves"]["count"], &run["problems"]), (&json!(2), &json!([])));
}

#[test]
fn rocprofv2_lists_its_code_objects_in_a_text_file() {
    let folder = Folder::new();
    let list =
        "\u{feff}add dispatch[117] GPU[9]: _Z3addPf.kd\r\n0x7f0000000000 0x2000 4 memory1#size=8.out\r\n";
    folder
        .write("add_v0_se0.att", trace(1))
        .write("add_v0_se1.att", trace(1))
        .write("add_v0_kernel.txt", list);
    let without_code = folder.dispatches(".");
    assert_eq!(outline(&without_code), json!([[null, 9, 117, "add(float*)", 2]]));
    assert_eq!(doubts(&without_code[0]), ["missing_code", "unmatched"]);

    folder.write("memory1#size=8.out", code_object("gfx942", "_Z3addPf"));
    folder.run("stats . --strict").ok();
}

#[test]
fn a_lone_code_object_is_used_only_if_no_other_fits() {
    let folder = Folder::new();
    folder.write("7_11_shader_engine_0_2.att", trace(1)).write("add.hsaco", code_object("gfx942", "add"));
    folder.write("other-gpu.hsaco", code_object("gfx1100", "add")).write("slurm-1.out", "a job's log");
    assert_says(&folder.run("stats . --strict").ok(), &["add.hsaco as code object 4"]);

    folder.write("sub.hsaco", code_object("gfx942", "sub"));
    folder.run("stats . --strict").fails_with(3, &["--code 4=FILE"]);
    assert_says(&folder.run("stats . --strict --code 4=sub.hsaco").ok(), &["sub\n"]);
    assert_says(&folder.run("stats . --strict --code-at 0x7f0000000000=sub.hsaco").ok(), &["sub\n"]);
}

#[test]
fn another_process_lends_no_code() {
    let folder = Folder::new();
    folder.write("7_11_shader_engine_0_2.att", trace(1));
    folder.write("8_11_shader_engine_0_2.att", trace(1));
    folder.write("8_gfx942_code_object_id_4.out", code_object("gfx942", "add"));
    for path in [".", "7_11_shader_engine_0_2.att"] {
        assert_eq!(doubts(&folder.dispatches(path)[0]), ["missing_code", "unmatched"]);
    }
}

#[test]
fn a_lone_code_object_may_lie_one_folder_up_or_below_but_not_in_another_run() {
    for (place, is_used) in [("run", true), ("run/host/cache/1a", true), ("other", false)] {
        let folder = Folder::new();
        folder.write("run/host/7_11_shader_engine_0_2.att", trace(1));
        folder.write(format!("{place}/add.hsaco"), code_object("gfx942", "add"));
        assert_eq!(folder.dispatches(".")[0]["verdict"]["clean"], is_used, "{place}");
    }
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_are_followed_and_loops_end() {
        let folder = small_capture();
        symlink("..", folder.path().join("capture/up")).unwrap();
        symlink("self", folder.path().join("capture/self")).unwrap();
        fs::create_dir(folder.path().join("latest")).unwrap();
        symlink("../capture", folder.path().join("latest/run")).unwrap();
        assert_eq!(folder.dispatches("latest --strict").len(), 1);
    }

    #[test]
    fn reading_writes_nothing() {
        let folder = small_capture();
        let capture = folder.path().join("capture");
        fs::set_permissions(&capture, Permissions::from_mode(0o555)).unwrap();
        folder.run("stats capture --strict").ok();
        fs::set_permissions(&capture, Permissions::from_mode(0o755)).unwrap();
        assert_eq!(fs::read_dir(capture).unwrap().count(), 2);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_folder_name_need_not_be_utf8() {
        let folder = small_capture();
        fs::rename(
            folder.path().join("capture"),
            folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9")),
        )
        .unwrap();
        assert_eq!(folder.dispatches(". --strict").len(), 1);
    }
}
