//! Accesses queue although few bytes move, so a wave's lanes touch many cache lines.

use crate::explain::findings::draft::Draft;
use crate::explain::findings::region::Region;
use crate::explain::hardware::access::QUEUED_STALL;
use crate::explain::words::{counted, instruction, number};
use crate::explain::{Cause, Confidence, Cycles, FindingKind, Limiter, ratio};

const STALLED: f64 = 0.1;
/// Saturated streams reach 70% of a compute unit's share of the bandwidth. Below half, the queue has another cause.
const LOW_RATE: f64 = 0.5;
/// Lanes that are spread over twice the lines take twice as long.
const SLOW_PACE: f64 = 2.0;
/// Fewer accesses than this make no queue: their stalls are misses of the TLB.
const FEWEST_ACCESSES: u64 = 32;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let memory = region.memory()?;
    let share = memory.bandwidth_share?;
    let loss = region
        .loss(|at| if at.traffic().is_global() { at.blamed(Cause::StallVmem) } else { Cycles::default() });
    let pace = region.measures.address_path?.pace;
    let is_slow = pace.map_or(memory.stall_per_access >= QUEUED_STALL, |pace| {
        pace.cycles >= SLOW_PACE * pace.conflict_free_cycles
    });
    if region.part(loss.cycles.total) < STALLED
        || memory.bytes_per_cycle >= LOW_RATE * share
        || !is_slow
        || region.is_held_by_memory()
    {
        return None;
    }
    let accesses: u64 =
        region.instructions.iter().filter(|at| at.traffic().is_global()).map(|at| at.hits).sum();
    let at = loss.at().filter(|_| accesses >= FEWEST_ACCESSES)?;
    let pace = pace.map(|pace| {
        format!(
            " The CU takes one every {}, where adjoining addresses need {}.",
            counted(pace.cycles, "cycle"),
            number(pace.conflict_free_cycles)
        )
    });
    let memory_time =
        region.blamed(|cause| matches!(cause, Cause::StallVmem | Cause::WaitLoad | Cause::WaitStore));
    Some(Draft {
        kind: FindingKind::Stall,
        cause: Some(Cause::StallVmem),
        confidence: Confidence::Likely,
        saving: region.saving(
            region.part(loss.cycles.exposed),
            region.part(memory_time.total),
            &[Limiter::Memory, Limiter::Issue],
        ),
        title: "Accesses queue although few bytes move".to_owned(),
        evidence: format!(
            "{} stalls {}, yet a CU moves only {} of its {} B a cycle.{} Stalls take {}.",
            instruction(&at.site),
            counted(ratio(at.causes[Cause::StallVmem].total, at.hits), "cycle"),
            number(memory.bytes_per_cycle),
            number(share),
            pace.unwrap_or_default(),
            region.cost(loss.cycles),
        ),
        advice: if at.mnemonic.contains("atomic") {
            "Combine values within the wave or in LDS first, so that fewer atomics go to adjoining addresses."
        } else {
            "Make neighbouring lanes touch neighbouring addresses. For a transpose, go through a tile in LDS."
        }
        .to_owned(),
        sites: loss.sites(),
    })
}
