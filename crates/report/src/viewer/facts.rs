//! The page's words about a dispatch and its loops.

use wavetap_analyze::explain::{
    Bound, Distribution, Explanation, Limiter, LineInfo, Loop, MatrixUse, Measures, Resources,
};
use wavetap_store::{Dispatch, Verdict};

use super::model::{self, Fact};
use crate::explain::{mean, measures};
use crate::number::{counted, grouped, percent};

pub(super) fn verdict(verdict: &Verdict) -> model::Verdict {
    let doubts = verdict.doubts.iter().map(|doubt| format!("{doubt}: {}", verdict.advice(doubt)));
    let synthetic = verdict.synthetic.then(|| "synthetic: a program made this trace, not a GPU".to_owned());
    let notes = doubts.chain(synthetic).chain(verdict.notes.iter().map(ToString::to_string));
    model::Verdict { complete: verdict.is_clean(), notes: notes.collect() }
}

pub(super) fn of_dispatch(dispatch: &Dispatch, explanation: &Explanation) -> Vec<Fact> {
    let Explanation { target, waves, simds, clock, occupancy, resources, matrix, verdict, .. } = explanation;
    let gpu = target.map_or_else(|| dispatch.generation().to_string(), |target| target.to_string());
    let speed = clock.map(|clock| {
        let assumed = if clock.reference_assumed { ", if the reference clock is 100 MHz" } else { "" };
        format!("{} MHz{assumed}", grouped(clock.cycles_per_microsecond.round() as u64))
    });
    let duration = occupancy.as_ref().map(|occupancy| {
        let cycles = occupancy.duration_cycles;
        let time = clock.map(|clock| format!(" ({:.1} µs)", clock.microseconds(cycles as f64)));
        counted(cycles, "cycle") + &time.unwrap_or_default()
    });
    let resident = occupancy.as_ref().map(|occupancy| {
        format!("{:.1} waves per SIMD, peak {}", occupancy.mean_waves_per_simd, occupancy.peak_waves_per_simd)
    });
    let limit = resources.limits.first();
    let (traced, seen) = (grouped(waves.traced), grouped(verdict.waves_seen));
    present(
        [
            ("GPU", Some(gpu)),
            ("Clock", speed),
            ("Duration", duration),
            ("Waves", Some(format!("{traced} of {seen} traced, on {}", counted(simds.len(), "SIMD")))),
            ("Instructions", Some(format!("{} executed", grouped(waves.instructions)))),
            ("Wave lifetime", spread(&waves.cycles)),
            ("Occupancy", resident),
            (
                "Limit",
                limit.map(|limit| {
                    format!("{} per SIMD, by {}", counted(limit.waves_per_simd, "wave"), limit.resource)
                }),
            ),
            ("Uses", uses(resources)),
            ("Matrix unit", matrix.as_ref().map(|matrix| matrix_use(&matrix.total))),
            ("Work", measures::work(explanation)),
        ]
        .into_iter()
        .chain(of_measures(&explanation.measures, "a wave"))
        .chain([("From", Some(dispatch.origin().to_string()))]),
    )
}

pub(super) fn notes(explanation: &Explanation) -> Vec<String> {
    let others = &explanation.other_kernels;
    let mixed = (!others.is_empty()).then(|| format!("Also counted: the waves of {}.", others.join(", ")));
    let one_line = explanation.line_info == LineInfo::OneLine;
    let one_line =
        one_line.then(|| "The line information puts nearly all instructions on one line.".to_owned());
    mixed.into_iter().chain(one_line).collect()
}

pub(super) fn of_loop(looped: &Loop) -> Vec<Fact> {
    let phases = looped.phases;
    let share = |cycles: u64| percent(cycles as f64, phases.total() as f64);
    let between = if phases.between > 0 {
        format!("between entries {}, ", share(phases.between))
    } else {
        String::new()
    };
    let [before, inside, after] = [phases.prologue, phases.inside, phases.epilogue].map(share);
    let per_entry = mean(looped.iterations_per_entry());
    let least = looped.measures.bound.map(|bound| {
        format!("{} cycles, against a mean of {}", mean(bound.least_cycles), mean(bound.cycles))
    });
    let (iterations, waves) = (grouped(looped.iterations), counted(looped.waves, "wave"));
    present(
        [
            ("Iterations", Some(format!("{per_entry} per entry; {iterations} in {waves}"))),
            ("One iteration", spread(&looped.cycles_per_iteration)),
            ("At the least", least),
            ("Instructions", Some(format!("{} an iteration", mean(looped.instructions_per_iteration())))),
            ("Wave time", Some(format!("prologue {before}, loop {inside}, {between}epilogue {after}"))),
            ("Matrix unit", looped.matrix.as_ref().map(matrix_use)),
        ]
        .into_iter()
        .chain(of_measures(&looped.measures, "an iteration")),
    )
}

fn of_measures(found: &Measures, pass: &str) -> [(&'static str, Option<String>); 3] {
    [
        ("Memory", found.memory.map(|memory| measures::memory(&memory, pass))),
        ("Ports", measures::ports(found)),
        ("Phase", found.phase.map(measures::phase)),
    ]
}

pub(super) fn limit_name(limit: Limiter) -> &'static str {
    match limit {
        Limiter::Matrix => "matrix",
        Limiter::Issue => "issue",
        Limiter::Memory => "memory",
        Limiter::Lds => "LDS",
        Limiter::Latency => "latency",
        _ => "other",
    }
}

pub(super) fn bound(bound: Bound) -> model::Bound {
    let shares = [
        (Limiter::Matrix, bound.matrix),
        (Limiter::Issue, bound.issue),
        (Limiter::Memory, bound.memory),
        (Limiter::Lds, bound.lds),
        (Limiter::Latency, bound.latency),
    ];
    let limit =
        |(limit, share)| model::Limit { name: limit_name(limit), share, decides: limit == bound.limit };
    model::Bound { limit: bound.limit.to_string(), limits: shares.map(limit).into() }
}

fn present(facts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<Fact> {
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn spread(cycles: &Distribution) -> Option<String> {
    let [median, min, max] = [cycles.median, cycles.min, cycles.max].map(grouped);
    (cycles.count > 0).then(|| format!("median {median} cycles, from {min} to {max}"))
}

fn matrix_use(matrix: &MatrixUse) -> String {
    let [simd, wave] =
        [matrix.efficiency_per_simd, matrix.efficiency_per_wave].map(|share| percent(share, 1.0));
    format!("busy {simd} per SIMD, {wave} per wave")
}

fn uses(resources: &Resources) -> Option<String> {
    let amounts = [
        (resources.vgprs, "VGPRs"),
        (resources.sgprs, "SGPRs"),
        (resources.lds_bytes, "B of LDS"),
        (resources.scratch_bytes, "B of scratch per lane"),
    ];
    let used =
        |(amount, name): (Option<u32>, &str)| Some(format!("{} {name}", grouped(amount.filter(|&n| n > 0)?)));
    let parts: Vec<String> = amounts.into_iter().filter_map(used).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
