use std::fs;

use tempfile::TempDir;

use crate::{wavetap, with_disassembler};

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("gemm.co"), wavetap_demo::CODE_OBJECT).unwrap();
    folder
}

#[test]
fn a_listing_shows_resources_and_source_lines() {
    let folder = folder();
    let run = with_disassembler("", folder.path(), &["disasm", "gemm.co", "--top", "16"]);
    assert_eq!(run.stderr, "");
    insta::assert_snapshot!(run.ok());
}

#[test]
fn raw_dwords_come_with_their_reason() {
    let run = wavetap(folder().path(), &["disasm", "gemm.co"]);
    assert!(run.stderr.contains("raw dwords, as WAVETAP_DISASSEMBLER is `none`"), "{}", run.stderr);
    assert!(run.ok().lines().any(|line| line.contains("s_cbranch") && line.contains("]  ; to 0x")));
}

#[test]
fn people_see_a_branch_target_and_programs_see_llvms_offset() {
    let folder = folder();
    let output =
        |format| with_disassembler("builtin", folder.path(), &["disasm", "gemm.co", "--format", format]);
    let object = &output("json").json()["code_objects"][0];
    assert_eq!(object["disassembler"], "builtin");
    let instructions = object["functions"][0]["instructions"].as_array().unwrap();
    let branch = instructions.iter().find(|it| it["class"] == "conditional_branch").unwrap();
    let [address, mnemonic, text, target] =
        ["address", "mnemonic", "text", "branch_target"].map(|field| branch[field].as_str().unwrap());
    assert!(text.strip_prefix(mnemonic).unwrap().trim().parse::<u16>().is_ok(), "{text}");
    assert!(output("csv").ok().contains(text));
    assert!(output("table").ok().contains(&format!("{address}  {mnemonic} {target}\n")));
}

#[test]
fn a_library_that_cannot_be_loaded_is_named_once_and_the_built_in_text_is_shown() {
    let folder = folder();
    let arguments = ["disasm", "gemm.co", "gemm.co"];
    let run = with_disassembler("./libLLVM-absent.so", folder.path(), &arguments);
    let warning = "WAVETAP_DISASSEMBLER names ./libLLVM-absent.so, but it cannot be loaded";
    assert_eq!(run.stderr.matches(warning).count(), 1, "{}", run.stderr);
    assert_eq!(run.ok(), with_disassembler("builtin", folder.path(), &arguments).ok());
}

#[test]
fn a_list_shows_no_code() {
    insta::assert_snapshot!(wavetap(folder().path(), &["disasm", "gemm.co", "--list"]).ok());
}

#[test]
fn json_and_csv_cover_the_whole_kernel() {
    let folder = folder();
    let document = wavetap(folder.path(), &["disasm", "gemm.co", "--format", "json"]).json();
    let kernel = &document["code_objects"][0]["functions"][0];
    let instructions = kernel["instructions"].as_array().unwrap();
    assert_eq!(
        instructions.iter().map(|it| it["size"].as_u64()).sum::<Option<u64>>(),
        kernel["size"].as_u64()
    );
    let branch = instructions.iter().find(|it| it["class"] == "conditional_branch").unwrap();
    assert!(instructions.iter().any(|it| it["address"] == branch["branch_target"]));
    let matrix = instructions.iter().find(|it| it["class"] == "matrix").unwrap();
    assert_eq!(matrix["source"][0]["function"], "multiply");

    let csv = wavetap(folder.path(), &["disasm", "gemm.co", "--format", "csv"]).ok();
    assert_eq!(csv.lines().count(), 1 + instructions.len());
}

#[test]
fn a_bad_file_does_not_hide_a_good_one() {
    let folder = folder();
    fs::write(folder.path().join("empty.co"), "").unwrap();
    let run = wavetap(folder.path(), &["disasm", "empty.co", "gemm.co", "--list"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("empty.co: expected a code object, found an empty file"), "{}", run.stderr);
    assert!(run.stdout.contains("demo_gemm"));
}

#[test]
fn a_pattern_that_matches_nothing_is_an_error() {
    let run = wavetap(folder().path(), &["disasm", "gemm.co", "--kernel", "softmax"]);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("--list"), "{}", run.stderr);
}

#[test]
fn a_hand_packed_object_asks_for_the_gpu() {
    let Some(case) = wavetap_testkit::case("gfx1100/tinygrad-ops-20260304-86f6") else { return };
    assert!(wavetap(&case.folder, &["disasm", "kernel.co"]).stderr.contains("--arch"));
    let listing = wavetap(&case.folder, &["disasm", "kernel.co", "--arch", "gfx1100"]).ok();
    assert!(listing.contains("0x114  ds_") && listing.contains("0x11c  ") && !listing.contains(".long"));
}
