//! How loose a wait could be: follows each operation in flight to the first thing that needs it.

use std::collections::{HashMap, VecDeque};

use wavetap_core::{Generation, Pc};

use super::Dataflow;
use super::dataflow::Budget;
use super::effects::Effects;
use super::in_flight::Pending;
use crate::wait::largest_count;
use crate::{Access, Class, Counter, RegisterSet};

/// For all the operations of one counter together.
const MOST_STEPS: u32 = 1 << 18;

/// What one counter of a wait is needed for. All other waits are taken as they stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaitNeed {
    /// The counter.
    pub counter: Counter,
    /// The count in the code.
    pub written: u8,
    /// The loosest count that is safe. Besides what registers need, it keeps all that the wait now
    /// finishes ahead of a barrier, a fence, an atomic or an access that may be to the same place.
    pub loosest: Loosest,
    /// The loosest count that registers allow. It is correct only if the wait orders nothing in memory.
    pub for_registers: Loosest,
}

/// The loosest correct count of a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loosest {
    /// Any higher count could let an instruction run too early.
    Count {
        /// It is below the written count if the code is wrong on some path, which it may never take.
        count: u8,
        /// The operation that must have finished.
        request: Pc,
        /// The first instruction that needs it.
        needed_by: Pc,
    },
    /// Nothing needs the counter before a later wait covers it, or before the wave ends.
    Unneeded,
    /// Not known: the wait is for a load into LDS, and only addresses tell who needs that.
    IntoLds,
    /// Not known: a path is too long, leaves the function, or has an instruction that is not understood.
    Unknown,
}

/// What became of one operation after the wait.
#[derive(Default)]
struct Fate {
    /// The first instruction that needs its registers.
    user: Option<usize>,
    /// The first instruction that may need it to have finished in memory.
    follower: Option<usize>,
    is_unknown: bool,
}

/// The tightest need so far, and the tightest that something unknown could have.
#[derive(Clone, Copy, Default)]
struct Bound {
    known: Option<(u8, Loosest)>,
    possible: Option<(u8, Loosest)>,
}

impl Bound {
    fn need(&mut self, count: u8, request: Pc, needed_by: Pc) {
        if self.is_above(count) {
            self.known = Some((count, Loosest::Count { count, request, needed_by }));
        }
    }

    /// Code that runs is correct as it is written, so nothing unknown needs less than that.
    fn doubt(&mut self, count: u8, written: u8, why: Loosest) {
        let count = count.max(written);
        if self.possible.is_none_or(|(lowest, _)| count < lowest) {
            self.possible = Some((count, why));
        }
    }

    fn is_above(&self, count: u8) -> bool {
        self.known.is_none_or(|(lowest, _)| count < lowest)
    }

    fn loosest(self) -> Loosest {
        let doubt = self.possible.filter(|&(count, _)| self.is_above(count));
        doubt.or(self.known).map_or(Loosest::Unneeded, |(_, loosest)| loosest)
    }
}

impl Dataflow<'_> {
    /// For each counter that the wait at `pc` names, how loose its count could be.
    pub fn wait_needs(&self, pc: Pc) -> Vec<WaitNeed> {
        let Some(wait) = self.graph.index_of(pc) else { return Vec::new() };
        let needs = self.effects(wait).waits.iter().map(|(counter, written)| {
            let [loosest, for_registers] = match counter {
                // These guard the registers that an operation reads, which is not followed.
                Counter::Export | Counter::Translation => [Loosest::Unknown; 2],
                Counter::Async | Counter::Tensor => [Loosest::IntoLds; 2],
                _ => self.bounds(wait, counter, written).map(Bound::loosest),
            };
            WaitNeed { counter, written, loosest, for_registers }
        });
        needs.collect()
    }

    /// The safe bound, and that of registers alone.
    fn bounds(&self, wait: usize, counter: Counter, written: u8) -> [Bound; 2] {
        let backlog = self.backlog(wait, counter, Some(written));
        // Compilers trust no count but zero while anything is out of order, so none is proposed then.
        let is_mixed = backlog.pending.iter().any(|pending| pending.request.out_of_order);
        let ceiling = if is_mixed { written } else { largest_count(counter, self.generation) };
        let (mut safe, mut registers) = (Bound::default(), Bound::default());
        let mut budget = Budget(MOST_STEPS);
        for pending in &backlog.pending {
            let count = if pending.request.out_of_order { 0 } else { pending.newer.min(ceiling) };
            if !registers.is_above(count) {
                continue;
            }
            let request = self.pc(pending.index);
            let into_lds = self.effects(pending.index).access == Some(Access::LoadToLds);
            let fate = if into_lds { Fate::default() } else { self.follow(pending, wait, &mut budget) };
            for bound in [&mut safe, &mut registers] {
                match fate.user {
                    Some(user) => bound.need(count, request, self.pc(user)),
                    None if pending.is_awaited && into_lds => bound.doubt(count, written, Loosest::IntoLds),
                    None if pending.is_awaited && fate.is_unknown => {
                        bound.doubt(count, written, Loosest::Unknown)
                    }
                    None => {}
                }
            }
            if let Some(follower) = fate.follower.filter(|_| pending.is_awaited) {
                safe.need(count.max(written), request, self.pc(follower));
            }
        }
        let mut bounds = [safe, registers];
        if !backlog.is_complete {
            bounds.iter_mut().for_each(|bound| bound.doubt(0, written, Loosest::Unknown));
        }
        bounds
    }

    /// Walks on from the wait until other waits cover the operation. A path that comes back to the wait
    /// ends there, as the backlog holds the operation for that later pass too.
    fn follow(&self, pending: &Pending, wait: usize, budget: &mut Budget) -> Fate {
        let operation = self.effects(pending.index);
        let Some(results) = operation.registers.map(|registers| registers.writes) else {
            return Fate { is_unknown: true, ..Fate::default() };
        };
        let counter = pending.request.counter;
        let mut fate = Fate { is_unknown: self.graph.leaves_at(wait), ..Fate::default() };
        let mut fewest_newer = HashMap::new();
        let mut open: VecDeque<_> = self.graph.successors(wait).map(|next| (next, pending.newer)).collect();
        while let Some((index, newer)) = open.pop_front() {
            if index == wait || (self.graph.starts_block(index) && !lowers(&mut fewest_newer, index, newer)) {
                continue;
            }
            if results.is_empty() && (fate.follower.is_some() || !pending.is_awaited) {
                break;
            }
            if !budget.spend() {
                return Fate { is_unknown: true, ..fate };
            }
            let later = self.effects(index);
            let finished = if pending.request.out_of_order { 0 } else { newer };
            if later.waits.get(counter).is_some_and(|count| count <= finished) {
                continue;
            }
            let leaves = self.graph.leaves_at(index);
            if leaves || must_follow(operation, later) {
                fate.follower.get_or_insert(index);
            }
            match needs_results(operation, results, later, self.generation) {
                Some(false) if !leaves || results.is_empty() => {}
                None => fate.is_unknown = true,
                // A caller expects all registers to have arrived.
                Some(_) => return Fate { user: Some(index), ..fate },
            }
            if later.class != Class::Call {
                let newer = newer.saturating_add(later.queues_on(counter).into());
                open.extend(self.graph.successors(index).map(|next| (next, newer)));
            }
        }
        fate
    }
}

fn lowers(fewest: &mut HashMap<usize, u8>, index: usize, newer: u8) -> bool {
    let is_lower = fewest.get(&index).is_none_or(|&known| newer < known);
    fewest.extend(is_lower.then_some((index, newer)));
    is_lower
}

/// Whether `later` reads the results of an operation, or writes where they could still land on its own.
fn needs_results(
    operation: &Effects,
    results: RegisterSet,
    later: &Effects,
    generation: Generation,
) -> Option<bool> {
    if results.is_empty() {
        return Some(false);
    }
    let registers = later.registers?;
    // Before gfx12, vector loads of one kind write their registers in order.
    let lands_after = generation < Generation::Gfx12
        && [operation.class, later.class] == [Class::VectorMemory; 2]
        && operation.is_sample == later.is_sample;
    Some(registers.reads.intersects(results) || (!lands_after && registers.writes.intersects(results)))
}

/// Whether memory or another wave could tell if `later` overtook an operation.
fn must_follow(operation: &Effects, later: &Effects) -> bool {
    let is_atomic = |effects: &Effects| matches!(effects.access, Some(Access::Atomic | Access::AtomicReturn));
    if matches!(later.class, Class::Barrier | Class::Call | Class::Message | Class::Trap | Class::Unknown)
        || later.controls_cache
        || is_atomic(later)
    {
        return true;
    }
    let publishes =
        operation.access == Some(Access::Store) || is_atomic(operation) || operation.controls_cache;
    let later_stores = later.access == Some(Access::Store);
    match (operation.class, later.class) {
        _ if later.access.is_none() => false,
        // One wave's LDS operations keep their order.
        (Class::Lds, Class::Lds) => false,
        (Class::Lds, _) => later.access == Some(Access::LoadToLds) || (publishes && later_stores),
        (Class::ScalarMemory, _) => publishes || later_stores,
        (_, Class::Lds) => publishes && later_stores,
        _ => publishes,
    }
}
