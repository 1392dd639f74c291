//! LDS reads are waited for at once.

use crate::explain::findings::draft::Draft;
use crate::explain::findings::region::Region;
use crate::explain::hardware::access::Traffic;
use crate::explain::words::counted;
use crate::explain::{Cause, Confidence, Cycles, FindingKind, InstructionCost};

/// An unloaded read takes about 50 cycles. One that is twice that old at its wait was issued ahead, and is late
/// because LDS is busy.
const ISSUED_AHEAD: f64 = 100.0;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let kernel = region.kernel;
    // A read straight after a barrier, with nothing to overlap it with, cannot move: that needs a loop or matrix work.
    if region.is_held_by_memory() || (region.in_loop.is_none() && region.bound.matrix == 0.0) {
        return None;
    }
    let is_at_once = |at: &InstructionCost| {
        let newest = kernel.wait(at).and_then(|wait| wait.producers.first());
        newest.is_some_and(|read| read.distance_cycles < ISSUED_AHEAD)
            && kernel.culprit(at).is_some_and(|read| read.traffic() == Traffic::LdsRead)
    };
    let loss = region.loss(|at| if is_at_once(at) { at.blamed(Cause::WaitLds) } else { Cycles::default() });
    let at = loss.at()?;
    let read = kernel.wait(at)?.producers.first()?;
    Some(Draft {
        kind: FindingKind::Wait,
        cause: Some(Cause::WaitLds),
        confidence: Confidence::Measured,
        saving: region.saving_of(loss.cycles, 1.0, &[]),
        title: "LDS reads are waited for at once".to_owned(),
        evidence: format!(
            "{}, issued {} earlier. With {} in all, that takes {}.",
            region.wait_words(at),
            counted(read.distance_instructions.round(), "instruction"),
            counted(loss.instructions as f64, "such wait"),
            region.cost(loss.cycles),
        ),
        advice: "Issue the reads together and a step ahead of their use, and wait only for the older ones."
            .to_owned(),
        sites: region.wait_sites(&loss),
    })
}
