//! Findings about how full the GPU is.

use super::words::{counted, number, percent};
use super::{Wording, waits};
use crate::explain::hardware::limits;
use crate::explain::{Explanation, Finding, FindingKind, Limit, Occupancy, Resource, Resources, ratio};

/// More waves are worth a word once this share of wave time is exposed.
const EXPOSED_SHARE: f64 = 0.2;
/// Every grid has some tail. This share of the duration is more than that.
const TAIL_SHARE: f64 = 0.05;

/// The waves of the grid, over those that the SIMDs held at their fullest.
fn rounds(occupancy: &Occupancy) -> f64 {
    ratio(occupancy.waves, occupancy.simds * u64::from(occupancy.peak_waves_per_simd))
}

fn fits_at_once(occupancy: &Occupancy) -> bool {
    rounds(occupancy) <= 1.0
}

pub fn occupancy(explanation: &Explanation) -> Option<Finding> {
    let (occupancy, resources) = (explanation.occupancy.as_ref()?, &explanation.resources);
    let exposed = explanation.share(explanation.causes.sum().exposed) - waits::saturated_share(explanation);
    let (seen, allowed) = (occupancy.peak_waves_per_simd, resources.limits.first()?.waves_per_simd);
    if exposed < EXPOSED_SHARE {
        return None;
    }
    let idle = format!("{} of wave time is exposed latency.", percent(exposed));
    let (more, wording) = if seen < allowed && fits_at_once(occupancy) {
        ((2 * seen).min(allowed), small_grid(occupancy, allowed, &idle))
    } else if seen == allowed && !fits_at_once(occupancy) {
        let more = limits::of(explanation.target?, &at_next_step(resources)).first()?.waves_per_simd;
        (more, limited(resources, (allowed, more), &idle))
    } else {
        return None;
    };
    let saving = exposed.min(1.0 - f64::from(seen) / f64::from(more));
    Some(Finding::new(explanation, FindingKind::Occupancy, saving, wording))
}

fn tightest(resources: &Resources) -> impl Iterator<Item = &Limit> {
    resources.limits.iter().take_while(|limit| limit.waves_per_simd == resources.limits[0].waves_per_simd)
}

fn at_next_step(resources: &Resources) -> Resources {
    let mut lighter = resources.clone();
    for limit in tightest(resources) {
        match limit.resource {
            Resource::Vgprs => lighter.vgprs = limit.next_step_at,
            Resource::Sgprs => lighter.sgprs = limit.next_step_at,
            Resource::Lds => lighter.lds_bytes = limit.next_step_at,
            Resource::WaveSlots => {}
        }
    }
    lighter
}

fn needs(limiting: &Resources, amounts: &Resources) -> String {
    let need = |limit: &Limit| match limit.resource {
        Resource::Vgprs => Some(format!("{} VGPRs", amounts.vgprs?)),
        Resource::Sgprs => Some(format!("{} SGPRs", amounts.sgprs?)),
        Resource::Lds => Some(format!("{} bytes of LDS per workgroup", number(amounts.lds_bytes?.into()))),
        Resource::WaveSlots => None,
    };
    tightest(limiting).filter_map(need).collect::<Vec<_>>().join(" and ")
}

fn limited(resources: &Resources, (allowed, more): (u32, u32), idle: &str) -> Wording {
    let names: Vec<_> = tightest(resources).map(|limit| limit.resource.to_string()).collect();
    let allowed = counted(allowed.into(), "wave");
    Wording {
        title: format!("Occupancy is limited by {}", names.join(" and ")),
        evidence: format!("{} leave room for {allowed} per SIMD. {idle}", needs(resources, resources)),
        advice: format!("At most {} would allow {more} waves.", needs(resources, &at_next_step(resources))),
    }
}

fn small_grid(occupancy: &Occupancy, allowed: u32, idle: &str) -> Wording {
    Wording {
        title: "The grid is too small to hide latency".to_owned(),
        evidence: format!(
            "The traced engines ran {} in all, at most {} on a SIMD that has room for {allowed}. {idle}",
            counted(occupancy.waves as f64, "wave"),
            occupancy.peak_waves_per_simd,
        ),
        advice:
            "Split the work over more waves (the saving is for twice as many), or fuse it with other kernels."
                .to_owned(),
    }
}

pub fn tail(explanation: &Explanation) -> Option<Finding> {
    let occupancy = explanation.occupancy.as_ref().filter(|occupancy| occupancy.unfinished_waves == 0)?;
    let tail = Some(occupancy.tail).filter(|tail| tail.lost >= TAIL_SHARE)?;
    let (grid, advice) = if fits_at_once(occupancy) {
        (
            "All waves fit at once".to_owned(),
            "Even out the work of the waves, or launch more and smaller workgroups.",
        )
    } else {
        (
            format!("The grid takes {} rounds", number(rounds(occupancy))),
            "Make the grid a multiple of what the GPU holds at once, or use smaller workgroups, as with split-K.",
        )
    };
    let wording = Wording {
        title: "The GPU runs partly empty at the end of the grid".to_owned(),
        evidence: format!(
            "{grid}. For the last {} ({} of the time), only {} of the peak waves are resident.",
            counted(tail.cycles as f64, "cycle"),
            percent(ratio(tail.cycles, occupancy.duration_cycles)),
            percent(tail.fill),
        ),
        advice: advice.to_owned(),
    };
    Some(Finding::new(explanation, FindingKind::Tail, tail.lost, wording))
}
