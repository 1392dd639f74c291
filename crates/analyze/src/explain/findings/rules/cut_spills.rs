//! Waves wait for scratch memory.

use crate::explain::findings::draft::Draft;
use crate::explain::findings::region::Region;
use crate::explain::hardware::access::Traffic;
use crate::explain::words::{counted, instruction, percent};
use crate::explain::{Cause, Confidence, Cycles, FindingKind, InstructionCost, Limiter};

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let kernel = region.kernel;
    let is_scratch = |at: &InstructionCost| at.traffic() == Traffic::Scratch;
    let loss = region.loss(|at| match kernel.wait(at) {
        Some(wait) if wait.drains_scratch => [at.cycles, at.passed_on.sum()].into_iter().sum(),
        _ if is_scratch(at) => [at.cycles, at.passed_on.sum()].into_iter().sum(),
        _ => Cycles::default(),
    });
    let at = loss.at()?;
    let accesses = region.instructions.iter().filter(|at| is_scratch(at)).map(|at| at.hits).sum();
    let at_barriers =
        region.barriers.iter().map(|barrier| barrier.scratch_cycles).fold(0, u64::saturating_add);
    let passed_on = match kernel.explanation.share(at_barriers) {
        share @ 0.01.. => format!(", with {} that barriers only pass on", percent(share)),
        _ => String::new(),
    };
    // Spills also undo the prefetching of other loads, so at best all waits for memory go.
    let memory = region.blamed(|cause| {
        matches!(cause, Cause::WaitLoad | Cause::WaitStore | Cause::StallVmem | Cause::IssueVmem)
    });
    let most = region.part(loss.cycles.total.max(memory.total));
    let each_lane =
        kernel.explanation.resources.scratch_bytes.map(|bytes| format!(" ({bytes} bytes a lane)"));
    Some(Draft {
        kind: FindingKind::Scratch,
        cause: Some(kernel.wait(at).map_or(Cause::StallVmem, |wait| wait.cause)),
        confidence: Confidence::Measured,
        saving: region.saving(region.part(loss.cycles.exposed), most, &[Limiter::Memory, Limiter::Issue]),
        title: "Waves wait for scratch memory".to_owned(),
        evidence: format!(
            "{} in {} and their waits take {}{passed_on}. A wait for scratch also drains every load before it. The worst is {}.",
            counted(region.per_pass(accesses), "scratch instruction"),
            region.pass(),
            region.cost(loss.cycles),
            instruction(&at.site),
        ),
        advice: format!(
            "Scratch{} holds spilled registers and arrays with a variable index. Keep fewer values live, use constant \
             indices, or allow more registers with the launch bounds.",
            each_lane.unwrap_or_default()
        ),
        sites: region.wait_sites(&loss),
    })
}
