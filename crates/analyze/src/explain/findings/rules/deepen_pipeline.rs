//! Loads go out in time, but too few bytes are in flight to cover their latency.

use super::issue_loads_earlier;
use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::hardware::access::{DWORD, ENOUGH_IN_FLIGHT, Traffic};
use crate::explain::hardware::limits;
use crate::explain::words::{counted, size};
use crate::explain::{Cause, Confidence, FindingKind, MemoryUse};

/// Code without a loop has something to overlap only if it waits for its loads in this many batches.
const SEVERAL_BATCHES: f64 = 1.5;

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let (memory, loss) = (region.memory()?, region.load_waits());
    let is_one_batch = region.in_loop.is_none() && memory.round_trips < SEVERAL_BATCHES;
    if region.is_held_by_memory() || memory.bytes_in_flight >= ENOUGH_IN_FLIGHT || is_one_batch {
        return None;
    }
    let at = loss.at()?;
    let left = region.part(loss.cycles.exposed) - issue_loads_earlier::idle_share(region);
    if left <= 0.0 {
        return None;
    }
    let advice = match region.in_loop {
        Some(_) => room_for_stage(region, &memory, region.kernel.culprit(at)?.traffic()),
        None => {
            "Issue the next batch of loads before waiting for this one, unless its addresses depend on it."
                .to_owned()
        }
    };
    Some(Draft {
        kind: FindingKind::Wait,
        cause: Some(Cause::WaitLoad),
        confidence: Confidence::Likely,
        saving: region.saving(HALF * left, region.part(loss.cycles.total), &[]),
        title: "Too few bytes are in flight to cover the latency".to_owned(),
        evidence: format!(
            "A CU has {} in flight and memory is not saturated. {}; such waits take {}.",
            size(memory.bytes_in_flight),
            region.wait_words(at),
            region.cost(loss.cycles),
        ),
        advice,
        sites: region.wait_sites(&loss),
    })
}

/// Says where one more iteration's loads fit without costing a wave, or what to do if they do not.
fn room_for_stage(region: &Region<'_>, memory: &MemoryUse, traffic: Traffic) -> String {
    let (explanation, lanes) = (region.kernel.explanation, region.kernel.gpu.lanes.max(1));
    let mut deeper = explanation.resources.clone();
    let (need, more, words) = if traffic == Traffic::LoadToLds {
        let bytes =
            memory.loaded_bytes_per_pass * f64::from(deeper.workgroup_size.unwrap_or(0).div_ceil(lanes));
        (&mut deeper.lds_bytes, bytes, format!("{} more LDS", size(bytes)))
    } else {
        let registers = (memory.loaded_bytes_per_pass / f64::from(lanes * DWORD)).ceil();
        (&mut deeper.vgprs, registers, counted(registers, "more VGPR"))
    };
    *need = need.map(|now| now.saturating_add(more as u32));
    let is_known = need.is_some() && more > 0.0;
    let resident = explanation.occupancy.as_ref().map_or(1, |occupancy| occupancy.peak_waves_per_simd);
    match explanation.target.filter(|_| is_known).map(|target| limits::allows(target, &deeper, resident)) {
        Some(true) => format!(
            "Load one more iteration ahead, and wait only for the older loads. There is room for its {words}."
        ),
        Some(false) => format!(
            "Another stage needs {words}, which does not fit. Cut the same buffers into more and smaller stages, so that \
             more of them are loading at a time."
        ),
        None => "Load one more iteration ahead if registers or LDS allow, and wait only for the older loads."
            .to_owned(),
    }
}
