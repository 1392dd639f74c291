//! The forms of the result.

use std::process::Stdio;

use crate::support::{Folder, code_object, command, csv_rows, run, small_capture, trace};

/// Without a disassembler, so that the text is the same on every machine.
fn shown(folder: &Folder, line: &str) -> String {
    run(command(folder.path()).args(line.split(' ')).env("WAVETAP_DISASSEMBLER", "none")).ok()
}

#[test]
fn one_dispatch() {
    let folder = small_capture();
    insta::assert_snapshot!("table", shown(&folder, "stats capture"));
    insta::assert_snapshot!("json", shown(&folder, "stats capture --format json --top 1"));
    insta::assert_snapshot!("csv", shown(&folder, "stats capture --format csv"));
}

#[test]
fn several_dispatches() {
    let folder = small_capture();
    folder.write("capture/8_11_shader_engine_0_5.att", trace(1));
    insta::assert_snapshot!("several", shown(&folder, "stats capture --by opcode --top 2"));
    insta::assert_snapshot!("kernels", shown(&folder, "stats capture --by kernel"));
    insta::assert_snapshot!("kernels_csv", shown(&folder, "stats capture --by kernel --format csv"));
}

#[test]
fn only_the_csv_counts_a_barrier_twice() {
    let folder = small_capture();
    let row = folder.dispatches("capture --top 1").remove(0)["rows"][0].take();
    assert_eq!(
        (row["instruction"].as_str().unwrap().get(..9), row["hits"].as_u64()),
        (Some("s_barrier"), Some(3))
    );
    assert_eq!(csv_rows(&folder.run("stats capture --top 1 --format csv").ok())[0][3], "6");
}

#[test]
fn names_stay_text() {
    let folder = small_capture();
    folder.write("capture/7_gfx942_code_object_id_4.out", code_object("gfx942", "=say(\"a,b\")\x1b[2J"));
    assert_eq!(
        csv_rows(&folder.run("stats capture --by kernel --format csv").ok())[0][0],
        "'=say(\"a,b\")\\u{1b}[2J"
    );
    assert!(!folder.run("stats capture").ok().contains('\x1b'));
}

#[test]
fn a_table_fits_a_narrow_terminal() {
    let folder = small_capture();
    let table = run(command(folder.path()).args(["stats", "capture"]).env("COLUMNS", "60")).ok();
    assert!(table.lines().all(|line| line.chars().count() <= 60), "{table}");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = small_capture();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ended = run(command(folder.path()).args(["stats", "capture"]).stdout(writer).stderr(Stdio::piped()));
    assert_eq!((ended.status, ended.stderr.as_str()), (0, ""));
}
