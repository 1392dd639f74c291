//! Text with and without a library, and `wavetap-isa` against llvm-objdump.

mod builtin;
mod suite_llvm;
mod suite_runtime;

use std::fs;

use wavetap_core::Target;
use wavetap_disasm::Disassembler;

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

/// Shows a library every input that amd-dbgapi was given, those that killed it included. Where it
/// answered, `check` gets our text and its text.
fn compare_with_reference(open: impl Fn(Target) -> Option<Disassembler>, mut check: impl FnMut(&str, &str)) {
    let Some(folder) = wavetap_testkit::shared("reference/dbgapi/instructions") else { return };
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let Some(disassembler) =
            open(target(file.file_name().to_str().unwrap().trim_end_matches(".jsonl.zst")))
        else {
            continue;
        };
        for line in serde_json::Deserializer::from_slice(&wavetap_testkit::read(file.path())).into_iter() {
            let line: serde_json::Value = line.unwrap();
            let hex = line["bytes"].as_str().unwrap();
            let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
            let ours = disassembler.text(&(0..hex.len()).step_by(2).map(byte).collect::<Vec<_>>());
            if let Some(theirs) = line["text"].as_str().filter(|_| line["status"] == "SUCCESS") {
                check(&ours, theirs.split("  # ").next().unwrap().trim());
            }
        }
    }
}

fn is_raw(text: &str) -> bool {
    text.contains(" [0x")
}
