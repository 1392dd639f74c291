//! Weighs the accesses in flight against the saved registers of each wave.

use std::collections::BTreeMap;

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Core, Memory, SavedWave, Wave};
use wavetap_isa::Access;

use super::addresses::{self, AddressChecker};
use super::code::{Listing, Printer};
use super::flight::Pending;
use super::{
    Argument, Confidence, Evidence, FaultMatch, InFlight, LaneAddress, Standing, Trust, WaveName, cause,
};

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

/// A wave that may have faulted, with the accesses that it may have had in flight.
pub(super) struct Suspect<'a> {
    pub saved: &'a SavedWave,
    pub group: usize,
    pub arguments: &'a [Argument],
    pub pending: &'a [Pending],
}

/// An access of one process that goes to a fault address.
#[derive(Clone)]
pub(super) struct Hit {
    pub found: FaultMatch,
    /// Whether the wave had stopped, the registers are intact, and the lane is active.
    pub weight: [bool; 3],
}

/// Collects evidence from the waves of one process.
pub(super) struct Collector<'a> {
    core: &'a Core,
    rank: usize,
    checker: AddressChecker<'a>,
    /// The best wave for each fault address, group and access.
    pub hits: BTreeMap<(GpuAddress, usize, usize), Hit>,
}

impl<'a> Collector<'a> {
    pub fn new(core: &'a Core, rank: usize, fault_addresses: &'a [GpuAddress]) -> Self {
        Self { core, rank, checker: AddressChecker::new(core, fault_addresses), hits: BTreeMap::new() }
    }

    /// Adds what one wave shows of each pending access to the one at the same place in `in_flight`.
    pub fn add_wave(&mut self, suspect: &Suspect<'_>, in_flight: &mut [InFlight]) {
        // A wave that cannot be opened is in the process's damage, not among its waves.
        let Ok(wave) = suspect.saved.open(self.core) else { return };
        for (access, (pending, in_flight)) in suspect.pending.iter().zip(in_flight).enumerate() {
            if pending.registers <= Trust::MaybeOverwritten {
                self.add_access(suspect, &wave, access, in_flight);
            }
        }
    }

    fn add_access(
        &mut self,
        suspect: &Suspect<'_>,
        wave: &Wave<impl Memory>,
        access: usize,
        in_flight: &mut InFlight,
    ) {
        let (Suspect { saved, arguments, .. }, pending) = (suspect, &suspect.pending[access]);
        let Some(addresses) = pending.operands.and_then(|operands| addresses::work_out(wave, &operands))
        else {
            return;
        };
        let lanes = (0..).zip(&addresses.lanes).take(if pending.is_scalar { 1 } else { usize::MAX });
        let lanes = lanes.filter_map(|(lane, address)| {
            let is_active = pending.is_scalar || saved.exec >> lane & 1 != 0;
            let address = address.filter(|_| is_active || pending.lanes_may_differ)?;
            let standing = self.checker.standing(address, addresses.bytes);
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
        self.add_hits(suspect, access, &evidence, addresses.bytes);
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

    fn add_hits(&mut self, suspect: &Suspect<'_>, access: usize, evidence: &Evidence, bytes: u32) {
        let has_stopped = !suspect.saved.stop_reasons.is_empty();
        let is_intact = suspect.pending[access].registers == Trust::Intact;
        for lane in evidence.lanes.iter().filter(|lane| lane.standing == Standing::OnFaultAddress) {
            let found = FaultMatch { wave: evidence.wave, lane: lane.lane, group: suspect.group, access };
            let hit = Hit { found, weight: [has_stopped, is_intact, lane.is_active] };
            for fault in self.checker.faults_at(lane.address, bytes) {
                let best = self.hits.entry((fault, suspect.group, access)).or_insert_with(|| hit.clone());
                if hit.weight > best.weight {
                    *best = hit.clone();
                }
            }
        }
    }
}

fn weight(evidence: &Evidence) -> Option<(Standing, bool)> {
    evidence.worst_lane().map(|lane| (lane.standing, lane.is_active))
}

/// Says how sure it is of each access that it faulted, once all waves have been added. An access
/// `has_rival` if another of the group goes to the same fault address in the same process.
pub(super) fn conclude(in_flight: &mut [InFlight], waves_faulted: bool, has_rival: impl Fn(usize) -> bool) {
    let standing = |access: &InFlight| Some(access.evidence.as_ref()?.worst_lane()?.standing);
    let on_fault_address =
        in_flight.iter().filter(|access| standing(access) == Some(Standing::OnFaultAddress)).count();
    let is_alone = in_flight.len() == 1;
    for (index, access) in in_flight.iter_mut().enumerate() {
        let is_intact = access.registers == Trust::Intact;
        let is_sure = is_intact && !access.lanes_may_differ;
        access.confidence = match standing(access) {
            Some(Standing::OnFaultAddress) if is_sure && waves_faulted && !has_rival(index) => {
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
