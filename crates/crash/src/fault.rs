//! Weighs the accesses in flight against the saved registers of each wave.

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Core, Memory, SavedWave, Wave};
use wavetap_isa::Access;

use super::addresses::{self, Judge};
use super::code::{Listing, Printer};
use super::flight::Pending;
use super::{Argument, Confidence, Evidence, InFlight, LaneAddress, Standing, Trust, WaveName, cause};

pub(super) fn describe(pending: &Pending, listing: &Listing, printer: &mut Printer) -> InFlight {
    InFlight {
        instruction: printer.line(listing, pending.index),
        source: printer.source(listing, listing.address_of(pending.index)),
        access: match pending.access {
            Access::Store => "store",
            Access::Atomic | Access::AtomicReturn => "atomic",
            _ => "load",
        },
        bytes: pending.operands.map(|operands| operands.bytes),
        registers: pending.registers,
        lanes_may_differ: pending.lanes_may_differ,
        bad_waves: 0,
        bad_lanes: 0,
        evidence: None,
        confidence: None,
    }
}

/// Gathers evidence from the waves of one process.
pub(super) struct Witnesses<'a> {
    core: &'a Core,
    rank: usize,
    judge: Judge<'a>,
}

impl<'a> Witnesses<'a> {
    pub fn new(core: &'a Core, rank: usize, fault_address: Option<GpuAddress>) -> Self {
        Self { core, rank, judge: Judge::new(core, fault_address) }
    }

    /// Adds what one wave shows of each access in `pending` to the one at the same place in `in_flight`.
    pub fn hear(
        &mut self,
        saved: &SavedWave,
        arguments: &[Argument],
        pending: &[Pending],
        in_flight: &mut [InFlight],
    ) {
        let Ok(wave) = saved.open(self.core) else { return };
        for (pending, in_flight) in pending.iter().zip(in_flight) {
            if pending.registers <= Trust::MaybeOverwritten {
                self.weigh(saved, &wave, arguments, pending, in_flight);
            }
        }
    }

    fn weigh(
        &mut self,
        saved: &SavedWave,
        wave: &Wave<impl Memory>,
        arguments: &[Argument],
        pending: &Pending,
        in_flight: &mut InFlight,
    ) {
        let Some(addresses) = pending.operands.and_then(|operands| addresses::work_out(wave, &operands))
        else {
            return;
        };
        let lanes = (0..).zip(&addresses.lanes).take(if pending.is_scalar { 1 } else { usize::MAX });
        let lanes = lanes.filter_map(|(lane, address)| {
            let is_active = pending.is_scalar || saved.exec >> lane & 1 != 0;
            let address = address.filter(|_| is_active || pending.lanes_may_differ)?;
            let standing = self.judge.standing(address, addresses.bytes);
            // A lane that is inactive now often holds garbage, so only the fault address speaks against it.
            let counts = is_active || standing == Standing::OnFaultAddress;
            counts.then_some(LaneAddress {
                lane: (!pending.is_scalar).then_some(lane),
                is_active,
                address,
                standing,
            })
        });
        let mut evidence = Evidence {
            wave: WaveName { rank: self.rank, id: saved.id },
            workgroup_coord: saved.launch.map(|launch| launch.workgroup),
            lanes: lanes.collect(),
            cause: None,
            nearest_argument: None,
        };
        let bad_lanes = evidence.lanes.iter().filter(|lane| lane.standing >= Standing::Unmapped).count();
        in_flight.bad_lanes += bad_lanes;
        in_flight.bad_waves += usize::from(bad_lanes > 0);
        if in_flight.evidence.as_ref().is_some_and(|known| weight(known) >= weight(&evidence)) {
            return;
        }
        if let Some(lane) = evidence.worst_lane().filter(|_| bad_lanes > 0) {
            let (cause, nearest) = cause::diagnose(self.core, lane.address, &addresses, arguments);
            (evidence.cause, evidence.nearest_argument) = (Some(cause), nearest);
        }
        in_flight.evidence = Some(evidence);
    }
}

fn weight(evidence: &Evidence) -> Option<(Standing, bool)> {
    evidence.worst_lane().map(|lane| (lane.standing, lane.is_active))
}

/// Says how sure it is of each access that it faulted, once all waves have been heard.
pub(super) fn conclude(in_flight: &mut [InFlight], waves_faulted: bool) {
    let standing = |access: &InFlight| Some(access.evidence.as_ref()?.worst_lane()?.standing);
    let on_fault_address =
        in_flight.iter().filter(|access| standing(access) == Some(Standing::OnFaultAddress)).count();
    let is_alone = in_flight.len() == 1;
    for access in in_flight {
        let is_intact = access.registers == Trust::Intact;
        let is_sure = is_intact && !access.lanes_may_differ;
        access.confidence = match standing(access) {
            Some(Standing::OnFaultAddress) if is_sure && waves_faulted && on_fault_address == 1 => {
                Some(Confidence::High)
            }
            Some(Standing::OnFaultAddress) => Some(Confidence::Medium),
            Some(Standing::Unmapped) if is_sure && waves_faulted && on_fault_address == 0 => {
                Some(Confidence::Medium)
            }
            Some(Standing::Unmapped) if is_intact || waves_faulted => Some(Confidence::Low),
            _ => (is_alone && waves_faulted).then_some(Confidence::Low),
        };
    }
}
