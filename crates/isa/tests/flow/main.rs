//! Control flow, wait counters and dataflow.

mod compiled;
mod counters;
mod graph;
mod links;
mod simulated;
mod waits;

use std::sync::Arc;

use wavetap_core::{Generation, Pc};
use wavetap_isa::flow::{Code, Dataflow, Graph, Node};
use wavetap_isa::{Class, branch_target_of_text};

/// In these listings every instruction takes four bytes, so a branch counts lines from the next one.
fn pc(line: usize) -> Pc {
    Pc::new(1, 4 * line as u64)
}

fn line(pc: Pc) -> usize {
    pc.address as usize / 4
}

fn graph(lines: &[&str]) -> Graph {
    Graph::reachable_from(pc(0), |pc| {
        let text = lines.get(line(pc))?;
        let branch_target = branch_target_of_text(text, pc.address).map(|address| Pc::new(1, address));
        Some(Node { size: 4, class: Class::of_mnemonic(text), branch_target })
    })
}

fn dataflow<'a>(generation: Generation, lines: &'a [&str]) -> Dataflow<'a> {
    let code_at = |pc| Some(Code::Text(lines[line(pc)].to_owned()));
    Dataflow::new(Arc::new(graph(lines)), generation, generation.usual_wave_size(), code_at)
}
