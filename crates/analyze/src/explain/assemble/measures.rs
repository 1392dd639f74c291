//! The measures of each loop and of the kernel.

use wavetap_isa::Class;

use super::merge::Merged;
use super::saturation::{self, Demand};
use crate::explain::fold::coverage::Covered;
use crate::explain::hardware::{Gpu, access, matrix};
use crate::explain::{
    Bound, Cause, Causes, Explanation, InstructionCost, Limiter, Measures, MemoryUse, Pace, Phase, PhaseKind,
    PortUse, ratio,
};

/// A unit that is this busy decides the pace, however long waves wait beside it.
const BINDING_SHARE: f64 = 0.7;
/// Otherwise latency does, if this share of the wave time is exposed.
const LATENCY_SHARE: f64 = 0.25;
/// A pace is given once this share of a port's accesses queued, and at least this many.
const QUEUED_SHARE: f64 = 0.05;
const FEWEST_QUEUED: f64 = 16.0;
/// Waves in lockstep are at the same barrier in all meetings, and staggered ones in 0 to 14%.
const LOCKSTEP_SHARE: f64 = 0.5;

/// Sums over the executions of some instructions.
#[derive(Clone, Copy, Default)]
struct Sums {
    bytes: f64,
    loaded_bytes: f64,
    byte_cycles_in_flight: f64,
    accesses: f64,
    access_stall: f64,
    operations: f64,
    matrix_cycles: f64,
    address_path: PortSums,
    lds: PortSums,
    meetings: f64,
    shared_meetings: f64,
    lockstep_meetings: f64,
}

#[derive(Clone, Copy, Default)]
struct PortSums {
    accesses: f64,
    busy_cycles: f64,
    queued: f64,
    queued_cycles: f64,
    queued_conflict_free_cycles: f64,
}

/// A loop or the kernel, with its time.
struct Part<'a> {
    sums: Sums,
    causes: &'a Causes,
    covered: Covered,
    wave_cycles: u64,
    passes: u64,
    /// The wave cycles that count as being without a load.
    without_load: u64,
}

/// The GPU, and how the traced waves stand for it.
struct Scale<'a> {
    gpu: &'a Gpu,
    /// The busy SIMDs of a compute unit for each traced one, where only one is traced.
    unseen_simds: f64,
    /// The share of the compute units that draw on memory.
    fill: f64,
}

pub fn add(explanation: &mut Explanation, merged: &Merged, gpu: &Gpu) {
    if explanation.instructions.is_empty() || !explanation.is_mostly_matched() {
        return;
    }
    let (mut of_loops, mut of_kernel) = (vec![Sums::default(); explanation.loops.len()], Sums::default());
    for (at, line) in explanation.instructions.iter_mut().zip(merged.lines.values()) {
        set_pace(at, line.details.turn_cycles, gpu);
        let meetings =
            merged.meetings.get(&at.site.pc).map(|found| [found.count, found.shared, found.in_lockstep]);
        of_kernel.add(at, meetings, gpu);
        for index in std::iter::successors(at.in_loop, |&inner| explanation.loops[inner].parent) {
            of_loops[index].add(at, meetings, gpu);
        }
    }
    let scale = Scale::of(explanation, gpu);
    for (found, sums) in explanation.loops.iter_mut().zip(of_loops) {
        let (covered, wave_cycles) = (merged.loops[&found.header.pc].covered, found.phases.inside);
        let without_load = wave_cycles.saturating_sub(covered.waves_loading);
        let part = Part {
            sums,
            causes: &found.causes,
            covered,
            wave_cycles,
            passes: found.iterations,
            without_load,
        };
        found.measures = part.measures(&scale);
    }
    let kernel = Part {
        sums: of_kernel,
        causes: &explanation.causes,
        covered: merged.covered,
        wave_cycles: explanation.traced_cycles(),
        passes: explanation.waves.traced,
        without_load: merged.covered.between_loads,
    };
    explanation.measures = kernel.measures(&scale);
}

/// Conflicts are judged against the slowest chip that the trace may be from, so that none is made up.
fn set_pace(at: &mut InstructionCost, turn_cycles: u64, gpu: &Gpu) {
    let Some(found) = at.access.as_mut().filter(|found| found.queued > 0 && gpu.family.traces_whole_unit)
    else {
        return;
    };
    let conflict_free_cycles = if found.traffic.uses_lds() {
        access::lds_cycles(gpu, gpu.lds_width.0, found.traffic, found.bytes_per_lane)
    } else {
        access::address_cycles(gpu, found.bytes_per_lane)
    };
    found.pace = Some(Pace { cycles: ratio(turn_cycles, found.queued), conflict_free_cycles });
}

impl<'a> Scale<'a> {
    fn of(explanation: &Explanation, gpu: &'a Gpu) -> Self {
        let (grid, family) = (explanation.work.grid, gpu.family);
        let simds_per_place =
            explanation.occupancy.as_ref().zip(grid).map(|(seen, grid)| ratio(seen.simds, grid.units_used));
        let busy_simds = simds_per_place.unwrap_or(0.0) / f64::from(family.units_per_place);
        Self {
            gpu,
            unseen_simds: if family.traces_whole_unit {
                1.0
            } else {
                busy_simds.clamp(1.0, family.simds_per_unit.into())
            },
            fill: grid.filter(|grid| grid.rounds <= 1.0).and_then(|grid| grid.fill()).unwrap_or(1.0),
        }
    }
}

impl Sums {
    fn add(&mut self, at: &InstructionCost, meetings: Option<[u64; 3]>, gpu: &Gpu) {
        let (hits, lanes) = (at.hits as f64, f64::from(gpu.lanes));
        self.matrix_cycles += hits * f64::from(at.matrix_cycles);
        match at.class {
            Class::Matrix => self.operations += hits * matrix::operations(&at.mnemonic) as f64,
            Class::VectorAlu => self.operations += hits * lanes,
            _ => {}
        }
        if let Some([all, shared, in_lockstep]) = meetings {
            self.meetings += all as f64;
            self.shared_meetings += shared as f64;
            self.lockstep_meetings += in_lockstep as f64;
        }
        let Some(found) = &at.access else { return };
        let (port, cycles) = if found.traffic.uses_lds() {
            (&mut self.lds, access::lds_cycles(gpu, gpu.lds_width.1, found.traffic, found.bytes_per_lane))
        } else {
            (&mut self.address_path, access::address_cycles(gpu, found.bytes_per_lane))
        };
        port.accesses += hits;
        port.busy_cycles += hits * cycles;
        if let Some(pace) = found.pace {
            port.queued += found.queued as f64;
            port.queued_cycles += found.queued as f64 * pace.cycles;
            port.queued_conflict_free_cycles += found.queued as f64 * pace.conflict_free_cycles;
        }
        if found.traffic.is_global() {
            let bytes = hits * lanes * f64::from(found.bytes_per_lane);
            self.bytes += bytes;
            self.loaded_bytes += if found.traffic.is_load() { bytes } else { 0.0 };
            self.byte_cycles_in_flight += bytes * found.cycles_in_flight;
            self.accesses += hits;
            self.access_stall += at.causes[Cause::StallVmem].total as f64;
        }
    }
}

impl Part<'_> {
    fn measures(&self, scale: &Scale<'_>) -> Measures {
        if self.passes == 0 || self.wave_cycles == 0 {
            return Measures::default();
        }
        let (memory, address_path) = (self.memory(scale), self.port(&self.sums.address_path, scale));
        let lds = self.port(&self.sums.lds, scale);
        let bandwidth =
            memory.filter(|memory| memory.saturated).and_then(|memory| use_of_bandwidth(&memory, scale));
        let busy = |port: Option<PortUse>| port.map_or(0.0, |port| port.busy);
        let bound = self.bound(bandwidth.unwrap_or(0.0).max(busy(address_path)).min(1.0), busy(lds));
        Measures { bound: Some(bound), memory, address_path, lds, phase: self.phase() }
    }

    /// For one compute unit and cycle.
    fn rate(&self, amount: f64, scale: &Scale<'_>) -> f64 {
        amount * scale.unseen_simds / self.covered.unit.max(1) as f64
    }

    fn memory(&self, scale: &Scale<'_>) -> Option<MemoryUse> {
        let (sums, passes) = (Some(&self.sums).filter(|sums| sums.bytes > 0.0)?, self.passes as f64);
        let mut memory = MemoryUse {
            bytes_per_pass: sums.bytes / passes,
            loaded_bytes_per_pass: sums.loaded_bytes / passes,
            bytes_per_cycle: self.rate(sums.bytes, scale),
            bandwidth_share: scale.gpu.memory_share,
            saturated: false,
            backed_up: false,
            bytes_in_flight: self.rate(sums.byte_cycles_in_flight, scale),
            no_load_in_flight: 1.0 - ratio(self.covered.unit_loading, self.covered.unit).min(1.0),
            wave_without_load: ratio(self.without_load, self.wave_cycles).min(1.0),
            round_trips: self.covered.round_trips as f64 / passes,
            stall_per_access: sums.access_stall / sums.accesses,
            operations_per_byte: sums.operations / sums.bytes,
        };
        let for_memory = |cause| matches!(cause, Cause::WaitLoad | Cause::WaitStore | Cause::StallVmem);
        let demand = use_of_bandwidth(&memory, scale).map(|bandwidth_used| Demand {
            bandwidth_used,
            fill: scale.fill,
            stalled: ratio(self.causes[Cause::StallVmem].total, self.wave_cycles),
            exposed: ratio(self.causes.sum_of(for_memory).exposed, self.wave_cycles),
            has_matrix_work: sums.matrix_cycles > 0.0,
        });
        if let Some(demand) = demand {
            memory.saturated = saturation::is_saturated(&memory, &demand);
            memory.backed_up = memory.saturated || saturation::is_backed_up(&memory, &demand);
        }
        Some(memory)
    }

    fn port(&self, sums: &PortSums, scale: &Scale<'_>) -> Option<PortUse> {
        let pace = (sums.queued >= FEWEST_QUEUED.max(QUEUED_SHARE * sums.accesses)).then(|| Pace {
            cycles: sums.queued_cycles / sums.queued,
            conflict_free_cycles: sums.queued_conflict_free_cycles / sums.queued,
        });
        (sums.accesses > 0.0).then(|| PortUse { busy: self.rate(sums.busy_cycles, scale).min(1.0), pace })
    }

    fn phase(&self) -> Option<Phase> {
        // Where a trace does not name workgroups, two of them sometimes leave their barriers together by chance.
        let lockstep = (self.sums.shared_meetings > self.sums.meetings / 2.0)
            .then(|| self.sums.lockstep_meetings / self.sums.shared_meetings)?;
        Some(Phase {
            kind: if lockstep > LOCKSTEP_SHARE { PhaseKind::Lockstep } else { PhaseKind::Staggered },
            lockstep,
        })
    }

    fn bound(&self, memory: f64, lds: f64) -> Bound {
        let matrix = (self.sums.matrix_cycles / self.covered.simds.max(1) as f64).min(1.0);
        let latency = ratio(self.causes.sum().exposed, self.wave_cycles).min(1.0);
        let of_vector_alu = ratio(self.causes[Cause::IssueValu].total, self.covered.simds);
        let issuing = self.causes.sum_of(|cause| cause.is_issue() && cause != Cause::IssueMatrix).total;
        // The work of waves that are elsewhere in the code hides cycles too, but is not this part's.
        let beside_matrix = (1.0 - latency - matrix).min(ratio(issuing, self.covered.simds));
        let issue = of_vector_alu.max(ratio(issuing, self.wave_cycles)).max(beside_matrix).min(1.0);

        let units = [
            (Limiter::Issue, issue),
            (Limiter::Lds, lds),
            (Limiter::Memory, memory),
            (Limiter::Matrix, matrix),
        ];
        let busiest =
            units.into_iter().fold(units[0], |most, unit| if unit.1 >= most.1 { unit } else { most });
        let (limit, share) = if busiest.1 >= BINDING_SHARE || latency < LATENCY_SHARE {
            busiest
        } else {
            (Limiter::Latency, latency)
        };
        let cycles = ratio(self.wave_cycles, self.passes);
        Bound { limit, share, matrix, issue, memory, lds, latency, cycles, least_cycles: cycles * busiest.1 }
    }
}

/// The share of the GPU's peak bandwidth that the requests would take if none hit a cache.
fn use_of_bandwidth(memory: &MemoryUse, scale: &Scale<'_>) -> Option<f64> {
    Some(memory.bytes_per_cycle * scale.fill / memory.bandwidth_share?)
}
