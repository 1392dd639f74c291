//! One rule for each remedy. A rule sees measures only, and never a kernel's name.

mod balance_work;
mod break_dependencies;
mod coalesce_accesses;
mod cold_start;
mod cut_overhead;
mod cut_spills;
mod deepen_pipeline;
mod fewer_barriers;
mod fill_grid;
mod fill_lanes;
mod fix_lds_conflicts;
mod issue_loads_earlier;
mod loosen_wait;
mod move_fewer_bytes;
mod prefetch_lds;
mod raise_occupancy;
mod stagger_waves;
pub mod trace_elsewhere;
mod unroll;
mod widen_accesses;

use super::draft::Draft;
use super::kernel::Kernel;
use super::region::Region;
use crate::explain::Remedy;

type KernelRule = fn(&Kernel<'_>) -> Option<Draft>;
type RegionRule = fn(&Region<'_>) -> Option<Draft>;

pub const OF_KERNEL: &[(Remedy, KernelRule)] = &[
    (Remedy::BalanceWork, balance_work::find),
    (Remedy::ColdStart, cold_start::find),
    (Remedy::FillGrid, fill_grid::find),
    (Remedy::FillLanes, fill_lanes::find),
    (Remedy::RaiseOccupancy, raise_occupancy::find),
];

pub const OF_REGION: &[(Remedy, RegionRule)] = &[
    (Remedy::BreakDependencies, break_dependencies::find),
    (Remedy::CoalesceAccesses, coalesce_accesses::find),
    (Remedy::CutOverhead, cut_overhead::find),
    (Remedy::CutSpills, cut_spills::find),
    (Remedy::DeepenPipeline, deepen_pipeline::find),
    (Remedy::FewerBarriers, fewer_barriers::find),
    (Remedy::FixLdsConflicts, fix_lds_conflicts::find),
    (Remedy::IssueLoadsEarlier, issue_loads_earlier::find),
    (Remedy::LoosenWait, loosen_wait::find),
    (Remedy::MoveFewerBytes, move_fewer_bytes::find),
    (Remedy::PrefetchLds, prefetch_lds::find),
    (Remedy::StaggerWaves, stagger_waves::find),
    (Remedy::Unroll, unroll::find),
    (Remedy::WidenAccesses, widen_accesses::find),
];
