//! More waves would hide latency, the grid has them, and a resource keeps them out.

use crate::explain::findings::draft::{Draft, HALF, Saving};
use crate::explain::findings::kernel::Kernel;
use crate::explain::hardware::limits;
use crate::explain::words::{counted, number, percent};
use crate::explain::{Confidence, FindingKind, Resource, Resources, ratio};

/// More waves are worth a word once this share of wave time could be hidden.
const HIDEABLE: f64 = 0.2;
/// Giving up registers or LDS costs reuse. At this share, that is taken to cancel the gain.
const LARGEST_CUT: f64 = 0.25;

pub fn find(kernel: &Kernel<'_>) -> Option<Draft> {
    let (explanation, hideable) = (kernel.explanation, kernel.hideable());
    let resources = &explanation.resources;
    let (seen, allowed) =
        (explanation.occupancy.as_ref()?.peak_waves_per_simd, resources.limits.first()?.waves_per_simd);
    if hideable < HIDEABLE || seen != allowed || explanation.work.grid?.rounds <= 1.0 {
        return None;
    }
    let (mut lighter, mut names, mut has, mut should_have) =
        (resources.clone(), Vec::new(), Vec::new(), Vec::new());
    let mut kept: f64 = 1.0;
    for limit in resources.limits.iter().take_while(|limit| limit.waves_per_simd == allowed) {
        let (need, unit) = need(&mut lighter, limit.resource)?;
        let (now, then) = ((*need)?, limit.next_step_at?);
        kept = kept.min(1.0 - (1.0 - ratio(then.into(), now.into())) / LARGEST_CUT);
        *need = Some(then);
        names.push(limit.resource.to_string());
        has.push(format!("{} {unit}", number(now.into())));
        should_have.push(format!("{} {unit}", number(then.into())));
    }
    let more = limits::of(explanation.target?, &lighter).first()?.waves_per_simd;
    let gained = 1.0 - f64::from(seen) / f64::from(more);
    Some(Draft {
        kind: FindingKind::Occupancy,
        cause: None,
        confidence: Confidence::Likely,
        saving: Saving { expected: kept * HALF * hideable.min(gained), most: hideable.min(gained) },
        title: format!("Occupancy is limited by {}", names.join(" and ")),
        evidence: format!(
            "{} leave room for {} per SIMD. {} of wave time is exposed, and more waves could fill {} of wave time.",
            has.join(" and "),
            counted(allowed.into(), "wave"),
            percent(explanation.share(explanation.causes.sum().exposed)),
            percent(hideable),
        ),
        advice: format!("At most {} would allow {more} waves.", should_have.join(" and ")),
        sites: Vec::new(),
    })
}

fn need(resources: &mut Resources, resource: Resource) -> Option<(&mut Option<u32>, &'static str)> {
    match resource {
        Resource::Vgprs => Some((&mut resources.vgprs, "VGPRs")),
        Resource::Sgprs => Some((&mut resources.sgprs, "SGPRs")),
        Resource::Lds => Some((&mut resources.lds_bytes, "bytes of LDS per workgroup")),
        Resource::WaveSlots => None,
    }
}
