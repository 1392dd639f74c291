use serde_json::{Value, json};
use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Architecture, Error, InstructionKind, Register};

use crate::reference::{self, bytes, number};

#[test]
fn every_case_is_classified_as_by_amd() {
    let Some(folder) = reference::folder("instructions") else { return };
    let (mut compared, mut differences) = (0, Vec::new());
    for (architecture, lines) in reference::per_target(&folder) {
        for line in lines {
            let ours = classify(architecture, &line);
            if matches!(line["status"].as_str(), Some("FATAL" | "CRASH")) {
                continue;
            }
            compared += 1;
            if ["status", "size", "kind", "properties", "information", "text"]
                .iter()
                .any(|key| ours[key] != line[key])
            {
                differences.push(format!("{architecture} {line}, but {ours}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}\n{} differ", differences.join("\n"), differences.len());
    assert_eq!(compared, 214_499);
}

fn classify(architecture: Architecture, line: &Value) -> Value {
    let (address, bytes) = (GpuAddress(number(&line["address"])), bytes(&line["bytes"]));
    let instruction = match architecture.instruction(address, &bytes) {
        Ok(instruction) => instruction,
        Err(Error::Misaligned(_)) => return json!({ "status": "ERROR_INVALID_ARGUMENT" }),
        Err(_) => return json!({ "status": "ERROR_ILLEGAL_INSTRUCTION" }),
    };
    // The operand text is LLVM's in both libraries. Ours to get right are the addresses after it.
    let llvm_text = line["text"].as_str().and_then(|text| text.split("  # ").next()).unwrap_or_default();
    let disassembly = architecture.disassemble(address, &bytes, |_| llvm_text.to_owned()).unwrap();
    let (kind, information) = spell(instruction.kind());
    json!({
        "status": "SUCCESS",
        "size": instruction.size(),
        "kind": kind,
        "properties": instruction.properties().bits(),
        "information": information,
        "text": disassembly.to_string(),
    })
}

fn spell(kind: InstructionKind) -> (&'static str, Value) {
    use InstructionKind::*;
    let numbers = |pair: [Register; 2]| pair.map(Register::number);
    match kind {
        DirectBranch { target } => ("DIRECT_BRANCH", json!({ "target": target })),
        DirectBranchConditional { target } => ("DIRECT_BRANCH_CONDITIONAL", json!({ "target": target })),
        IndirectBranch { source } => {
            ("INDIRECT_BRANCH_REGISTER_PAIR", json!({ "source_regnums": numbers(source) }))
        }
        IndirectBranchConditional { source } => {
            ("INDIRECT_BRANCH_CONDITIONAL_REGISTER_PAIR", json!({ "source_regnums": numbers(source) }))
        }
        DirectCall { target, link } => {
            ("DIRECT_CALL_REGISTER_PAIR", json!({ "target": target, "return_regnums": numbers(link) }))
        }
        IndirectCall { source, link } => (
            "INDIRECT_CALL_REGISTER_PAIRS",
            json!({ "source_regnums": numbers(source), "return_regnums": numbers(link) }),
        ),
        Trap { id } => ("TRAP", json!({ "trap_id": id })),
        Sequential => ("SEQUENTIAL", Value::Null),
        Terminate => ("TERMINATE", Value::Null),
        Halt => ("HALT", Value::Null),
        Barrier => ("BARRIER", Value::Null),
        Sleep => ("SLEEP", Value::Null),
        Special => ("SPECIAL", Value::Null),
        _ => ("UNKNOWN", Value::Null),
    }
}

#[test]
fn the_instructions_that_a_debugger_plants_read_back() {
    for architecture in Architecture::all() {
        let read = |bytes: [u8; 4]| architecture.instruction(GpuAddress(0), &bytes).unwrap();
        assert_eq!(read(architecture.breakpoint_instruction()).kind(), InstructionKind::Trap { id: 1 });
        assert_eq!(read(architecture.assert_instruction()).kind(), InstructionKind::Trap { id: 2 });
        assert_eq!(read(architecture.debug_trap_instruction()).kind(), InstructionKind::Trap { id: 3 });
        assert!(read(architecture.terminating_instruction()).is_terminating());
    }
}

#[test]
fn what_reads_or_sets_the_pc_cannot_run_displaced() {
    let gfx1100 = Architecture::from_name("gfx1100").unwrap();
    let displaced =
        |word: u32| gfx1100.instruction(GpuAddress(0), &word.to_le_bytes()).unwrap().can_execute_displaced();
    let (branch, getpc, setpc, call, dealloc) =
        (0xbfa0_0001, 0xbe84_4700, 0xbe80_4804, 0xba04_0001, 0xbfb6_0003);
    assert_eq!([branch, getpc, setpc, call, dealloc].map(displaced), [false; 5]);
    let (nop, interrupt, trap, end) = (0xbf80_0000, 0xbfb6_0001, 0xbf90_0002, 0xbfb0_0000);
    assert_eq!([nop, interrupt, trap, end].map(displaced), [true; 4]);
}
