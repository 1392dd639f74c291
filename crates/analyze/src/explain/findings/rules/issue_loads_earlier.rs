//! Memory idles while a wave does other things, and then the wave waits for it.

use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::words::percent;
use crate::explain::{Cause, Confidence, FindingKind, MemoryUse};

/// Loops that gained from this had no load in flight for 13% of a wave's time or more, and 2 to 5% afterwards.
const WAVE_WITHOUT_LOAD: f64 = 0.1;
/// Waves that take turns keep memory busy between them, so the compute unit must have had none either.
const UNIT_WITHOUT_LOAD: f64 = 0.05;

/// The share of the region's time in which its loads could already have been under way.
pub fn idle_share(region: &Region<'_>) -> f64 {
    let is_late = |memory: &MemoryUse| {
        memory.wave_without_load >= WAVE_WITHOUT_LOAD && memory.no_load_in_flight >= UNIT_WITHOUT_LOAD
    };
    region.memory().filter(is_late).map_or(0.0, |memory| memory.wave_without_load)
}

pub fn find(region: &Region<'_>) -> Option<Draft> {
    if region.is_held_by_memory() {
        return None;
    }
    let drafts = [vector_loads(region), scalar_loads(region)];
    drafts.into_iter().flatten().max_by(|one, other| one.saving.expected.total_cmp(&other.saving.expected))
}

fn vector_loads(region: &Region<'_>) -> Option<Draft> {
    let (memory, loss) = (region.memory()?, region.load_waits());
    let idle = Some(idle_share(region)).filter(|&share| share > 0.0)?;
    let advice = if region.in_loop.is_some() {
        "Issue the next iteration's loads as soon as their registers or LDS are free, ahead of the other work."
    } else {
        "Issue the later loads with the first ones, unless their addresses depend on those."
    };
    Some(Draft {
        kind: FindingKind::Wait,
        cause: Some(Cause::WaitLoad),
        confidence: Confidence::Measured,
        saving: region.saving(
            region.part(loss.cycles.exposed).min(idle),
            region.part(loss.cycles.total),
            &[],
        ),
        title: "Loads are issued late".to_owned(),
        evidence: format!(
            "A wave has no load in flight for {} of the time, and its whole CU for {}. Then {}; such waits take {}.",
            percent(idle),
            percent(memory.no_load_in_flight),
            region.wait_words(loss.at()?),
            region.cost(loss.cycles),
        ),
        advice: advice.to_owned(),
        sites: region.wait_sites(&loss),
    })
}

fn scalar_loads(region: &Region<'_>) -> Option<Draft> {
    region.in_loop?;
    let loss = region.loss(|at| region.kernel.steady(at, Cause::WaitScalar));
    Some(Draft {
        kind: FindingKind::Wait,
        cause: Some(Cause::WaitScalar),
        confidence: Confidence::Measured,
        saving: region.saving_of(loss.cycles, HALF, &[]),
        title: "Scalar loads are waited for in every iteration".to_owned(),
        evidence: format!("{}; such waits take {}.", region.wait_words(loss.at()?), region.cost(loss.cycles)),
        advice: "Hoist the scalar load out of the loop, or issue it an iteration ahead.".to_owned(),
        sites: region.wait_sites(&loss),
    })
}
