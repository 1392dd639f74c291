//! Captures in archives, compressed files, and the pointers that Git LFS leaves.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, LFS_POINTER, assert_says, doubts, small_capture, trace, zstd};

const TRACE: &str = "capture/7_11_shader_engine_0_2.att";
const SECOND_TRACE: &str = "capture/7_11_shader_engine_1_2.att";
const CODE: &str = "capture/7_gfx942_code_object_id_4.out";

/// The one clean dispatch, but for where it lies.
fn result(folder: &Folder, paths: &str) -> Value {
    let [mut dispatch] = folder.dispatches(&format!("{paths} --strict")).try_into().unwrap();
    dispatch["origin"]["path"].take();
    dispatch
}

#[test]
fn an_archive_gives_what_its_folder_does() {
    let folder = small_capture();
    let expected = result(&folder, "capture");
    let packers = [
        "tar cf a.tar capture",
        "tar czf a.tar.gz capture",
        "tar czf a.tgz -C capture .",
        "python3 -m zipfile -c a.zip capture",
    ];
    for packer in packers {
        let Some(folder) = folder.tool(packer) else { return };
        assert_eq!(
            result(folder, packer.split(' ').find(|word| word.starts_with("a.")).unwrap()),
            expected,
            "{packer}"
        );
    }
    folder.write("a.tar.zst", zstd(&folder.bytes("a.tar"))).tool("python3 -m zipfile -c job.zip a.tar.gz");
    for path in
        ["a.tar.zst", "job.zip", "a.zip/capture", &format!("a.tar.gz/{TRACE}"), "job.zip/a.tar.gz/capture"]
    {
        assert_eq!(result(&folder, path), expected, "{path}");
    }
    assert_eq!(folder.dispatches("a.zip")[0]["origin"]["path"], "a.zip/capture");
    folder.run("stats a.zip/other").fails_with(1, &["a.zip/other", "no such file"]);
    assert_says(&folder.run("tokens a.zip").ok(), &["WAVE_START"]);
}

#[test]
fn an_archive_in_a_folder_is_opened_unless_traces_lie_beside_it() {
    let folder = small_capture();
    let Some(folder) = folder.tool("tar czf a.tar.gz capture") else { return };
    let beside = folder.run("stats . --strict --format json");
    assert_says(&beside.stderr, &["did not look into ./a.tar.gz"]);
    assert_eq!(beside.json()["dispatches"].as_array().unwrap().len(), 1);

    fs::remove_dir_all(folder.path().join("capture")).unwrap();
    assert_eq!(folder.dispatches(". --strict")[0]["origin"]["path"], "./a.tar.gz/capture");
}

#[test]
#[cfg(unix)]
fn a_recording_keeps_its_manifest_sources_and_host_events_in_an_archive() {
    let folder = Folder::new();
    let stored = wavetap_testkit::workspace().join("crates/cli/tests/compatibility");
    folder.run("demo -o demo").ok();
    let Some(folder) = folder.tool("tar czf demo.tgz demo") else { return };
    assert_eq!(result(folder, "demo.tgz --by line"), result(folder, "demo --by line"));
    let capture = wavetap::store::open(folder.path().join("demo.tgz")).unwrap();
    let source = capture.dispatches[0].program().source_file("./gemm.hip").unwrap();
    assert!(source.read().unwrap() == folder.bytes("demo/gemm.hip"));

    std::os::unix::fs::symlink(stored, folder.path().join("stored")).unwrap();
    folder.tool("tar chf stored.tar stored");
    let host = |path| folder.run(&format!("stats {path} --format json")).json()["host"].take();
    assert!(host("stored.tar") == host("stored") && !host("stored").is_null());
}

#[test]
fn a_broken_archive_is_never_clean() {
    let folder = small_capture();
    let Some(folder) = folder.tool(&format!("tar cf a.tar {TRACE} {CODE}")) else { return };
    let mut whole = folder.bytes("a.tar");
    whole.truncate(whole.iter().rposition(|&byte| byte != 0).unwrap().next_multiple_of(512));
    let run = folder.write("cut.tar", whole).run("stats cut.tar --strict");
    run.fails_with(3, &["cut.tar", "breaks off", "copy the file again"]);
    assert_says(&run.stdout, &["s_barrier"]);

    folder
        .write("empty.zip", "PK\x03\x04")
        .run("stats empty.zip")
        .fails_with(1, &["empty.zip", "zip data is damaged"]);
    folder.tool(&format!(
        "tar cPf out.tar capture capture/../../{}/{TRACE}",
        folder.path().file_name().unwrap().display()
    ));
    folder.run("stats out.tar --strict").fails_with(3, &["left out 1 name leading out of it"]);
}

#[test]
fn a_compressed_engine_or_code_object_counts_like_the_others() {
    let folder = small_capture();
    let expected = result(folder.write(SECOND_TRACE, trace(2)), "capture");
    folder.write(format!("{SECOND_TRACE}.zst"), zstd(&trace(2)));
    assert_eq!(result(&folder, "capture"), expected, "the copy counts once");
    assert_eq!(result(&folder, &format!("{TRACE} {SECOND_TRACE} {SECOND_TRACE}.zst")), expected);
    assert_eq!(result(folder.remove(SECOND_TRACE), "capture"), expected);
    let Some(folder) = folder.tool(&format!("gzip {TRACE} {CODE}")) else { return };
    assert_eq!(result(folder, "capture"), expected);
}

#[test]
fn an_engine_that_cannot_be_unpacked_is_a_doubt() {
    let folder = small_capture();
    folder.write(format!("{SECOND_TRACE}.xz"), b"\xfd7zXZ\0\0");
    folder.run("stats capture --strict").fails_with(3, &["_1_2.att.xz", "compressed with xz", "unpack it"]);
}

#[test]
fn a_read_error_is_told_and_all_before_it_counts() {
    let folder = small_capture();
    let whole = trace(40);
    let (first, second) = whole.split_at(whole.len() / 2);
    folder.remove(TRACE).write(format!("{TRACE}.zst"), [&zstd(first)[..], &zstd(second)[..20]].concat());
    let dispatch = folder.dispatches("capture").remove(0);
    assert!(
        doubts(&dispatch)[0] == "bad_file" && dispatch["waves"]["count"].as_u64() > Some(10),
        "{dispatch}"
    );
    for filter in ["add", "may_be_in_the_rest"] {
        let run = folder.run(&format!("stats capture --strict --kernel {filter}"));
        run.fails_with(3, &["att.zst", "zstd data is damaged or cut off"]);
    }
}

#[test]
fn every_reader_names_a_git_lfs_pointer() {
    let said = ["Git LFS pointer", "git lfs pull"];
    let alone = [
        "se0.att",
        "a.rgp",
        "a.zip",
        "a.tar.gz",
        "ui/filenames.json",
        "ui/code.json",
        "stats_a.csv",
        wavetap::capture::MANIFEST_FILE,
    ];
    for name in alone {
        Folder::new().write(name, LFS_POINTER).run("stats .").fails_with(1, &[name, said[0], said[1]]);
    }
    let folder = small_capture();
    folder.write(CODE, LFS_POINTER).run("stats capture --strict").fails_with(3, &said);
    folder.run(&format!("stats capture --code 4={CODE}")).fails_with(1, &said);
    folder
        .remove(CODE)
        .write("capture/add.hsaco", LFS_POINTER)
        .run("stats capture --strict")
        .fails_with(3, &said);
}

#[test]
fn a_compressed_rgp_container_is_read() {
    let Some(case) = wavetap_testkit::case("rgp/radv-gfx1100-four-wave") else { return };
    let file = case.folder.join("probe_four_wave.rgp");
    let folder = Folder::new();
    let expected = folder.write("a.rgp", fs::read(file).unwrap()).dispatches("a.rgp").remove(0);
    let Some(folder) = folder.tool("gzip -1 a.rgp") else { return };
    assert_eq!(folder.dispatches(".")[0]["rows"], expected["rows"]);
}
