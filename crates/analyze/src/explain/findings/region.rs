//! The parts of the code that rules judge one by one: each loop that repeats, and what lies outside them.

use std::collections::BTreeMap;

use super::draft::Saving;
use super::kernel::{Kernel, Loss};
use crate::explain::words::{counted, instruction, percent};
use crate::explain::{
    Barrier, Bound, Cause, Causes, Cycles, InstructionCost, Limiter, Measures, MemoryUse, ratio,
};

pub struct Region<'a> {
    pub kernel: &'a Kernel<'a>,
    pub in_loop: Option<usize>,
    /// Those of the loop, or of the kernel.
    pub measures: &'a Measures,
    pub bound: Bound,
    /// Its own, without those of loops inside it that repeat.
    pub instructions: Vec<&'a InstructionCost>,
    pub barriers: Vec<&'a Barrier>,
    pub causes: Causes,
    /// What the waves that others waited for at its barriers were doing.
    pub root_causes: Causes,
    /// Its iterations, or the waves.
    pub passes: u64,
}

impl<'a> Region<'a> {
    pub fn all(kernel: &'a Kernel<'a>) -> Vec<Self> {
        let explanation = kernel.explanation;
        let mut owners: Vec<Option<usize>> = Vec::new();
        for (index, found) in explanation.loops.iter().enumerate() {
            owners.push(if found.repeats() {
                Some(index)
            } else {
                found.parent.and_then(|parent| owners[parent])
            });
        }
        let owner = |in_loop: Option<usize>| owners[in_loop?];
        let mut regions = BTreeMap::new();
        for at in &explanation.instructions {
            if let Some(region) =
                regions.entry(owner(at.in_loop)).or_insert_with_key(|&in_loop| Self::empty(kernel, in_loop))
            {
                region.instructions.push(at);
                region.causes += &at.causes;
            }
        }
        for barrier in &explanation.barriers {
            if let Some(Some(region)) = regions.get_mut(&owner(barrier.in_loop)) {
                region.barriers.push(barrier);
                region.root_causes += &barrier.root_causes;
            }
        }
        regions.into_values().flatten().collect()
    }

    fn empty(kernel: &'a Kernel<'a>, in_loop: Option<usize>) -> Option<Self> {
        let explanation = kernel.explanation;
        let found = in_loop.map(|index| &explanation.loops[index]);
        let measures = found.map_or(&explanation.measures, |found| &found.measures);
        Some(Self {
            kernel,
            in_loop,
            measures,
            bound: measures.bound?,
            instructions: Vec::new(),
            barriers: Vec::new(),
            causes: Causes::default(),
            root_causes: Causes::default(),
            passes: found.map_or(explanation.waves.traced, |found| found.iterations),
        })
    }

    /// Whether its measures are about it. The kernel's say little of a prologue beside a long loop.
    pub fn is_measured(&self) -> bool {
        self.in_loop.is_some() || self.share() >= 0.5
    }

    pub fn memory(&self) -> Option<MemoryUse> {
        self.measures.memory.filter(|_| self.is_measured())
    }

    /// Whether time that is won by hiding latency would only be spent in memory's queue.
    pub fn is_held_by_memory(&self) -> bool {
        let kernel = self.kernel.explanation.measures.memory;
        self.measures.memory.is_some_and(|memory| memory.backed_up)
            || kernel.is_some_and(|memory| memory.saturated)
    }

    /// Its share of the dispatch's wave cycles.
    pub fn share(&self) -> f64 {
        self.kernel.explanation.share(self.causes.sum().total)
    }

    /// `cycles` as a share of its own.
    pub fn part(&self, cycles: u64) -> f64 {
        ratio(cycles, self.causes.sum().total).min(1.0)
    }

    pub fn per_pass(&self, count: u64) -> f64 {
        ratio(count, self.passes)
    }

    pub fn pass(&self) -> &'static str {
        if self.in_loop.is_some() { "an iteration" } else { "a wave" }
    }

    pub fn loss(&self, lost: impl Fn(&InstructionCost) -> Cycles) -> Loss<'a> {
        Loss::of(self.instructions.iter().copied(), lost)
    }

    /// The cycles of some causes, with those that its barriers passed on.
    pub fn blamed(&self, wanted: impl Fn(Cause) -> bool + Copy) -> Cycles {
        [&self.causes, &self.root_causes].map(|causes| causes.sum_of(wanted)).into_iter().sum()
    }

    /// The steady waits for vector loads that are neither for scratch nor needlessly strict.
    pub fn load_waits(&self) -> Loss<'a> {
        self.loss(|at| match self.kernel.wait(at) {
            Some(wait) if !wait.drains_scratch && !self.drains_newer_stage(at) => {
                self.kernel.steady(at, Cause::WaitLoad)
            }
            _ => Cycles::default(),
        })
    }

    /// The last stage of a pipeline must be drained, but not one in each iteration, nor several in a row.
    pub fn drains_newer_stage(&self, at: &InstructionCost) -> bool {
        self.is_measured() && self.kernel.wait(at).is_some_and(|wait| wait.drains_newer_stage)
    }

    /// From shares of its own time. No fix takes it past the limit of a unit whose work stays the same.
    pub fn saving(&self, expected: f64, most: f64, relieved: &[Limiter]) -> Saving {
        let Bound { matrix, issue, memory, lds, .. } = self.bound;
        let units = [
            (Limiter::Matrix, matrix),
            (Limiter::Issue, issue),
            (Limiter::Memory, memory),
            (Limiter::Lds, lds),
        ];
        let busy = units.into_iter().filter(|(unit, _)| self.is_measured() && !relieved.contains(unit));
        let most = most.min(1.0 - busy.map(|(_, share)| share).fold(0.0, f64::max));
        Saving { expected: self.share() * expected.min(most), most: self.share() * most }
    }

    /// For a fix that wins `won` of a loss's exposed cycles, and at best all its cycles.
    pub fn saving_of(&self, cycles: Cycles, won: f64, relieved: &[Limiter]) -> Saving {
        self.saving(won * self.part(cycles.exposed), self.part(cycles.total), relieved)
    }

    /// Such as `41% of wave time (33% exposed)`, both of the whole dispatch.
    pub fn cost(&self, cycles: Cycles) -> String {
        let [total, exposed] = [cycles.total, cycles.exposed]
            .map(|cycles| percent(self.kernel.explanation.share(cycles).min(1.0)));
        format!("{total} of wave time ({} exposed)", if exposed == total { "all" } else { &exposed })
    }

    /// Such as `s_waitcnt vmcnt(0) at 0x22c4 waits 645 cycles for buffer_load_dword at 0x1f00`.
    pub fn wait_words(&self, at: &InstructionCost) -> String {
        let cycles = counted(ratio(at.causes.sum_of(Cause::is_wait).total, at.hits), "cycle");
        let culprit = self.kernel.culprit(at).map(|culprit| format!(" for {}", instruction(&culprit.site)));
        format!("{} waits {cycles}{}", instruction(&at.site), culprit.unwrap_or_default())
    }

    /// A loss's worst wait, and then what that waits for.
    pub fn wait_sites(&self, loss: &Loss<'_>) -> Vec<crate::explain::Site> {
        let both = loss.at().into_iter().flat_map(|at| [Some(at), self.kernel.culprit(at)]);
        both.flatten().map(|at| at.site.clone()).collect()
    }
}
