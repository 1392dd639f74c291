//! Findings about lost cycles: one for each cause in each loop.

use std::collections::BTreeMap;

use wavetap_core::Generation;

use super::words::{self, counted, instruction, percent};
use super::{SMALLEST_SAVING, Wording, advice, waits};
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
    /// The part of the cycles that memory instructions have.
    pub at_memory: u64,
}

pub fn of(explanation: &Explanation, generation: Generation) -> Vec<Finding> {
    let mut losses: BTreeMap<(Cause, Option<usize>), Loss<'_>> = BTreeMap::new();
    let mut unmatched = explanation.causes.clone();
    for at in &explanation.instructions {
        for &cause in Cause::ALL.iter().filter(|&&cause| !cause.is_issue() && at.causes[cause].total > 0) {
            let (in_loop, cycles) = (at.in_loop, Cycles::default());
            let empty = Loss {
                explanation,
                generation,
                cause,
                in_loop,
                cycles,
                worst: at,
                instructions: 0,
                at_memory: 0,
            };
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
    let per_wave = counted(explanation.per_wave(cycles.total), "cycle");
    let place = if cause == Cause::Trap { "" } else { ", at instructions that have no PC" };
    let advice = match cause {
        Cause::Trap => advice::FOR_TRAP,
        Cause::Barrier => advice::FOR_BARRIER,
        _ if cause.is_stall() => advice::for_stall(cause, ""),
        _ => "Supply the code object: without it, these cycles cannot be told apart.",
    };
    let title = if cause == Cause::WaitOther { "Waves sit at wait instructions" } else { title_of(cause) };
    let wording = Wording {
        title: title.to_owned(),
        evidence: format!("{per_wave} per wave{place}: {}.", words::cost(explanation, cycles)),
        advice: advice.to_owned(),
    };
    let saving = explanation.share(cycles.exposed);
    Finding { cause: Some(cause), ..Finding::new(explanation, kind_of(cause), saving, wording) }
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
        if instruction.class.is_memory() {
            self.at_memory = self.at_memory.saturating_add(instruction.causes[self.cause].total);
        }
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
            cause if cause.is_stall() => self.detail(advice::for_stall(cause, &self.worst.mnemonic)),
            Cause::Barrier => self.barrier(),
            Cause::Nop => self.detail(advice::FOR_NOP),
            _ => self.detail(advice::for_idle(self)),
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
        format!("{} instructions lose {cost}. The worst ({own_share}): {loss}.", self.instructions)
    }

    fn barrier(&self) -> Detail {
        let mut detail = self.detail(advice::FOR_BARRIER);
        let barrier = self.explanation.barriers.iter().find(|barrier| barrier.site.pc == self.worst.site.pc);
        let Some((barrier, last)) = barrier.and_then(|barrier| Some((barrier, barrier.last.first()?))) else {
            detail.evidence = " The waves that it waits for were not traced.".to_owned();
            return detail;
        };
        let who = if last.times == barrier.meetings {
            format!("wave {}", last.wave)
        } else if 2 * last.times > barrier.meetings {
            format!("wave {} in {} of {}", last.wave, last.times, counted(barrier.meetings as f64, "meeting"))
        } else {
            "not always the same".to_owned()
        };
        let lag = counted(barrier.arrival_spread, "cycle");
        detail.evidence = format!(" The last wave ({who}) arrives {lag} after the first");
        if let Some(site) = &barrier.last_delayed_at {
            detail.evidence += &format!(", held up most by {}", instruction(site));
            detail.advice = advice::FOR_DELAY_BEFORE_BARRIER.to_owned();
            detail.site = Some(site.clone());
        }
        detail.evidence.push('.');
        detail
    }
}
