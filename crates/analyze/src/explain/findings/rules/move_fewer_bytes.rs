//! Memory or the address path is saturated.

use super::widen_accesses;
use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::words::{counted, number, percent, size};
use crate::explain::{Cause, Confidence, FindingKind, Limiter};

/// The address path holds accesses up once it is this busy.
const BUSY_ADDRESS_PATH: f64 = 0.7;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let memory = region.memory()?;
    let address_path = region.measures.address_path.map_or(0.0, |port| port.busy);
    // What wider accesses would save of the address path's time is not for want of fewer bytes.
    let narrow = widen_accesses::wasted_share(region);
    // Short of the bandwidth's limit, narrow accesses are reason enough for a queue.
    let is_for_bytes =
        region.is_held_by_memory() && (memory.saturated || widen_accesses::find(region).is_none());
    if !is_for_bytes && address_path * (1.0 - narrow) < BUSY_ADDRESS_PATH {
        return None;
    }
    let is_for_memory = |cause| matches!(cause, Cause::WaitLoad | Cause::WaitStore | Cause::StallVmem);
    let cycles = region.blamed(is_for_memory);
    let worst = region.loss(|at| at.causes.sum_of(is_for_memory));
    let rate = format!("A CU requests {} B a cycle", number(memory.bytes_per_cycle));
    let (title, confidence, rate) = match memory.bandwidth_share {
        Some(share) if memory.saturated => (
            "Memory is saturated",
            Confidence::Measured,
            format!("{rate}, where its share of the peak is {}", number(share)),
        ),
        _ if address_path >= BUSY_ADDRESS_PATH => (
            "The address path is saturated",
            Confidence::Measured,
            format!("{rate}, which keeps that path {} busy", percent(address_path)),
        ),
        _ => (
            "Memory requests back up",
            Confidence::Likely,
            format!("{rate} and has {} in flight", size(memory.bytes_in_flight)),
        ),
    };
    // At the limit the time follows the bytes, however much of the waiting other waves hide.
    let at_stake = if memory.saturated { region.bound.memory } else { region.part(cycles.exposed) };
    let advice = if region.bound.matrix > 0.0 {
        "Reuse more of each load through larger tiles, order the workgroups so that they share a cache, or use narrower types."
    } else {
        "Fuse it with the kernel that writes its input or reads its output, read each value once, or use narrower types."
    };
    Some(Draft {
        kind: FindingKind::Stall,
        cause: worst.at().and_then(|at| at.causes.main()),
        confidence,
        saving: region.saving(
            HALF * at_stake * (1.0 - narrow),
            at_stake.max(region.part(cycles.total)),
            &[Limiter::Memory, Limiter::Issue],
        ),
        title: title.to_owned(),
        evidence: format!(
            "{rate}. An access stalls {}, and memory takes {}.",
            counted(memory.stall_per_access, "cycle"),
            region.cost(cycles)
        ),
        advice: advice.to_owned(),
        sites: region.wait_sites(&worst),
    })
}
