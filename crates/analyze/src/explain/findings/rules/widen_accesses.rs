//! Narrow accesses hold the address path, or fill its queue, for few bytes.

use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::hardware::access::{DWORD, WIDEST_ACCESS, address_cycles};
use crate::explain::words::{counted, instruction, percent, size};
use crate::explain::{Cause, Confidence, FindingKind, InstructionCost, Limiter};

/// Width matters once accesses stall for this share of the time, or keep the address path this busy.
const STALLED: f64 = 0.1;
const BUSY_ADDRESS_PATH: f64 = 0.5;
/// With every wave slot taken, wider accesses are the only way to put more bytes in flight. That matters once
/// this share of the time is exposed waiting for memory.
const EXPOSED_WAITS: f64 = 0.25;
const NEARLY_ALL_SLOTS: f64 = 6.0;
/// Less waste than that of a 12-byte access among a few wide ones is not worth a new layout.
const SMALLEST_WASTE: f64 = 0.2;

/// The share of the address path's time that the same bytes would not need in the widest accesses. On gfx9 it is
/// nothing for dwords, which have a faster path.
pub fn wasted_share(region: &Region<'_>) -> f64 {
    let gpu = region.kernel.gpu;
    let (mut now, mut widened) = (0.0, 0.0);
    for (at, bytes) in accesses(region) {
        now += at.hits as f64 * address_cycles(gpu, bytes);
        widened += at.hits as f64 * address_cycles(gpu, WIDEST_ACCESS) * f64::from(bytes.min(WIDEST_ACCESS))
            / f64::from(WIDEST_ACCESS);
    }
    if now > 0.0 { (1.0 - widened / now).max(0.0) } else { 0.0 }
}

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let (memory, busy) = (region.memory()?, region.measures.address_path?.busy);
    let stalls = region.blamed(|cause| cause == Cause::StallVmem);
    let waits = region.blamed(|cause| matches!(cause, Cause::WaitLoad | Cause::WaitStore));
    let (hits, bytes) = accesses(region).fold((0.0, 0.0), |(hits, all), (at, bytes)| {
        (hits + at.hits as f64, all + at.hits as f64 * f64::from(bytes))
    });
    let (wasted, mean_width) = (wasted_share(region), bytes / f64::max(hits, 1.0));
    let is_full = region
        .kernel
        .explanation
        .occupancy
        .as_ref()
        .is_some_and(|seen| seen.mean_waves_per_simd >= NEARLY_ALL_SLOTS);
    let (confidence, cycles, won) =
        if wasted >= SMALLEST_WASTE && (region.part(stalls.total) >= STALLED || busy >= BUSY_ADDRESS_PATH) {
            (Confidence::Measured, stalls, wasted * region.bound.memory.max(region.part(stalls.exposed)))
        } else if is_full
            && mean_width <= DWORD.into()
            && !region.is_held_by_memory()
            && region.part(waits.exposed) >= EXPOSED_WAITS
        {
            (Confidence::Likely, waits, HALF * region.part(waits.exposed))
        } else {
            return None;
        };
    let (at, width) = accesses(region)
        .filter(|&(_, bytes)| bytes < WIDEST_ACCESS)
        .max_by_key(|(at, _)| (at.hits, at.cycles.total))?;
    // Where bandwidth is the limit, the same bytes cannot come faster than that.
    let relieved: &[Limiter] = if memory.saturated && width >= DWORD {
        &[Limiter::Issue]
    } else {
        &[Limiter::Issue, Limiter::Memory]
    };
    let price = match confidence {
        Confidence::Measured => {
            format!("so {} of the address path's time is wasted. Stalls at issue", percent(wasted))
        }
        _ => {
            format!("so even a full CU has only {} in flight. Waits for memory", size(memory.bytes_in_flight))
        }
    };
    Some(Draft {
        kind: FindingKind::Stall,
        cause: Some(Cause::StallVmem),
        confidence,
        saving: region.saving(won, 1.0 - mean_width / f64::from(WIDEST_ACCESS), relieved),
        title: "Memory accesses are narrow".to_owned(),
        evidence: format!(
            "{} moves {} a lane, {price} take {}.",
            instruction(&at.site),
            counted(width.into(), "byte"),
            region.cost(cycles)
        ),
        advice: "Give each lane 16 adjoining, aligned bytes, and access them through a vector type."
            .to_owned(),
        sites: vec![at.site.clone()],
    })
}

/// Loads and stores with their bytes for each lane. Atomics cannot be widened.
fn accesses<'a>(region: &Region<'a>) -> impl Iterator<Item = (&'a InstructionCost, u32)> {
    let plain =
        region.instructions.iter().filter(|at| at.traffic().is_global() && !at.mnemonic.contains("atomic"));
    plain.filter_map(|&at| Some((at, at.access.as_ref()?.bytes_per_lane))).filter(|&(_, bytes)| bytes > 0)
}
