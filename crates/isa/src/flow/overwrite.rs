//! Whether registers still hold what they held at an earlier instruction.

use std::collections::HashSet;

use wavetap_core::Pc;

use super::Dataflow;
use crate::{Class, RegisterSet};

/// Whether registers have been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overwrite {
    /// On no path.
    Never,
    /// On some path, or by an instruction that may not have finished or is not understood.
    Maybe,
    /// On every path.
    Always,
}

impl Dataflow<'_> {
    /// Whether any of `registers` has been written since `since` last began, when `pc` is the next
    /// instruction. The loads in `unfinished` may not have written yet, and a call writes everything.
    ///
    /// This passes each instruction of the function at most three times.
    pub fn overwrite(&self, registers: RegisterSet, since: Pc, pc: Pc, unfinished: &[Pc]) -> Overwrite {
        let graph = &self.graph;
        let (Some(since), Some(now)) = (graph.index_of(since), graph.index_of(pc)) else {
            return Overwrite::Maybe;
        };
        let writes = |index| {
            let effects = self.effects(index);
            let is_call = effects.class == Class::Call;
            effects.registers.map(|it| is_call || it.writes.intersects(registers))
        };
        let before_now = reach(now, |at| graph.predecessors(at), |at| at != since);
        let between = reach(since, |at| graph.successors(at), |at| at != since && before_now.contains(&at));
        let mut passed = between.iter().copied().filter(|at| before_now.contains(at)).chain([since]);
        if passed.all(|at| writes(at) == Some(false)) {
            return Overwrite::Never;
        }
        let spares = |at| writes(at) != Some(true) || unfinished.contains(&self.pc(at));
        let spared =
            reach(now, |at| graph.predecessors(at), |at| at != since && between.contains(&at) && spares(at));
        if spared.contains(&since) && spares(since) { Overwrite::Maybe } else { Overwrite::Always }
    }
}

/// The instructions that paths from `start` come to, if they go on only through those that `passes`.
fn reach<I: Iterator<Item = usize>>(
    start: usize,
    next: impl Fn(usize) -> I,
    passes: impl Fn(usize) -> bool,
) -> HashSet<usize> {
    let mut reached = HashSet::new();
    let mut open: Vec<_> = next(start).collect();
    while let Some(at) = open.pop() {
        if reached.insert(at) && passes(at) {
            open.extend(next(at));
        }
    }
    reached
}
