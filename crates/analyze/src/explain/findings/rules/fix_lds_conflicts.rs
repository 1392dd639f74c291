//! LDS accesses take longer than their width needs.

use std::collections::BTreeMap;

use crate::explain::findings::draft::Draft;
use crate::explain::findings::region::Region;
use crate::explain::hardware::access::Traffic;
use crate::explain::words::{counted, number};
use crate::explain::{Cause, Confidence, Cycles, FindingKind, Limiter, ratio};

/// Without conflicts the pace is 0.5 to 1.3 times what the width needs. A two-way conflict doubles it.
const SLOW_PACE: f64 = 1.75;
/// A pace counts once this share of an opcode's executions queued, and at least this many.
const QUEUED_SHARE: f64 = 0.1;
const FEWEST_QUEUED: f64 = 16.0;

/// The executions of one opcode. A queue lies before LDS, so the pace at a single instruction may be its neighbour's.
#[derive(Default)]
struct Opcode {
    hits: f64,
    queued: f64,
    cycles: f64,
    conflict_free_cycles: f64,
}

impl Opcode {
    fn pace(&self) -> f64 {
        self.cycles / self.queued
    }

    fn excess(&self) -> f64 {
        self.hits * (self.pace() - self.conflict_free_cycles)
    }
}

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let mut opcodes: BTreeMap<&str, Opcode> = BTreeMap::new();
    for at in
        region.instructions.iter().filter(|at| matches!(at.traffic(), Traffic::LdsRead | Traffic::LdsWrite))
    {
        let opcode = opcodes.entry(&at.mnemonic).or_default();
        opcode.hits += at.hits as f64;
        if let Some((queued, pace)) =
            at.access.as_ref().and_then(|access| Some((access.queued as f64, access.pace?)))
        {
            opcode.queued += queued;
            opcode.cycles += queued * pace.cycles;
            opcode.conflict_free_cycles = pace.conflict_free_cycles;
        }
    }
    opcodes.retain(|_, opcode| {
        opcode.queued >= FEWEST_QUEUED.max(QUEUED_SHARE * opcode.hits)
            && opcode.pace() >= SLOW_PACE * opcode.conflict_free_cycles
    });
    let (&name, worst) = opcodes.iter().max_by(|one, other| one.1.excess().total_cmp(&other.1.excess()))?;
    let loss =
        region.loss(|at| if at.mnemonic == name { at.causes[Cause::StallLds] } else { Cycles::default() });
    let cycles = region.blamed(|cause| matches!(cause, Cause::StallLds | Cause::WaitLds));
    // The waves of a compute unit share LDS, so its extra time is measured against theirs together.
    let explanation = region.kernel.explanation;
    let waves_on_unit = ratio(explanation.traced_cycles(), explanation.all_simds().resident_cycles)
        * f64::from(region.kernel.gpu.family.simds_per_unit);
    let extra = region.part((waves_on_unit * opcodes.values().map(Opcode::excess).sum::<f64>()) as u64);
    let won = if region.is_held_by_memory() { 0.0 } else { extra.min(region.part(cycles.exposed)) };
    Some(Draft {
        kind: FindingKind::Stall,
        cause: Some(Cause::StallLds),
        confidence: Confidence::Measured,
        saving: region.saving(won, region.part(cycles.total), &[Limiter::Lds]),
        title: "LDS accesses conflict".to_owned(),
        evidence: format!(
            "While they queue, the CU takes one {name} every {}, where its width needs {}. The worst is at {}. LDS waits and stalls take {}.",
            counted(worst.pace(), "cycle"),
            number(worst.conflict_free_cycles),
            loss.at()?.site.place(),
            region.cost(cycles),
        ),
        advice: "Pad or swizzle the layout so that neighbouring lanes use different banks, and move a lane's bytes in one wide access.".to_owned(),
        sites: loss.sites(),
    })
}
