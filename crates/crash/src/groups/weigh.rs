//! Weighs one process's waves against the fault addresses.

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Core, SavedWave};

use super::Grouper;
use crate::Group;
use crate::addresses::{PAGE_SIZE, accessible_mapping};
use crate::evidence::{Collector, Suspect};

impl Grouper<'_> {
    /// Adds the evidence of a process's suspect waves to their groups, and gives it the fault addresses that fit.
    pub(super) fn weigh(
        &mut self,
        core: &Core,
        rank: usize,
        suspects: &[(&SavedWave, usize)],
    ) -> Option<GpuAddress> {
        let mut addresses = self.options.fault_addresses();
        // One process's bad address may be sound in another, whose waves use it with every right.
        let unmapped: Vec<_> =
            addresses.iter().copied().filter(|&at| accessible_mapping(core, at).is_none()).collect();
        if (1..addresses.len()).contains(&unmapped.len()) {
            let mut trial = Collector::new(core, rank, &unmapped);
            for &(saved, group) in suspects {
                let suspect = Suspect { saved, group, arguments: &[], pending: &self.pending[&group] };
                trial.add_wave(&suspect, &mut self.crash.groups[group].in_flight.clone());
            }
            if !trial.hits.is_empty() {
                addresses = unmapped;
            }
        }
        let mut collector = Collector::new(core, rank, &addresses);
        for &(saved, group) in suspects {
            let Group { launches, in_flight, .. } = &mut self.crash.groups[group];
            let own = launches
                .iter()
                .rfind(|launch| launch.rank == rank && Some(launch.dispatch) == saved.dispatch);
            let arguments = own.map_or(&[][..], |launch| &launch.arguments);
            collector
                .add_wave(&Suspect { saved, group, arguments, pending: &self.pending[&group] }, in_flight);
        }
        let hits: Vec<_> = collector.hits.into_iter().collect();
        for same in hits
            .chunk_by(|(one, _), (other, _)| (one.0, one.1) == (other.0, other.1))
            .filter(|same| same.len() > 1)
        {
            self.rivals.extend(same.iter().map(|&((_, group, access), _)| (group, access)));
        }
        let mut first = None;
        for fault in &mut self.crash.fault_addresses {
            let around = [fault.address, GpuAddress(fault.address.0.saturating_sub(PAGE_SIZE))];
            fault.near_ranks.extend(around.into_iter().find_map(|at| core.mapping_at(at)).map(|_| rank));
            let own = hits.iter().filter(|((address, ..), _)| *address == fault.address);
            // Of equals this takes the last, which is the earliest to have been issued.
            if let Some((_, hit)) = own.max_by_key(|(_, hit)| hit.weight) {
                tracing::debug!("{} fits rank {rank}", fault.address);
                fault.matches.push(hit.found.clone());
                first = first.or(Some(fault.address));
            }
        }
        first
    }
}
