//! The workgroup size leaves lanes without a thread.

use crate::explain::findings::draft::{Draft, HALF, Saving};
use crate::explain::findings::kernel::Kernel;
use crate::explain::words::{counted, percent};
use crate::explain::{Confidence, FindingKind};

/// A workgroup of a few waves with a last one that is partly filled stays above this share.
const FEW_LANES: f64 = 0.8;

pub fn find(kernel: &Kernel<'_>) -> Option<Draft> {
    let explanation = kernel.explanation;
    let (threads, in_use) = (explanation.resources.workgroup_size?, explanation.work.lanes_in_use?);
    let bound = explanation.measures.bound?;
    // A single workgroup has no other whose threads could fill its lanes.
    if in_use > FEW_LANES
        || explanation.verdict.waves_seen <= threads.div_ceil(kernel.gpu.lanes.max(1)).into()
    {
        return None;
    }
    // Fewer waves issue less. They also wait less in all, if they had to take turns.
    let takes_turns = explanation.work.grid.is_some_and(|grid| grid.rounds > 1.0);
    let at_stake = if takes_turns { 1.0 } else { bound.busiest() };
    Some(Draft {
        kind: FindingKind::Issue,
        cause: None,
        confidence: Confidence::Measured,
        saving: Saving { expected: HALF * (1.0 - in_use) * at_stake, most: (1.0 - in_use) * at_stake },
        title: "Waves are partly empty".to_owned(),
        evidence: format!(
            "A workgroup of {} uses {} of its lanes, and issuing takes {} of the time.",
            counted(threads.into(), "thread"),
            percent(in_use),
            percent(bound.issue),
        ),
        advice: format!("Make the workgroup size a multiple of {}.", kernel.gpu.lanes),
        sites: Vec::new(),
    })
}
