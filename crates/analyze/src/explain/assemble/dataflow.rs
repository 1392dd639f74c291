//! What dataflow says of the instructions that lose most: who holds them up, and which waits are too strict.

use std::cmp::Reverse;
use std::sync::Arc;

use wavetap_core::Pc;
use wavetap_isa::flow::{Code, Dataflow, Graph, Loosest, WaitNeed};
use wavetap_isa::{Class, Counter};

use crate::explain::graphs::Graphs;
use crate::explain::hardware::Gpu;
use crate::explain::{Cause, Explanation, HeldBy, InstructionCost, Looser, Wait, ratio};

/// A search costs far more than an instruction's other figures, so only so many of each kind are made.
const MOST_SEARCHES: usize = 256;
/// An instruction with a smaller exposed share of the wave time is not looked into.
const SMALLEST_SHARE: f64 = 0.0002;
/// An ALU result is ready within five issues on RDNA, and at once on gfx9 but for slow and matrix opcodes.
const NEAR_PRODUCER: u32 = 4;
/// Twice the slowest matrix opcode. No result or unit keeps a SIMD without work for longer.
const LONGEST_DEPENDENCY: f64 = 128.0;

pub fn add(explanation: &mut Explanation, graphs: &Graphs<'_>, gpu: &Gpu) {
    let smallest = (SMALLEST_SHARE * explanation.traced_cycles() as f64) as u64;
    let mut flows = Flows { graphs, lanes: gpu.lanes, known: Vec::new() };

    let held = |at: &InstructionCost| at.causes.sum_of(Cause::may_be_dependency).exposed;
    let mut losers: Vec<_> = explanation.instructions.iter_mut().filter(|at| held(at) > smallest).collect();
    losers.sort_by_cached_key(|at| Reverse(held(at)));
    for at in losers.into_iter().take(MOST_SEARCHES) {
        at.held_by = flows.held_by(at);
    }
    for wait in explanation.waits.iter_mut().take(MOST_SEARCHES).filter(|wait| wait.cycles.exposed > smallest)
    {
        wait.looser =
            flows.around(wait.site.pc).wait_needs(wait.site.pc).iter().find_map(|need| looser(wait, need));
    }
}

struct Flows<'a> {
    graphs: &'a Graphs<'a>,
    lanes: u32,
    known: Vec<(Arc<Graph>, Dataflow<'a>)>,
}

impl<'a> Flows<'a> {
    fn around(&mut self, pc: Pc) -> &Dataflow<'a> {
        let index =
            self.known.iter().position(|(graph, _)| graph.block_at(pc).is_some()).unwrap_or_else(|| {
                let (graph, program) = (self.graphs.around(pc), self.graphs.program);
                let code_at = move |pc| {
                    program
                        .instruction(pc)?
                        .encoded
                        .map(Code::Encoded)
                        .or_else(|| program.text(pc).map(Code::Text))
                };
                self.known
                    .push((graph.clone(), Dataflow::new(graph, program.generation(), self.lanes, code_at)));
                self.known.len() - 1
            });
        &self.known[index].1
    }

    fn held_by(&mut self, at: &InstructionCost) -> Option<HeldBy> {
        let program = self.graphs.program;
        let producers = self.around(at.site.pc).producers_within(at.site.pc, NEAR_PRODUCER);
        // A load's result is waited for at a wait instruction, and not at its user.
        let is_alu = |pc| {
            program.instruction(pc).is_some_and(|found| {
                matches!(found.class, Class::VectorAlu | Class::ScalarAlu | Class::Matrix)
            })
        };
        let near = producers.found.iter().find(|link| is_alu(link.pc));
        let is_mostly_idle =
            at.causes[Cause::Idle].total > at.causes.sum_of(Cause::may_be_dependency).total / 2;
        match near {
            _ if is_mostly_idle && at.cold_cycles(Cause::Idle) > at.causes[Cause::Idle].total / 2 => {
                Some(HeldBy::Fetch)
            }
            _ if ratio(at.causes.sum_of(Cause::may_be_dependency).exposed, at.hits) > LONGEST_DEPENDENCY => {
                is_mostly_idle.then_some(HeldBy::Fetch)
            }
            Some(link) => Some(HeldBy::Producer(link.pc)),
            None if is_mostly_idle => Some(HeldBy::Fetch),
            None => Some(HeldBy::Unit),
        }
    }
}

fn looser(wait: &Wait, need: &WaitNeed) -> Option<Looser> {
    let holds_it_up = match wait.cause {
        Cause::WaitLoad => matches!(need.counter, Counter::Vm | Counter::Load),
        Cause::WaitStore => matches!(need.counter, Counter::Vm | Counter::Vs | Counter::Store),
        Cause::WaitLds => matches!(need.counter, Counter::Lgkm | Counter::Ds),
        _ => false,
    };
    let written = need.written;
    match need.loosest {
        Loosest::Count { count, request, .. } if holds_it_up && count > written => {
            Some(Looser { written, count: Some(count), needed: Some(request) })
        }
        Loosest::Unneeded if holds_it_up => Some(Looser { written, count: None, needed: None }),
        _ => None,
    }
}
