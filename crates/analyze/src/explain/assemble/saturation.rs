//! Whether memory is the limit. A trace has no addresses, so it cannot tell cache hits from traffic to memory,
//! and the rate alone decides nothing.

use std::ops::RangeInclusive;

use crate::explain::MemoryUse;
use crate::explain::hardware::access::{ENOUGH_IN_FLIGHT, QUEUED_STALL};

/// Real streams request 75 to 109% of a compute unit's share of the peak. Much more must come from caches.
const STREAMING_RATE: RangeInclusive<f64> = 0.7..=1.15;
/// Code that does nothing with its data but wait for it loses at least this share of the wave time to memory.
const STREAM_EXPOSED: f64 = 1.0 / 3.0;
/// GEMMs that memory holds back stall for 10 to 26% of the wave time, and others for up to 8%.
const BACKED_UP_STALLS: f64 = 0.1;
/// A few compute units cannot draw a GPU's bandwidth, however fast their caches serve them.
const FEWEST_UNITS: f64 = 0.5;

/// What a loop or the kernel asks of memory. Shares are of its wave cycles.
pub struct Demand {
    /// The share of the GPU's peak bandwidth that its requests would take if none hit a cache.
    pub bandwidth_used: f64,
    /// The share of the compute units that ran a wave.
    pub fill: f64,
    pub stalled: f64,
    pub exposed: f64,
    pub has_matrix_work: bool,
}

pub fn is_saturated(memory: &MemoryUse, demand: &Demand) -> bool {
    // The workgroups of a matrix product share tiles, so there a rate proves nothing without a queue.
    let is_stream = !demand.has_matrix_work && demand.exposed >= STREAM_EXPOSED;
    let is_queued = memory.stall_per_access >= QUEUED_STALL || is_backed_up(memory, demand);
    demand.fill >= FEWEST_UNITS && STREAMING_RATE.contains(&demand.bandwidth_used) && (is_stream || is_queued)
}

pub fn is_backed_up(memory: &MemoryUse, demand: &Demand) -> bool {
    // From gfx10 on the queue is long and loads do not stall. They only take longer, with ever more in flight.
    let is_queued = (memory.bytes_in_flight >= ENOUGH_IN_FLIGHT && demand.stalled >= BACKED_UP_STALLS)
        || (memory.bytes_in_flight >= 2.0 * ENOUGH_IN_FLIGHT && demand.exposed >= STREAM_EXPOSED);
    demand.fill >= FEWEST_UNITS && demand.bandwidth_used >= *STREAMING_RATE.start() && is_queued
}
