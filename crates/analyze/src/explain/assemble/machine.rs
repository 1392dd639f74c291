//! The results about the clock, the matrix unit, occupancy, counters and markers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wavetap_core::{Generation, Pc};
use wavetap_store::Program;
use wavetap_store::clock::ClockFit;

use super::merge::{Engine, Merged};
use crate::explain::fold::signals::MarkerTally;
use crate::explain::hardware::access::Traffic;
use crate::explain::hardware::{Family, limits, matrix};
use crate::explain::{
    Clock, Counter, InstructionCost, Marker, Matrix, MatrixOpcode, MatrixUse, Occupancy, Resources, Tail,
    ratio,
};

const OCCUPANCY_STEPS: usize = 200;
/// The tail starts when residency falls below this share of its peak for good.
const TAIL_BELOW: f64 = 0.75;

pub fn clock(engines: &[Engine]) -> Option<Clock> {
    let fits = engines.iter().filter_map(|engine| engine.signals.realtime.fit(engine.realtime_hz));
    let ClockFit { cycles_per_microsecond, reference_assumed, .. } = fits.max_by_key(|fit| fit.cycles)?;
    Some(Clock { cycles_per_microsecond, reference_assumed })
}

pub fn matrix(generation: Generation, merged: &Merged, instructions: &[InstructionCost]) -> Option<Matrix> {
    let mut by_opcode: BTreeMap<(&str, u8), MatrixOpcode> = BTreeMap::new();
    let lines = instructions.iter().zip(merged.lines.values()).filter(|(_, line)| line.matrix_cycles > 0);
    for (InstructionCost { mnemonic, .. }, line) in lines {
        let opcode = by_opcode.entry((mnemonic, line.matrix_cycles)).or_insert_with(|| MatrixOpcode {
            mnemonic: mnemonic.to_string(),
            hits: 0,
            cycles: line.matrix_cycles.into(),
            checked: matrix::is_checked(generation, mnemonic, line.matrix_cycles),
            least_spacing: None,
        });
        opcode.hits += line.hits;
        opcode.least_spacing = opcode.least_spacing.into_iter().chain(line.least_spacing).min();
    }
    let busy_cycles = |opcode: &MatrixOpcode| opcode.hits * u64::from(opcode.cycles);
    let mut opcodes: Vec<_> = by_opcode.into_values().collect();
    opcodes.sort_by_key(|opcode| Reverse(busy_cycles(opcode)));

    let busy_cycles = opcodes.iter().map(busy_cycles).sum();
    let resident_cycles = merged.simds.iter().map(|simd| simd.resident_cycles).fold(0, u64::saturating_add);
    let total = MatrixUse {
        instructions: opcodes.iter().map(|opcode| opcode.hits).sum(),
        busy_cycles,
        efficiency_per_wave: ratio(busy_cycles, merged.waves.cycles).min(1.0),
        efficiency_per_simd: ratio(busy_cycles, resident_cycles).min(1.0),
    };
    let whole_waves = merged.waves.matrix_efficiency_range;
    let wave_efficiency_range = whole_waves.unwrap_or((total.efficiency_per_wave, total.efficiency_per_wave));
    (!opcodes.is_empty()).then_some(Matrix { total, wave_efficiency_range, opcodes })
}

pub fn occupancy(engines: &[Engine]) -> Option<Occupancy> {
    let busy = || engines.iter().map(|engine| &engine.residency).filter(|residency| residency.started() > 0);
    let duration_cycles = busy().map(|residency| residency.duration()).max()?;
    let simds: u64 = busy().map(|residency| residency.simds()).sum();
    let step = duration_cycles.max(1) as f64 / OCCUPANCY_STEPS as f64;
    let waves_per_simd = |index: usize| {
        let start = index as f64 * step;
        busy().map(|residency| residency.wave_cycles_between(start, start + step)).sum::<f64>()
            / step
            / simds as f64
    };
    let over_time: Vec<f64> = (0..OCCUPANCY_STEPS).map(waves_per_simd).collect();
    Some(Occupancy {
        waves: busy().map(|residency| residency.started()).sum(),
        unfinished_waves: busy().map(|residency| residency.resident()).sum(),
        simds,
        duration_cycles,
        engine_cycles: busy().map(|residency| residency.duration()).collect(),
        mean_waves_per_simd: over_time.iter().sum::<f64>() / OCCUPANCY_STEPS as f64,
        peak_waves_per_simd: busy().map(|residency| residency.peak_per_simd()).max()?,
        tail: tail(&over_time, step),
        waves_per_simd_over_time: over_time,
    })
}

fn tail(over_time: &[f64], step: f64) -> Tail {
    let peak = over_time.iter().copied().fold(0.0, f64::max);
    let steps = over_time.iter().rev().take_while(|&&waves| waves < TAIL_BELOW * peak).count();
    if steps == 0 {
        return Tail::default();
    }
    let fill = over_time.iter().rev().take(steps).sum::<f64>() / steps as f64 / peak;
    Tail {
        cycles: (steps as f64 * step) as u64,
        fill,
        lost: (1.0 - fill) * steps as f64 / over_time.len() as f64,
    }
}

/// The code object knows the registers exactly, and only the launch knows the LDS that was added to it.
pub fn resources(
    program: &Program,
    entry: Option<Pc>,
    merged: &Merged,
    instructions: &[InstructionCost],
) -> Resources {
    let launches = || merged.engines.iter().flat_map(|engine| engine.signals.launches.values());
    let launch =
        launches().find(|launch| launch.entry == entry).or(launches().max_by_key(|launch| launch.time));
    let threads = launch.map(|launch| launch.threads.into_iter().fold(1, u32::saturating_mul));
    let metadata = entry.and_then(|entry| program.kernel(entry));
    let shares_sgprs = Family::of(program.generation()).is_some_and(|family| family.shares_sgprs);
    // Only GPUs with the narrower waves have a choice.
    let only_wave_size = Some(program.generation().usual_wave_size()).filter(|&lanes| lanes == 64);
    let scratch = instructions.iter().filter(|instruction| instruction.traffic() == Traffic::Scratch);
    let mut resources = Resources {
        vgprs: metadata.map(|kernel| kernel.vgprs).or(launch.map(|launch| launch.vgprs)),
        sgprs: metadata
            .map(|kernel| kernel.sgprs)
            .or(launch.filter(|_| shares_sgprs).map(|launch| launch.sgprs)),
        lds_bytes: launch.map(|launch| launch.lds_bytes).max(metadata.map(|kernel| kernel.lds_bytes)),
        scratch_bytes: metadata.map(|kernel| kernel.scratch_bytes),
        scratch_instructions: scratch.map(|instruction| instruction.hits).sum(),
        workgroup_size: threads.filter(|&threads| threads > 0),
        wave_size: metadata.map(|kernel| kernel.wave_size).filter(|&lanes| lanes > 0).or(only_wave_size),
        limits: Vec::new(),
    };
    if let (Some(target), Some(_)) = (program.target(), resources.vgprs) {
        resources.limits = limits::of(target, &resources);
    }
    resources
}

pub fn counters(engines: &[Engine], names: &[String]) -> Vec<Counter> {
    let sampled = engines.iter().map(|engine| engine.signals.counters.len()).max().unwrap_or(0);
    let counter = |index: usize| {
        let tallies = || engines.iter().filter_map(|engine| engine.signals.counters.get(index));
        Counter {
            index,
            name: names.get(index).cloned(),
            total: tallies().map(|tally| tally.total).sum(),
            peak: tallies().map(|tally| tally.peak).max().unwrap_or(0),
        }
    };
    (0..sampled).map(counter).filter(|counter| counter.name.is_some() || counter.total > 0).collect()
}

pub fn markers(engines: &[Engine]) -> Vec<Marker> {
    let mut by_value: BTreeMap<Option<u32>, MarkerTally> = BTreeMap::new();
    for (&value, more) in engines.iter().flat_map(|engine| &engine.signals.markers) {
        let tally = by_value.entry(value).or_default();
        tally.count += more.count;
        tally.followed += more.followed;
        tally.cycles_to_next = tally.cycles_to_next.saturating_add(more.cycles_to_next);
    }
    let marker = |(value, tally): (Option<u32>, MarkerTally)| Marker {
        value: value.map(u64::from),
        count: tally.count,
        mean_cycles_to_next: (tally.followed > 0).then(|| ratio(tally.cycles_to_next, tally.followed)),
    };
    let mut markers: Vec<_> = by_value.into_iter().map(marker).collect();
    markers.sort_by_key(|marker| Reverse(marker.count));
    markers
}
