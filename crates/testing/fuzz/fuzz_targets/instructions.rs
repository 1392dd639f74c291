//! Instructions, as bytes and as text. The first byte picks the GPU.
#![no_main]

use std::collections::BTreeMap;
use std::sync::Arc;

use libfuzzer_sys::fuzz_target;
use wavetap::core::{GpuAddress, Pc, Target};
use wavetap::dbgapi::Architecture;
use wavetap::decode::Line;
use wavetap::isa::flow::{self, Code, Dataflow, Graph, Node};
use wavetap::isa::{self, Access, Class, RegisterSet, WaitCounts};

fn as_bytes(target: Target, bytes: &[u8]) {
    Line::from_bytes(target, bytes);
    let Ok(instruction) = isa::decode(target, bytes) else { return };
    assert!((4..=bytes.len()).contains(&instruction.size()));
    assert!(!instruction.mnemonic().is_empty());
    instruction.is_valid(target);
    instruction.wait_counts();
    instruction.branch_target(u64::MAX);
    instruction.written_registers(64);
    instruction.bytes_per_lane();
    for used in [32, 64].into_iter().filter_map(|lanes| instruction.register_use(lanes)) {
        assert!(used.writes.contains(used.partial), "{used:?}");
        assert_eq!(used.reads.iter().map(RegisterSet::from).collect::<RegisterSet>(), used.reads);
    }
    let operands: Vec<_> =
        instruction.operands().map(|operand| (operand.kind(), operand.to_string())).collect();
    if let Some(text) = instruction.text().map(|text| text.to_string()) {
        assert!(text.starts_with(instruction.mnemonic()));
        assert!(operands.iter().all(|(_, operand)| text.contains(operand)));
    }
    instruction.memory_operands(target).map(|operands| operands.registers());
    let architecture = Architecture::from_name(target.name());
    if let Some(Ok(classified)) = architecture.map(|it| it.instruction(GpuAddress(!3), bytes)) {
        classified.kind();
        classified.can_execute_displaced();
    }
}

/// Every other instruction is given as text.
fn as_function(target: Target, bytes: &[u8]) {
    let decoded = isa::instructions(target, bytes).take(256);
    let code: BTreeMap<_, _> =
        decoded.filter_map(|(at, it)| Some((Pc::new(1, at as u64), it.ok()?))).collect();
    let graph = Arc::new(Graph::of_listing(code.iter().map(|(&pc, it)| (pc, Node::of(it, pc)))));
    let code_at = |pc: Pc| {
        let instruction = *code.get(&pc)?;
        let is_text = pc.address % 8 == 4;
        Some(if is_text { Code::Text(instruction.text()?.to_string()) } else { Code::Encoded(instruction) })
    };
    let generation = target.generation();
    let dataflow = Dataflow::new(graph, generation, generation.usual_wave_size(), code_at);
    for &pc in code.keys().take(32) {
        let _ = (dataflow.first_uses(pc), dataflow.producers(pc), dataflow.wait_needs(pc));
    }
}

fn as_text(target: Target, text: &str) {
    flow::register_use_of_text(target.generation(), text, 64);
    Line::from_text(text, u64::MAX);
    Class::of_mnemonic(text);
    Access::of_text(text);
    WaitCounts::of_text(text);
    isa::text_with_branch_target(text, u64::MAX);
    isa::bytes_per_lane_of_text(text);
}

fn samples() -> impl Iterator<Item = Vec<u8>> {
    let lines = ["s_waitcnt vmcnt(1) lgkmcnt(0)", "s_wait_loadcnt_dscnt 0x102", "s_cbranch_scc1 65529 // x"];
    lines.into_iter().map(|line| [b"\0", line.as_bytes()].concat())
}

fuzz_target!(init: wavetap_fuzz::seeds::plant("instructions", samples), |input: &[u8]| {
    let Some((&gpu, bytes)) = input.split_first() else { return };
    let target = Target::all().nth(usize::from(gpu) % Target::all().count()).unwrap();
    as_bytes(target, bytes);
    as_function(target, bytes);
    as_text(target, &String::from_utf8_lossy(bytes));
});
