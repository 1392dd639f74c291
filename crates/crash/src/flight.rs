//! The accesses that may have faulted at a PC, and what their address registers are still worth.

use std::cmp::Reverse;
use std::sync::Arc;

use wavetap_core::Pc;
use wavetap_isa::flow::{Code, Dataflow, Graph, Node, Overwrite, RequestKind};
use wavetap_isa::{Access, Class, Counter, Instruction, MemoryOperands, RegisterSet};

use super::Trust;
use super::code::Listing;

/// The counters hold 63, so little is lost beyond this.
const MOST_ACCESSES: usize = 64;

/// An access that may be unfinished.
pub(super) struct Pending {
    pub index: usize,
    pub access: Access,
    pub operands: Option<MemoryOperands>,
    pub is_scalar: bool,
    pub registers: Trust,
    pub lanes_may_differ: bool,
}

/// The dataflow of a function. Its PCs are offsets from the start of the listing.
pub(super) struct Flow<'a> {
    listing: &'a Listing,
    dataflow: Dataflow<'a>,
}

impl<'a> Flow<'a> {
    pub fn new(listing: &'a Listing, lanes: u32) -> Self {
        let instructions = &listing.instructions;
        let nodes = instructions.iter().map(|(offset, instruction)| {
            let pc = pc_at(*offset);
            // Nothing runs on from a dword that is no instruction.
            let illegal = Node { size: 4, class: Class::EndProgram, branch_target: None };
            (pc, instruction.map_or(illegal, |instruction| Node::of(&instruction, pc)))
        });
        let code_at = |pc| instructions[index_at(instructions, pc)?].1.map(Code::Encoded);
        let graph = Arc::new(Graph::of_listing(nodes));
        Self { listing, dataflow: Dataflow::new(graph, listing.target.generation(), lanes, code_at) }
    }

    /// The accesses that may be unfinished when the instruction `next` is to run, the most recent first.
    pub fn pending_at(&self, next: usize) -> Vec<Pending> {
        // A fault can end the very wait that covers it, so the instruction before the PC does not count as one.
        let wait = next
            .checked_sub(1)
            .filter(|&last| self.instruction(last).is_some_and(|it| it.class() == Class::Wait));
        let places = [Some(next), wait].into_iter().flatten();
        let in_flight = places.flat_map(|place| {
            Counter::all().flat_map(move |counter| self.dataflow.in_flight(self.pc(place), counter))
        });
        let mut found: Vec<usize> = in_flight
            .filter(|it| !matches!(it.request.kind, RequestKind::Lds | RequestKind::Other))
            .filter_map(|it| index_at(&self.listing.instructions, it.pc))
            .filter(|&index| self.instruction(index).is_some_and(can_fault))
            .collect();
        found.sort_by_key(|&index| (index >= next, Reverse(index)));
        found.dedup();
        let unfinished: Vec<Pc> = found.iter().map(|&index| self.pc(index)).collect();
        found
            .iter()
            .take(MOST_ACCESSES)
            .filter_map(|&index| self.describe(index, next, &unfinished))
            .collect()
    }

    fn describe(&self, index: usize, next: usize, unfinished: &[Pc]) -> Option<Pending> {
        let instruction = self.instruction(index)?;
        let overwrite =
            |registers| self.dataflow.overwrite(registers, self.pc(index), self.pc(next), unfinished);
        let operands = instruction.memory_operands(self.listing.target);
        let registers =
            operands.map_or(Trust::Unknown, |operands| match overwrite(address_registers(&operands)) {
                Overwrite::Never => Trust::Intact,
                Overwrite::Maybe => Trust::MaybeOverwritten,
                Overwrite::Always => Trust::Overwritten,
            });
        let is_scalar = instruction.class() == Class::ScalarMemory;
        let lanes_may_differ = !is_scalar && overwrite(RegisterSet::EXEC) != Overwrite::Never;
        Some(Pending {
            index,
            access: instruction.access()?,
            operands,
            is_scalar,
            registers,
            lanes_may_differ,
        })
    }

    fn pc(&self, index: usize) -> Pc {
        pc_at(self.listing.instructions[index].0)
    }

    fn instruction(&self, index: usize) -> Option<&Instruction> {
        self.listing.instructions[index].1.as_ref()
    }
}

/// `m0` is operand 124 or 125, by generation; the other is `null`, which is no offset.
fn address_registers(operands: &MemoryOperands) -> RegisterSet {
    let adds_m0 = matches!(operands.scalar_offset, Some(124 | 125));
    operands.registers() | if adds_m0 { RegisterSet::M0 } else { RegisterSet::NONE }
}

fn pc_at(offset: u32) -> Pc {
    Pc::new(0, offset.into())
}

fn index_at(instructions: &[(u32, Option<Instruction>)], pc: Pc) -> Option<usize> {
    instructions.binary_search_by_key(&pc, |(offset, _)| pc_at(*offset)).ok()
}

/// Reading the clock or a wave's id goes through scalar memory, but to no address.
fn can_fault(instruction: &Instruction) -> bool {
    instruction.access().is_some()
        && !["time", "s_get"].iter().any(|part| instruction.mnemonic().contains(part))
}
