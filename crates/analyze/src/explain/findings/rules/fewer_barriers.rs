//! The barriers themselves cost, and not a delay that they pass on.

use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::words::counted;
use crate::explain::{Cause, Confidence, Cycles, FindingKind, ratio};

/// A barrier releases its waves within this many cycles of the last arrival. Any more was spent waiting for a wave
/// that is not in the trace.
const LONGEST_RELEASE: u64 = 64;
/// Tuned loops with eight barriers in an iteration lose under 2% of their time to them.
const OWN_COST: f64 = 0.08;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let own = region.barriers.iter().map(|barrier| {
        let cycles = barrier.root_causes[Cause::Barrier];
        cycles.scaled(ratio(barrier.hits.saturating_mul(LONGEST_RELEASE), cycles.total).min(1.0))
    });
    let cycles: Cycles = own.sum();
    let held = region.barriers.iter().filter(|barrier| barrier.site.mnemonic() != "s_barrier_signal");
    let count = region.per_pass(held.map(|barrier| barrier.hits).sum());
    // Waves that share data need one.
    if region.part(cycles.exposed) < OWN_COST || count.round() < 2.0 || region.is_held_by_memory() {
        return None;
    }
    let barrier = region.barriers.first()?;
    Some(Draft {
        kind: FindingKind::Barrier,
        cause: Some(Cause::Barrier),
        confidence: if region.kernel.gpu.family.traces_whole_unit { Confidence::Measured } else { Confidence::Likely },
        saving: region.saving(HALF * region.part(cycles.exposed), region.part(region.causes[Cause::Barrier].total), &[]),
        title: "The barriers themselves cost".to_owned(),
        evidence: format!(
            "{} in {}, as at {}, take {} after the last traced wave has come.",
            counted(count, "barrier"),
            region.pass(),
            barrier.site.place(),
            region.cost(cycles),
        ),
        advice: "Do more between two barriers, alternate two LDS buffers so that one barrier does, or exchange within a wave.".to_owned(),
        sites: vec![barrier.site.clone()],
    })
}
