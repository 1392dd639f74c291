//! Whether registers still hold what they held at an earlier instruction.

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
        let before_now = self.reach(now, |at| graph.predecessors(at), |at| at != since);
        let after_since = self.reach(since, |at| graph.successors(at), |at| at != since && before_now[at]);
        let is_between = |at: usize| before_now[at] && after_since[at];
        let mut passed = (0..before_now.len()).filter(|&at| is_between(at)).chain([since]);
        if passed.all(|at| writes(at) == Some(false)) {
            return Overwrite::Never;
        }
        let spares = |at| writes(at) != Some(true) || unfinished.contains(&self.pc(at));
        let spared =
            self.reach(now, |at| graph.predecessors(at), |at| at != since && is_between(at) && spares(at));
        if spared[since] && spares(since) { Overwrite::Maybe } else { Overwrite::Always }
    }

    /// Which instructions the paths from `start` come to, if they go on only through those that `passes`.
    fn reach<I: Iterator<Item = usize>>(
        &self,
        start: usize,
        next: impl Fn(usize) -> I,
        passes: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.graph.instructions().len()];
        let mut open: Vec<_> = next(start).collect();
        while let Some(at) = open.pop() {
            if !std::mem::replace(&mut reached[at], true) && passes(at) {
                open.extend(next(at));
            }
        }
        reached
    }
}
