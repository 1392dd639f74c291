//! The whole kernel, as rules see it: what is a cost of starting, and what more waves could hide.

use std::collections::HashMap;

use wavetap_core::Pc;

use crate::explain::hardware::Gpu;
use crate::explain::hardware::access::ENOUGH_IN_FLIGHT;
use crate::explain::{Cause, Cycles, Explanation, InstructionCost, Site, Wait, ratio};

/// In a grid of more rounds, a wave's first load finds the TLBs warm and overlaps other waves' work.
const FEW_ROUNDS: f64 = 2.0;

pub struct Kernel<'a> {
    pub explanation: &'a Explanation,
    pub gpu: &'a Gpu,
    waits: HashMap<Pc, &'a Wait>,
    first_loads_are_cold: bool,
    /// The first misses: of code, of arguments and of data.
    pub cold: [Loss<'a>; 3],
}

/// The cycles that some instructions lose.
#[derive(Clone, Copy, Default)]
pub struct Loss<'a> {
    pub cycles: Cycles,
    /// The instruction that loses most, and its part.
    pub worst: Option<(&'a InstructionCost, Cycles)>,
    pub instructions: usize,
}

impl<'a> Loss<'a> {
    pub fn of(
        instructions: impl IntoIterator<Item = &'a InstructionCost>,
        lost: impl Fn(&InstructionCost) -> Cycles,
    ) -> Self {
        let mut loss = Self::default();
        for (at, cycles) in
            instructions.into_iter().map(|at| (at, lost(at))).filter(|(_, cycles)| cycles.total > 0)
        {
            loss.cycles += cycles;
            loss.instructions += 1;
            if loss.worst.is_none_or(|(_, most)| (cycles.exposed, cycles.total) > (most.exposed, most.total))
            {
                loss.worst = Some((at, cycles));
            }
        }
        loss
    }

    pub fn at(&self) -> Option<&'a InstructionCost> {
        self.worst.map(|(at, _)| at)
    }

    pub fn sites(&self) -> Vec<Site> {
        self.at().map(|at| at.site.clone()).into_iter().collect()
    }
}

impl<'a> Kernel<'a> {
    pub fn new(explanation: &'a Explanation, gpu: &'a Gpu) -> Self {
        let is_light = explanation
            .measures
            .memory
            .is_some_and(|memory| !memory.backed_up && memory.bytes_in_flight < ENOUGH_IN_FLIGHT);
        let mut kernel = Self {
            explanation,
            gpu,
            waits: explanation.waits.iter().map(|wait| (wait.site.pc, wait)).collect(),
            first_loads_are_cold: is_light
                && explanation.work.grid.is_some_and(|grid| grid.rounds <= FEW_ROUNDS),
            cold: Default::default(),
        };
        let causes: [&[Cause]; 3] =
            [&[Cause::Idle], &[Cause::WaitScalar, Cause::StallSmem], &[Cause::WaitLoad]];
        kernel.cold = causes.map(|causes| {
            let cold = |at: &InstructionCost, cause| at.blamed(cause).scaled(kernel.cold_share(at, cause));
            Loss::of(&explanation.instructions, |at| causes.iter().map(|&cause| cold(at, cause)).sum())
        });
        kernel
    }

    pub fn wait(&self, at: &InstructionCost) -> Option<&'a Wait> {
        self.waits.get(&at.site.pc).copied()
    }

    /// The operation that a wait is mostly held up by.
    pub fn culprit(&self, at: &InstructionCost) -> Option<&'a InstructionCost> {
        self.explanation.instruction(self.wait(at)?.producers.first()?.site.pc)
    }

    /// An instruction's cycles of one cause, with those that barriers passed on, and without first misses.
    pub fn steady(&self, at: &InstructionCost, cause: Cause) -> Cycles {
        let blamed = at.blamed(cause);
        if blamed.total == 0 { blamed } else { blamed.scaled(1.0 - self.cold_share(at, cause)) }
    }

    pub fn cold_cycles(&self) -> Cycles {
        self.cold.iter().map(|loss| loss.cycles).sum()
    }

    /// The share of wave time that is exposed and that another wave could fill. First misses are not, since
    /// all waves meet them together, and neither are stalls at a busy port.
    pub fn hideable(&self) -> f64 {
        let explanation = self.explanation;
        let is_latency = |cause: Cause| !matches!(cause, Cause::StallVmem | Cause::StallLds | Cause::Trap);
        let exposed =
            explanation.causes.sum_of(is_latency).exposed.saturating_sub(self.cold_cycles().exposed);
        let measures = explanation.main_measures();
        match measures.bound {
            _ if measures.memory.is_some_and(|memory| memory.backed_up) => 0.0,
            Some(bound) => {
                explanation.share(exposed).min(1.0 - bound.matrix.max(bound.memory).max(bound.lds))
            }
            None => 0.0,
        }
    }

    fn cold_share(&self, at: &InstructionCost, cause: Cause) -> f64 {
        if at.causes[cause].total == 0 {
            return 0.0;
        }
        let cold = match cause {
            Cause::Idle | Cause::WaitScalar | Cause::StallSmem => at.cold_cycles(cause),
            Cause::WaitLoad if self.first_loads_are_cold => {
                let wait = self.wait(at).filter(|wait| !wait.drains_scratch);
                wait.map_or(0, |wait| wait.first_load_cycles.min(at.cold_cycles(cause)))
            }
            _ => 0,
        };
        ratio(cold, at.causes[cause].total).min(1.0)
    }
}
