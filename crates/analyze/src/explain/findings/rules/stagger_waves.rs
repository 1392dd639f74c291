//! The waves of a SIMD run in lockstep, so that one does not load while the other multiplies.

use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::words::percent;
use crate::explain::{Cause, Confidence, FindingKind, PhaseKind};

/// Both phases must take this share of the time for their overlap to be worth two more barriers.
const SMALLEST_PHASE: f64 = 0.15;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let phase = region
        .measures
        .phase
        .filter(|phase| phase.kind == PhaseKind::Lockstep && region.in_loop.is_some())?;
    let (matrix, exposed) = (region.bound.matrix, region.bound.latency);
    if matrix.min(exposed) < SMALLEST_PHASE {
        return None;
    }
    let barrier = region.barriers.first()?;
    Some(Draft {
        kind: FindingKind::Barrier,
        cause: Some(Cause::Barrier),
        confidence: Confidence::Likely,
        saving: region.saving(HALF * matrix.min(exposed), (matrix + region.bound.issue).min(exposed), &[]),
        title: "The waves of a SIMD run in lockstep".to_owned(),
        evidence: format!(
            "They leave the same barrier in {} of their meetings, as at {}. So they multiply together, for {} of the time, \
             and wait together, for {}.",
            percent(phase.lockstep),
            barrier.site.place(),
            percent(matrix),
            percent(exposed),
        ),
        advice: "Put a barrier between the memory phase and the matrix phase, and let half of the waves pass one more \
                 before the loop, so that the halves take turns."
            .to_owned(),
        sites: vec![barrier.site.clone()],
    })
}
