use std::fs;
use std::process::Command;

#[test]
fn comgr_prints_when_it_is_named() {
    let Some(rocm) = wavetap_testkit::tool("rocm") else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("gemm.co"), wavetap_demo::CODE_OBJECT).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    command.args(["disasm", "gemm.co", "--format", "json"]).current_dir(&folder);
    let output = command.env("WAVETAP_DISASSEMBLER", rocm.join("lib/libamd_comgr.so.2")).output().unwrap();

    let document: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let object = &document["code_objects"][0];
    assert!(object["disassembler"].as_str().unwrap().contains("libamd_comgr"), "{}", object["disassembler"]);
    assert_eq!(object["functions"][0]["instructions"][0]["text"], "s_load_dwordx4 s[8:11], s[0:1], 0x0");
}
