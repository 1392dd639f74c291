//! Results are needed at once, and no other wave fills the gap.

use wavetap_isa::Class;

use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::hardware::access::Traffic;
use crate::explain::words::{counted, instruction};
use crate::explain::{Cause, Confidence, Cycles, FindingKind, HeldBy, InstructionCost, ratio};

/// Any code has some gaps. Scheduled loops lose up to 5% of their time to them.
const EXPOSED: f64 = 0.08;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let kernel = region.kernel;
    let is_for_shuffle = |at: &InstructionCost| {
        kernel.culprit(at).is_some_and(|culprit| culprit.traffic() == Traffic::Shuffle)
    };
    let loss = region.loss(|at| match at.held_by {
        _ if at.class == Class::Nop => at.blamed(Cause::Nop),
        _ if at.class == Class::Wait && is_for_shuffle(at) => at.blamed(Cause::WaitLds),
        Some(HeldBy::Producer(_)) => at
            .causes
            .iter()
            .filter(|(cause, _)| cause.may_be_dependency())
            .map(|(cause, _)| kernel.steady(at, cause))
            .sum(),
        _ => Cycles::default(),
    });
    if region.part(loss.cycles.exposed) < EXPOSED || region.is_held_by_memory() {
        return None;
    }
    let (at, lost) = loss.worst?;
    let producer = match at.held_by {
        Some(HeldBy::Producer(pc)) if at.class != Class::Nop => kernel.explanation.instruction(pc),
        _ => kernel.culprit(at),
    };
    let (kind, advice) = match at.class {
        Class::Wait => (
            FindingKind::Wait,
            "Exchange between lanes with DPP or permlane instructions, or interleave several reductions.",
        ),
        Class::Nop => (
            FindingKind::Nop,
            "Put independent work between the result and its use, such as another accumulator's.",
        ),
        class if class.is_memory() => (
            FindingKind::Idle,
            "Compute the addresses first or use immediate offsets, so that the accesses come together.",
        ),
        Class::Matrix => (FindingKind::Stall, "Alternate between independent accumulators."),
        _ => (
            FindingKind::Idle,
            "Interleave independent chains, as with several accumulators or more items for each lane.",
        ),
    };
    Some(Draft {
        kind,
        cause: at.causes.ranked().into_iter().map(|cost| cost.cause).find(|cause| !cause.is_issue()),
        confidence: Confidence::Likely,
        saving: region.saving_of(loss.cycles, HALF, &[]),
        title: "Results are needed at once".to_owned(),
        evidence: format!(
            "{} loses {} {}. With {} in all, that takes {}.",
            instruction(&at.site),
            counted(ratio(lost.total, at.hits), "cycle"),
            producer.map_or_else(
                || "to a hazard".to_owned(),
                |producer| format!("behind {}", instruction(&producer.site))
            ),
            counted(loss.instructions as f64, "such instruction"),
            region.cost(loss.cycles),
        ),
        advice: advice.to_owned(),
        sites: [Some(at), producer].into_iter().flatten().map(|at| at.site.clone()).collect(),
    })
}
