//! Findings about lost cycles: one for each cause in each loop.

use std::collections::BTreeMap;

use wavetap_core::Generation;

use super::words::{self, counted, instruction, percent};
use super::{SMALLEST_SAVING, Wording, waits};
use crate::explain::{Cause, Cycles, Explanation, Finding, FindingKind, InstructionCost, Site, ratio};

/// The cycles that one cause took in one loop, or outside all loops.
pub struct Loss<'a> {
    pub explanation: &'a Explanation,
    pub generation: Generation,
    pub cause: Cause,
    pub in_loop: Option<usize>,
    pub cycles: Cycles,
    /// The instruction with the most exposed cycles of this cause.
    pub worst: &'a InstructionCost,
    /// How many instructions have any.
    instructions: usize,
}

pub fn of(explanation: &Explanation, generation: Generation) -> Vec<Finding> {
    let mut losses: BTreeMap<(Cause, Option<usize>), Loss<'_>> = BTreeMap::new();
    let mut unmatched = explanation.causes.clone();
    for at in &explanation.instructions {
        for &cause in Cause::ALL.iter().filter(|&&cause| !cause.is_issue() && at.causes[cause].total > 0) {
            let (in_loop, cycles) = (at.in_loop, Cycles::default());
            let empty = Loss { explanation, generation, cause, in_loop, cycles, worst: at, instructions: 0 };
            losses.entry((cause, in_loop)).or_insert(empty).add(at);
            unmatched[cause].total = unmatched[cause].total.saturating_sub(at.causes[cause].total);
            unmatched[cause].exposed = unmatched[cause].exposed.saturating_sub(at.causes[cause].exposed);
        }
    }
    let large = losses.values().filter(|loss| explanation.share(loss.cycles.exposed) >= SMALLEST_SAVING);
    let placeless = Cause::ALL.iter().filter(|cause| !cause.is_issue());
    large
        .map(Loss::finding)
        .chain(placeless.map(|&cause| without_code(explanation, cause, unmatched[cause])))
        .collect()
}

fn kind_of(cause: Cause) -> FindingKind {
    match cause {
        Cause::Barrier => FindingKind::Barrier,
        Cause::Nop => FindingKind::Nop,
        Cause::Trap => FindingKind::Trap,
        _ if cause.is_wait() => FindingKind::Wait,
        _ if cause.is_stall() => FindingKind::Stall,
        _ => FindingKind::Idle,
    }
}

fn title_of(cause: Cause) -> &'static str {
    match cause {
        Cause::WaitLoad => "Waves wait for global loads",
        Cause::WaitStore => "Waves wait for global stores",
        Cause::WaitLds => "Waves wait for LDS",
        Cause::WaitScalar => "Waves wait for scalar loads",
        Cause::WaitOther => "Waves wait or sleep",
        Cause::StallMatrix => "Matrix instructions are held up",
        Cause::StallValu => "VALU instructions are held up",
        Cause::StallSalu => "Scalar instructions are held up",
        Cause::StallVmem => "Vector memory instructions back up",
        Cause::StallLds => "LDS instructions back up",
        Cause::StallSmem => "Scalar loads back up",
        Cause::StallControl => "Branches and messages are held up",
        Cause::Barrier => "Waves wait for each other at barriers",
        Cause::Nop => "Hazards are padded with s_nop",
        Cause::Trap => "Waves are trapped or switched out",
        _ => "Waves have no instruction ready",
    }
}

fn without_code(explanation: &Explanation, cause: Cause, cycles: Cycles) -> Finding {
    let cost = words::cost(explanation, cycles);
    let per_wave = counted(explanation.per_wave(cycles.total), "cycle");
    let (place, advice) = match cause {
        Cause::Trap => ("", "Capture on a GPU that no other process uses, with no debugger or PC sampling."),
        _ => (", at instructions that have no PC", "Supply the code object, so that the place can be named."),
    };
    let wording = Wording {
        title: title_of(cause).to_owned(),
        evidence: format!("{per_wave} per wave{place}: {cost}."),
        advice: advice.to_owned(),
    };
    Finding {
        cause: Some(cause),
        ..Finding::new(explanation, kind_of(cause), explanation.share(cycles.exposed), wording)
    }
}

/// The part of a finding that depends on its cause.
pub struct Detail {
    pub kind: FindingKind,
    /// What follows the cost of the worst instruction, in whole sentences.
    pub evidence: String,
    pub advice: String,
    /// Another instruction that the evidence names.
    pub site: Option<Site>,
}

impl<'a> Loss<'a> {
    fn add(&mut self, instruction: &'a InstructionCost) {
        self.cycles += instruction.causes[self.cause];
        self.instructions += 1;
        if instruction.causes[self.cause].exposed > self.worst.causes[self.cause].exposed {
            self.worst = instruction;
        }
    }

    pub fn detail(&self, advice: impl Into<String>) -> Detail {
        Detail { kind: kind_of(self.cause), evidence: String::new(), advice: advice.into(), site: None }
    }

    fn finding(&self) -> Finding {
        let detail = match self.cause {
            cause if cause.is_wait() => waits::detail(self),
            cause if cause.is_stall() => self.detail(self.stall_advice()),
            Cause::Barrier => self.barrier(),
            Cause::Nop => self.detail(
                "Put independent instructions between the result and its use, such as work on another accumulator.",
            ),
            _ => self.detail(self.idle_advice()),
        };
        let title = if detail.kind == FindingKind::Scratch {
            "Waves wait for scratch memory"
        } else {
            title_of(self.cause)
        };
        let wording = Wording {
            title: format!("{title}{}", words::region(self.explanation, self.in_loop)),
            evidence: format!("{}{}", self.measurement(), detail.evidence),
            advice: detail.advice,
        };
        Finding {
            cause: Some(self.cause),
            sites: [self.worst.site.clone()].into_iter().chain(detail.site).collect(),
            in_loop: self.in_loop,
            ..Finding::new(
                self.explanation,
                detail.kind,
                self.explanation.share(self.cycles.exposed),
                wording,
            )
        }
    }

    fn measurement(&self) -> String {
        let (worst, own) = (instruction(&self.worst.site), self.worst.causes[self.cause].total);
        let per_hit = counted(ratio(own, self.worst.hits), "cycle");
        let loss = match self.cause {
            Cause::Idle => format!("{per_hit} per hit pass before {worst}"),
            cause if cause.is_stall() => format!("{worst} stalls {per_hit} per hit"),
            _ => format!("{worst} takes {per_hit} per hit"),
        };
        let cost = words::cost(self.explanation, self.cycles);
        if ratio(own, self.cycles.total) > 0.97 {
            return format!("{loss}: {cost}.");
        }
        let own_share = percent(self.explanation.share(own));
        format!("{cost}, over {} instructions. The worst, with {own_share}: {loss}.", self.instructions)
    }

    fn barrier(&self) -> Detail {
        let mut detail = self
            .detail("Give the waves equal work, or do more between barriers, as with a second LDS buffer.");
        let barrier = self.explanation.barriers.iter().find(|barrier| barrier.site.pc == self.worst.site.pc);
        let Some((barrier, last)) = barrier.and_then(|barrier| Some((barrier, barrier.last.first()?))) else {
            detail.evidence = " The waves that it waits for were not traced.".to_owned();
            return detail;
        };
        let who = match ratio(last.times, barrier.meetings) {
            share @ 0.5.. => format!("wave {} comes last {} of the time", last.wave, percent(share)),
            _ => "which one comes last varies".to_owned(),
        };
        detail.evidence =
            format!(" Waves arrive up to {} apart, and {who}.", counted(barrier.arrival_spread, "cycle"));
        if let Some(site) = &barrier.last_delayed_at {
            detail.evidence += &format!(" The last one lost most at {}.", instruction(site));
            detail.advice = format!(
                "Shorten that delay first: the barrier passes it on to every wave. {}",
                detail.advice
            );
            detail.site = Some(site.clone());
        }
        detail
    }

    fn stall_advice(&self) -> &'static str {
        let is_wide = ["x4", "b128"].iter().any(|width| self.worst.mnemonic.contains(width));
        match self.cause {
            Cause::StallVmem if is_wide => {
                "Requests come faster than the memory pipeline takes them. Make neighbouring lanes touch \
                 neighbouring addresses, move fewer bytes, or spread these instructions among the arithmetic."
            }
            Cause::StallVmem => {
                "Requests come faster than the memory pipeline takes them. Use fewer and wider accesses (16 bytes \
                 a lane), and make neighbouring lanes touch neighbouring addresses."
            }
            Cause::StallLds => {
                "Look for bank conflicts (pad or swizzle the layout), use fewer and wider accesses, or spread them \
                 among the arithmetic."
            }
            Cause::StallMatrix => {
                "The matrix unit was free meanwhile, which points to a dependency on an earlier result. Alternate \
                 between independent accumulators."
            }
            Cause::StallValu => {
                "The instruction before is a slow one (transcendental, 64-bit, integer multiply or matrix), or this \
                 one needs its result. Use cheaper operations, or interleave independent work."
            }
            Cause::StallSmem => "Merge neighbouring scalar loads, and hoist them out of loops.",
            _ => "Move the instruction away from the one that writes its operand or condition.",
        }
    }

    fn idle_advice(&self) -> &'static str {
        match (self.in_loop, self.generation) {
            (None, Generation::Gfx9) => {
                "Code that runs once is usually waiting for instruction fetch. Make it shorter, or give each wave \
                 more work to spread it over."
            }
            (None, _) => {
                "Code that runs once is usually waiting for instruction fetch or for the previous result. Make it \
                 shorter, or give each wave more work to spread it over."
            }
            (Some(_), Generation::Gfx9) => {
                "Such gaps follow taken branches, and come before a memory instruction that follows a VALU one. \
                 Unroll, and keep memory instructions together."
            }
            (Some(_), _) => {
                "Such gaps are mostly a result needed straight away (s_delay_alu), or a taken branch. Interleave \
                 independent work, or unroll."
            }
        }
    }
}
