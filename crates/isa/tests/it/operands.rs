//! Written registers and memory operands, against the text that LLVM gave amd-dbgapi.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;
use wavetap_core::{Generation, Target};
use wavetap_isa::{Access, Class, Instruction, RegisterSet, decode};

/// Calls `check` on every instruction whose text has no remark, and returns how many it judged.
fn check_all(check: impl Fn(Target, &Instruction, &str) -> Option<bool>) -> Option<usize> {
    let folder = wavetap_testkit::shared("reference/dbgapi/instructions")?;
    let (mut judged, mut wrong) = (0, BTreeMap::new());
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let target: Target = file.file_name().to_str()?.trim_end_matches(".jsonl.zst").parse().unwrap();
        let lines = String::from_utf8(wavetap_testkit::read(file.path())).unwrap();
        for line in lines.lines().filter(|line| line.contains("SUCCESS") && !line.contains([';', '*'])) {
            let line: Value = serde_json::from_str(line).unwrap();
            let (hex, text) = (line["bytes"].as_str()?, line["text"].as_str()?);
            let bytes: Vec<_> = (0..hex.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
                .collect();
            let instruction = decode(target, &bytes).unwrap();
            let verdict = check(target, &instruction, text);
            judged += usize::from(verdict.is_some());
            if verdict == Some(false) {
                wrong.insert(instruction.mnemonic(), format!("{target} {hex} {text}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    Some(judged)
}

fn operands(text: &str) -> Vec<&str> {
    text.split([' ', ',']).filter(|word| !word.is_empty()).skip(1).collect()
}

/// Each register of an operand such as `v3.l` or `s[4:7]`.
fn registers(operand: &str) -> Option<Vec<RegisterSet>> {
    let set = if operand.starts_with('v') { RegisterSet::vectors } else { RegisterSet::scalars };
    let numbers = operand.strip_prefix(['v', 's'])?.split('.').next()?.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    // LLVM prints tuples that run past the last register.
    Some((first.parse().ok()?..=last.parse::<u32>().ok()?.min(255)).map(|index| set(index, 1)).collect())
}

#[test]
fn every_destination_counts_as_written() {
    let judged = check_all(|_, instruction, text| {
        let has_destination = match instruction.class() {
            Class::VectorAlu | Class::Matrix => !text.contains("v_cmpx") && !text.contains("ld_scale"),
            Class::ScalarAlu => {
                !["s_cmp", "s_bitcmp", "s_set", "s_alloc"].iter().any(|it| text.starts_with(it))
            }
            _ => {
                matches!(instruction.access(), Some(Access::Load | Access::AtomicReturn))
                    && !text.contains(" tfe")
            }
        };
        let written =
            instruction.written_registers(if instruction.generation() == Generation::Gfx9 { 64 } else { 32 });
        let first = registers(operands(text).first().filter(|_| has_destination)?)?;
        Some(first.into_iter().all(|register| written.intersects(register)))
    });
    assert!(judged.is_none_or(|judged| judged > 40_000), "{judged:?}");
}

#[test]
fn address_registers_and_offsets_are_those_in_the_text() {
    let judged = check_all(|target, instruction, text| {
        let ours = instruction.memory_operands(target)?;
        let words = operands(text);
        let named = words
            .iter()
            .filter_map(|word| registers(word))
            .flatten()
            .fold(RegisterSet::NONE, |all, one| all | one);
        let plain = (0..256)
            .map(|index| RegisterSet::vectors(index, 1))
            .chain((0..102).map(|index| RegisterSet::scalars(index, 1)));
        let all_are_named =
            plain.filter(|one| one.intersects(ours.registers())).all(|one| one.intersects(named));
        let offset = words.iter().find_map(|word| word.strip_prefix("offset:")?.parse::<i32>().ok());
        let is_flat = ["global", "scratch"].iter().any(|kind| text.starts_with(kind));
        Some(all_are_named && (!is_flat || offset.unwrap_or(0) == ours.offset))
    });
    assert!(judged.is_none_or(|judged| judged > 3_000), "{judged:?}");
}

#[test]
fn an_ordinary_instruction_writes_no_more_than_its_results() {
    let written = |words: &[u32]| {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        decode("gfx942".parse().unwrap(), &bytes).unwrap().written_registers(64)
    };
    let (add_with_carry, store, save_exec) = ([0x3208_0501], [0xdc70_8000, 0x007f_0200], [0xbe84_206a]);
    assert_eq!(written(&add_with_carry), RegisterSet::vectors(4, 1) | RegisterSet::scalars(106, 2));
    assert_eq!(written(&store), RegisterSet::NONE);
    assert_eq!(written(&save_exec), RegisterSet::scalars(4, 2) | RegisterSet::EXEC);
}
