//! Each message names the file and the cause, and one bad file hides no other.

use crate::support::{Folder, assert_says, code_object, doubts, small_capture};

#[test]
fn nothing_usable_is_a_failure() {
    let folder = Folder::new();
    folder.write("empty.att", "").write("notes.att", "these are just some notes").write("none/readme.md", "");
    folder.run("stats empty.att").fails_with(1, &["empty.att", "too short", "help:"]);
    folder.run("stats notes.att").fails_with(1, &["notes.att", "not a thread trace", "offset 0"]);
    folder.run("stats .").fails_with(1, &["empty.att", "notes.att"]);
    folder.run("stats none").fails_with(1, &["no thread traces in none", "help:"]);
    folder.run("stats none/readme.md").fails_with(1, &["readme.md", "too short"]);
    folder
        .write("k.hsaco", code_object("gfx942", "add"))
        .run("stats k.hsaco")
        .fails_with(1, &["wavetap disasm"]);
    folder.run("stats absent").fails_with(1, &["cannot read absent"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = small_capture();
    for flag in
        ["--code kernel.co", "--code 0=k.co", "--code-at zz=k.co", "--arch gfx1", "--threads 0", "--by wave"]
    {
        assert_eq!(folder.run(&format!("stats capture {flag}")).status, 2, "{flag}");
    }
    folder.run("stats capture --code 4=absent.co").fails_with(1, &["cannot read absent.co"]);
}

#[test]
fn a_bad_engine_spares_the_others() {
    let folder = small_capture();
    folder.write("capture/7_11_shader_engine_1_2.att", "");
    let dispatch = folder.dispatches("capture").remove(0);
    assert_eq!((doubts(&dispatch), dispatch["waves"]["count"].as_u64()), (vec!["bad_file"], Some(3)));
    folder.run("stats capture --strict").fails_with(3, &["7_11_shader_engine_1_2.att", "too short"]);
}

#[test]
fn a_bad_dispatch_or_path_spares_the_others() {
    let folder = small_capture();
    folder.write("capture/7_11_shader_engine_0_1.att", "not a trace at all");
    let run = folder.run("stats capture absent --strict");
    run.fails_with(3, &["7_11_shader_engine_0_1.att", "absent"]);
    assert_says(&run.stdout, &["add(float*)", "s_barrier"]);
}

#[test]
fn an_unusable_code_object_is_named_and_timing_remains() {
    let folder = small_capture();
    let name = "capture/7_gfx942_code_object_id_4.out";
    for (contents, cause) in [
        (code_object("gfx1100", "add"), "is for gfx1100, but the trace is from a gfx9 GPU"),
        (Vec::new(), "empty"),
        (code_object("gfx942", "add")[..100].to_vec(), "offset"),
    ] {
        let run = folder.write(name, contents).run("stats capture --strict");
        run.fails_with(3, &[name, cause]);
        assert_says(&run.stdout, &["Occupancy:", "(unmatched valu)"]);
    }
}

#[test]
#[cfg(unix)]
fn a_dangling_link_is_reported() {
    let folder = small_capture();
    std::os::unix::fs::symlink("gone", folder.path().join("capture/7_11_shader_engine_1_2.att")).unwrap();
    folder.run("stats capture --strict").fails_with(3, &["cannot read", "7_11_shader_engine_1_2.att"]);
}
