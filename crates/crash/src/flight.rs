//! Finds the memory instructions that may be unfinished at a PC, by walking back over every way to it
//! until the waits have covered all that is older.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use wavetap_core::{Generation, GpuAddress};
use wavetap_isa::{Access, Class, Counter, Encoding, Instruction, MemoryOperands, RegisterSet};

use super::Trust;
use super::code::Listing;

/// The counters hold 63, so little is lost beyond this.
const MOST_ACCESSES: usize = 64;
/// The counters of the accesses that can fault.
const COUNTERS: [Counter; 8] = [
    Counter::Vm,
    Counter::Vs,
    Counter::Load,
    Counter::Store,
    Counter::Sample,
    Counter::Bvh,
    Counter::Lgkm,
    Counter::Km,
];

/// For each of [`COUNTERS`], how many more accesses further back may be unfinished.
type Room = [u8; COUNTERS.len()];
const UNLIMITED: u8 = u8::MAX;

/// An access that may be unfinished.
pub(super) struct Pending {
    pub index: usize,
    pub access: Access,
    pub operands: Option<MemoryOperands>,
    pub is_scalar: bool,
    pub registers: Trust,
    pub lanes_may_differ: bool,
}

/// The control flow of a function.
pub(super) struct Flow<'a> {
    listing: &'a Listing,
    lanes: u32,
    /// The branches that lead to each instruction, apart from the one just before it.
    jumps_to: BTreeMap<usize, Vec<usize>>,
}

impl<'a> Flow<'a> {
    pub fn new(listing: &'a Listing, lanes: u32) -> Self {
        let mut flow = Self { listing, lanes, jumps_to: BTreeMap::new() };
        for index in 0..listing.instructions.len() {
            if let Some(target) = flow.jump_from(index) {
                flow.jumps_to.entry(target).or_default().push(index);
            }
        }
        flow
    }

    /// The accesses that may be unfinished when `pc` is the next instruction, the most recent first.
    pub fn pending_at(&self, pc: usize) -> Vec<Pending> {
        let mut rooms = BTreeMap::new();
        let mut found = Vec::new();
        // A fault can end the very wait that covers it, so the instruction before the PC does not count as one.
        let mut queue: VecDeque<_> =
            self.predecessors(pc).map(|index| (index, [UNLIMITED; _], true)).collect();
        while let Some((index, room, is_last)) = queue.pop_front() {
            let Some(instruction) = self.instruction(index) else { continue };
            let (before, is_pending) = if is_last && instruction.class() == Class::Wait {
                (room, false)
            } else {
                step_back(instruction, room)
            };
            if is_pending && !found.contains(&index) {
                found.push(index);
            }
            if found.len() == MOST_ACCESSES {
                break;
            }
            let known: &mut Room = rooms.entry(index).or_default();
            let widened = std::array::from_fn(|counter| known[counter].max(before[counter]));
            if widened != *known {
                *known = widened;
                queue.extend(self.predecessors(index).map(|earlier| (earlier, widened, false)));
            }
        }
        found.sort_by_key(|&index| (index >= pc, Reverse(index)));
        found.iter().filter_map(|&index| self.describe(index, pc, &found)).collect()
    }

    fn describe(&self, index: usize, pc: usize, pending: &[usize]) -> Option<Pending> {
        let instruction = self.instruction(index)?;
        let operands = instruction.memory_operands(self.listing.target);
        let between = self.between(index, pc);
        let writes = |at: usize, registers| self.written(at).intersects(registers);
        let registers = operands.map_or(Trust::Unknown, |operands| {
            let address = operands.registers();
            // A load that may be unfinished may not have written yet.
            let surely_writes = |at| writes(at, address) && !pending.contains(&at);
            if !writes(index, address) && !between.iter().any(|&at| writes(at, address)) {
                Trust::Intact
            } else if self
                .reach(pc, |at| self.predecessors(at).collect(), |at| at == index || surely_writes(at))
                .1
                .contains(&index)
            {
                Trust::MaybeOverwritten
            } else {
                Trust::Overwritten
            }
        });
        let is_scalar = instruction.encoding() == Encoding::Smem;
        let lanes_may_differ = !is_scalar && between.iter().any(|&at| writes(at, RegisterSet::EXEC));
        Some(Pending {
            index,
            access: instruction.access()?,
            operands,
            is_scalar,
            registers,
            lanes_may_differ,
        })
    }

    /// The instructions that may have run since `access` last did.
    fn between(&self, access: usize, pc: usize) -> Vec<usize> {
        let (before_pc, _) = self.reach(pc, |at| self.predecessors(at).collect(), |at| at == access);
        let (after_access, _) = self.reach(access, |at| self.successors(at).collect(), |at| at == access);
        (0..before_pc.len()).filter(|&at| before_pc[at] && after_access[at]).collect()
    }

    /// Which instructions are passed on the ways from `start`, and at which of the `stops` those end.
    fn reach(
        &self,
        start: usize,
        next: impl Fn(usize) -> Vec<usize>,
        stops: impl Fn(usize) -> bool,
    ) -> (Vec<bool>, Vec<usize>) {
        let (mut passed, mut ends) = (vec![false; self.listing.instructions.len()], Vec::new());
        let mut open = next(start);
        while let Some(at) = open.pop() {
            if stops(at) {
                ends.push(at);
            } else if !std::mem::replace(&mut passed[at], true) {
                open.extend(next(at));
            }
        }
        (passed, ends)
    }

    fn written(&self, index: usize) -> RegisterSet {
        match self.instruction(index) {
            Some(instruction) if instruction.class() != Class::Call => {
                instruction.written_registers(self.lanes)
            }
            _ => RegisterSet::ALL,
        }
    }

    fn predecessors(&self, index: usize) -> impl Iterator<Item = usize> {
        let previous = index.checked_sub(1).filter(|&previous| self.falls_through(previous));
        previous.into_iter().chain(self.jumps_to.get(&index).into_iter().flatten().copied())
    }

    fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        let next = Some(index + 1)
            .filter(|&next| next < self.listing.instructions.len() && self.falls_through(index));
        next.into_iter().chain(self.jump_from(index))
    }

    fn falls_through(&self, index: usize) -> bool {
        self.instruction(index)
            .is_some_and(|it| !matches!(it.class(), Class::Branch | Class::Jump | Class::EndProgram))
    }

    fn jump_from(&self, index: usize) -> Option<usize> {
        let branch = self.instruction(index).filter(|instruction| instruction.class() != Class::Call)?;
        self.listing.index_of(GpuAddress(branch.branch_target(self.listing.address_of(index).0)?))
    }

    fn instruction(&self, index: usize) -> Option<&Instruction> {
        self.listing.instructions[index].1.as_ref()
    }
}

/// The room before an instruction, given that after it, and whether it is an access that may be unfinished.
fn step_back(instruction: &Instruction, mut room: Room) -> (Room, bool) {
    let waits = instruction.wait_counts();
    for (room, counter) in room.iter_mut().zip(COUNTERS) {
        // Scalar loads finish in any order, so only a wait for all of them covers one.
        let is_unordered = matches!(counter, Counter::Lgkm | Counter::Km);
        if let Some(count) = waits.get(counter).filter(|&count| count == 0 || !is_unordered) {
            *room = count.min(*room);
        }
        // A callee starts by waiting for everything but stores.
        if instruction.class() == Class::Call && !matches!(counter, Counter::Vs | Counter::Store) {
            *room = 0;
        }
    }
    let slot =
        counter_of(instruction).and_then(|counter| COUNTERS.iter().position(|&known| known == counter));
    let Some(left) = slot.map(|slot| &mut room[slot]).filter(|left| **left > 0) else { return (room, false) };
    if *left != UNLIMITED {
        *left -= 1;
    }
    (room, true)
}

/// The counter of an access that can fault.
fn counter_of(instruction: &Instruction) -> Option<Counter> {
    let returns = !matches!(instruction.access()?, Access::Store | Access::Atomic);
    Some(match (instruction.class(), instruction.generation()) {
        (Class::Lds, _) => return None,
        (Class::ScalarMemory, _)
            if ["time", "s_get"].iter().any(|part| instruction.mnemonic().contains(part)) =>
        {
            return None;
        }
        (Class::ScalarMemory, generation) if generation < Generation::Gfx12 => Counter::Lgkm,
        (Class::ScalarMemory, _) => Counter::Km,
        (_, Generation::Gfx9) => Counter::Vm,
        (_, Generation::Gfx10 | Generation::Gfx11) => {
            if returns {
                Counter::Vm
            } else {
                Counter::Vs
            }
        }
        (Class::Bvh, _) => Counter::Bvh,
        _ if instruction.encoding() == Encoding::Sample => Counter::Sample,
        _ => {
            if returns {
                Counter::Load
            } else {
                Counter::Store
            }
        }
    })
}
