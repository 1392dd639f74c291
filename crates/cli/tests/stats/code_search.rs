//! Code that no file name ties to the trace: in host programs, bundles and caches, or without a load marker.

use serde_json::Value;
use wavetap_testkit::cases;

use crate::support::{
    Folder, assert_says, code_object, doubts, launched, notes, other_code_object, trace, with_waves, zstd,
};

const TRACE: &str = "run/7_11_shader_engine_0_2.att";

fn bundle(objects: &[(&str, Vec<u8>)]) -> Vec<u8> {
    const INDEX_BYTES: usize = 512;
    let (mut index, mut body) = (b"__CLANG_OFFLOAD_BUNDLE__".to_vec(), Vec::new());
    index.extend((objects.len() as u64).to_le_bytes());
    for (target, object) in objects {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        index.extend(
            [INDEX_BYTES + body.len(), object.len(), id.len()].map(|it| (it as u64).to_le_bytes()).concat(),
        );
        index.extend(id.bytes());
        body.extend_from_slice(object);
    }
    index.resize(INDEX_BYTES, 0);
    [index, body].concat()
}

fn compressed(bundle: &[u8]) -> Vec<u8> {
    const HEADER_BYTES: usize = 24;
    let packed = zstd(bundle);
    let sizes = [HEADER_BYTES + packed.len(), bundle.len()].map(|size| (size as u32).to_le_bytes());
    [b"CCOB\x02\0\x01\0", sizes.as_flattened(), &[0; 8], &packed].concat()
}

fn for_gpus(targets: &[&'static str]) -> Vec<u8> {
    bundle(&Vec::from_iter(targets.iter().map(|&target| (target, code_object(&target[..6], "add")))))
}

fn without_code() -> Folder {
    let folder = Folder::new();
    folder.write(TRACE, trace(2));
    folder
}

#[track_caller]
fn kernel(folder: &Folder, arguments: &str) -> Value {
    folder.dispatches(&format!("{arguments} --strict"))[0]["kernels"][0]["name"].clone()
}

#[test]
fn the_code_that_ran_is_found_in_a_host_program() {
    let folder = without_code();
    let mut first = bundle(&[("gfx942", other_code_object("sub"))]);
    first.resize(4096, 0);
    folder.write("fatbin", [first, compressed(&for_gpus(&["gfx90a", "gfx942", "gfx950"]))].concat());
    let Some(host) = wavetap_testkit::program("true") else { return };
    let Some(folder) =
        folder.tool(&format!("llvm-objcopy-22 --add-section .hip_fatbin=fatbin {} app", host.display()))
    else {
        return;
    };
    for arguments in
        ["run --code 4=app", "run --code-at 0x7f0000000000=app", "run app", "run app --arch gfx950"]
    {
        assert_eq!(kernel(folder, arguments), "add", "{arguments}");
    }
    assert_eq!(
        folder.dispatches("run app")[0]["target"],
        "gfx942",
        "the trace's header tells the GPUs apart"
    );
    folder
        .write("run/venv/libadd.so", folder.bytes("app"))
        .run("stats run --strict")
        .fails_with(3, &["--code 4"]);
    assert_eq!(kernel(folder.write("run/libadd.so.1", folder.bytes("app")), "run"), "add");
    folder
        .run(&format!("stats run --strict --code 4={}", host.display()))
        .fails_with(3, &["holds no GPU code"]);
}

#[test]
fn builds_with_and_without_xnack_count_once() {
    let mut objects =
        [("gfx942:xnack+", code_object("gfx942", "add")), ("gfx942:xnack-", code_object("gfx942", "add"))];
    objects[1].1[0x31] = 2;
    assert_eq!(kernel(without_code().write("run/add.co", compressed(&bundle(&objects))), "run"), "add");
}

#[test]
fn the_variant_that_ran_is_found_in_a_compilers_cache() {
    let folder = without_code();
    folder
        .write(".triton/cache/A/sub.hsaco", other_code_object("sub"))
        .write(".triton/cache/A/sub.json", "{}");
    folder.write(".triton/cache/B/far.hsaco", other_code_object("far"));
    folder
        .run("stats run --strict --code 4=.triton")
        .fails_with(3, &[".triton: none of its code objects fits"]);

    for copy in ["C", "D"] {
        folder.write(format!(".triton/cache/{copy}/add.hsaco"), code_object("gfx942", "add"));
    }
    for arguments in ["run --code 4=.triton/cache", "run .triton"] {
        assert_says(
            &folder.run(&format!("stats {arguments} --strict")).ok(),
            &["C/add.hsaco as code object 4"],
        );
    }
    folder.write(".triton/cache/E/twin.hsaco", code_object("gfx942", "twin"));
    folder
        .run("stats run --strict --code 4=.triton")
        .fails_with(3, &["several", "C/add.hsaco", "E/twin.hsaco"]);
}

fn without_marker(code: Vec<u8>) -> Folder {
    let folder = Folder::new();
    folder.write("se0.att", with_waves(launched(false), 1)).write("kernel.co", code);
    folder
}

#[test]
fn without_a_marker_code_is_placed_where_every_instruction_matches() {
    let folder = without_marker(code_object("gfx942", "add"));
    assert_says(&folder.run("stats . --strict").ok(), &["using ./kernel.co as loaded at 0x7f0000000000"]);
    folder.write("other.co", other_code_object("sub"));
    assert_eq!(kernel(&folder, "."), "add");

    let given = folder.dispatches(". --code-at 0x7f0000000000=kernel.co").remove(0);
    assert_eq!((&given["rows"], notes(&given)), (&folder.dispatches(".")[0]["rows"], vec![]));
    folder
        .run("stats . --strict --code-at 0x7e0000000000=kernel.co")
        .fails_with(3, &["check the load address"]);
    let csv = folder.run("stats . --strict --format csv").ok();
    assert!(csv.lines().nth(1).unwrap().starts_with(&format!("0,{},\"v_mov_b32", 0x7f00_0000_1000_u64)));
}

#[test]
fn code_that_does_not_match_is_only_suggested() {
    let folder = without_marker(other_code_object("sub"));
    assert_eq!(doubts(&folder.dispatches(".")[0]), ["unknown_address", "unmatched"]);
    folder.run("stats . --strict").fails_with(3, &["--code-at 0x7f0000000000=./kernel.co"]);
}

#[test]
fn a_hand_packed_object_is_placed_but_names_no_gpu() {
    let mut hand_packed = code_object("gfx942", "add");
    hand_packed[..0x28].fill(0);
    hand_packed[0x30..0x34].fill(0);
    let folder = without_marker(hand_packed);
    let target = |flags| folder.dispatches(&format!(". --strict{flags}"))[0]["target"].clone();
    assert_eq!([target(""), target(" --arch gfx950")], [Value::Null, "gfx950".into()]);
    folder.run("stats . --strict --code-at 0x7f0000000000=kernel.co").fails_with(3, &["--arch"]);
    folder.run("stats . --strict --code-at 0x7f0000000000=kernel.co --arch gfx942").ok();
}

#[test]
fn real_traces_without_markers_need_no_flags() {
    for case in cases("gfx1").iter().filter(|case| case.name.contains("tinygrad")).step_by(25) {
        let bare = Folder::new();
        case.copy_to(&bare.path().join("capture"));
        let (found, given) =
            (bare.dispatches("capture").remove(0), Folder::of(case).dispatches("capture").remove(0));
        if given["verdict"]["clean"] == true {
            assert_eq!((&found["rows"], doubts(&found)), (&given["rows"], vec![]), "{}", case.name);
        }
    }
}
