//! A short loop's own counting and branching cost.

use wavetap_isa::Class;

use crate::explain::findings::draft::Draft;
use crate::explain::findings::region::Region;
use crate::explain::words::counted;
use crate::explain::{Cause, Confidence, Cycles, FindingKind, HeldBy, InstructionCost, Limiter, ratio};

/// A taken branch costs 16 to 30 cycles, which is a tenth of this many instructions on gfx9.
const SHORT_BODY: f64 = 64.0;
const OWN_COST: f64 = 0.1;
/// Unrolling needs iterations to merge.
const FEWEST_ITERATIONS: f64 = 4.0;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let found = &region.kernel.explanation.loops[region.in_loop?];
    let (body, iterations) = (found.instructions_per_iteration(), found.iterations_per_entry());
    if body > SHORT_BODY || iterations < FEWEST_ITERATIONS || region.is_held_by_memory() {
        return None;
    }
    let is_control = |at: &InstructionCost| {
        matches!(at.class, Class::Branch | Class::ConditionalBranch) || at.mnemonic.starts_with("s_cmp")
    };
    // The fetch after the backward branch shows as idle time before the loop's first instruction.
    let first = region.instructions.iter().find(|at| at.site.pc >= found.header.pc)?;
    let loss = region.loss(|at| match is_control(at) {
        true => at.cycles,
        false if at.site.pc == first.site.pc && !matches!(at.held_by, Some(HeldBy::Producer(_))) => {
            region.kernel.steady(at, Cause::Idle)
        }
        false => Cycles::default(),
    });
    let issued = |at: &&InstructionCost| at.causes.sum_of(Cause::is_issue).total;
    let own_issue = ratio(
        region.instructions.iter().filter(|at| is_control(at)).map(issued).sum(),
        region.causes.sum_of(Cause::is_issue).total,
    );
    let cost = region.part(loss.cycles.exposed) + own_issue * region.bound.issue;
    if cost < OWN_COST {
        return None;
    }
    Some(Draft {
        kind: FindingKind::Idle,
        cause: Some(Cause::Idle),
        confidence: Confidence::Measured,
        saving: region.saving(
            cost * (1.0 - 1.0 / FEWEST_ITERATIONS),
            cost.max(region.part(loss.cycles.total)),
            &[Limiter::Issue],
        ),
        title: "Counting and branching cost much".to_owned(),
        evidence: format!(
            "Each of {} from {} has only {}. Its branches and the fetch after them take {}.",
            counted(iterations, "iteration"),
            found.header.place(),
            counted(body, "instruction"),
            region.cost(loss.cycles),
        ),
        advice: "Unroll it four times or more.".to_owned(),
        sites: vec![found.header.clone()],
    })
}
