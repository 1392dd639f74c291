//! The measures: in words for the main loop or the kernel, and in tables for every loop.

use std::io;

use wavetap_analyze::explain::{Explanation, Limiter, Measures, MemoryUse, Pace, Phase, PhaseKind, PortUse};
use wavetap_core::number::rounded_size;

use super::screen::Rank;
use super::{Page, Rows, mean, mean_of, percent};
use crate::number::{counted, grouped};
use crate::{Column, Table};

impl Page<'_> {
    pub(super) fn measures(&mut self) -> io::Result<()> {
        let explanation = self.explanation;
        let measures = explanation.main_measures();
        let (place, pass) = match explanation.main_loop() {
            Some(index) => (format!("loop {}", index + 1), "an iteration"),
            None => ("the kernel".to_owned(), "a wave"),
        };
        self.fact("Limits", limits(&place, measures), Rank::Fact)?;
        self.fact("Memory", measures.memory.map(|found| memory(&found, pass)), Rank::Fact)?;
        self.fact("Ports", ports(measures), Rank::Detail)?;
        self.fact("Phase", measures.phase.map(phase), Rank::Detail)?;
        self.fact("Work", work(explanation), Rank::Fact)
    }

    pub(super) fn limits_by_loop(&mut self) -> io::Result<()> {
        let columns = ["matrix", "issue", "memory", "LDS", "exposed", "cycles", "least"].map(Column::right);
        let mut table = Table::new(
            [Column::left("loop"), Column::left("bound by")]
                .into_iter()
                .chain(columns)
                .chain([Column::left("phase").shrinking()]),
        );
        for (name, measures) in self.measured_parts() {
            let Some(bound) = measures.bound else { continue };
            let limit = match bound.limit {
                Limiter::Matrix => "matrix".to_owned(),
                Limiter::Issue => "issue".to_owned(),
                other => other.to_string(),
            };
            let shares = [bound.matrix, bound.issue, bound.memory, bound.lds, bound.latency].map(percent);
            let phase = measures.phase.map(|phase| phase_name(phase).to_owned()).unwrap_or_default();
            table.row([name, limit].into_iter().chain(shares).chain([
                mean(bound.cycles),
                mean(bound.least_cycles),
                phase,
            ]));
        }
        self.section("Limits", "cycles of an iteration, or of a wave", table, Rows::default())
    }

    pub(super) fn memory_by_loop(&mut self) -> io::Result<()> {
        let columns = ["bytes", "B/cycle", "in flight", "no load", "stall", "ops/B", "addresses", "LDS pace"]
            .map(Column::right);
        let mut table = Table::new([Column::left("loop")].into_iter().chain(columns));
        for (name, measures) in self.measured_parts() {
            let Some(memory) = measures.memory else { continue };
            let lds_pace = measures.lds.and_then(|lds| lds.pace);
            table.row([
                name,
                mean(memory.bytes_per_pass),
                format!("{:.1}", memory.bytes_per_cycle),
                rounded_size(memory.bytes_in_flight as u64),
                percent(memory.no_load_in_flight),
                mean(memory.stall_per_access),
                mean(memory.operations_per_byte),
                measures.address_path.map(|port| percent(port.busy)).unwrap_or_default(),
                lds_pace
                    .map(|pace| format!("{} for {}", mean(pace.cycles), mean(pace.conflict_free_cycles)))
                    .unwrap_or_default(),
            ]);
        }
        self.section("Memory", "bytes assume full waves; rates are a CU's", table, Rows::default())
    }

    /// The kernel and the loops that the loop table shows. Without loops, the facts have said it all.
    fn measured_parts(&self) -> Vec<(String, &Measures)> {
        let loops = &self.explanation.loops;
        let named = |index: usize| {
            (format!("{}{}", "  ".repeat(loops[index].depth), index + 1), &loops[index].measures)
        };
        let kernel = (!loops.is_empty()).then(|| ("kernel".to_owned(), &self.explanation.measures));
        kernel.into_iter().chain(self.shown_loops().0.into_iter().map(named)).collect()
    }
}

fn limits(place: &str, measures: &Measures) -> Option<String> {
    let bound = measures.bound?;
    let shares =
        [("matrix", bound.matrix), ("issue", bound.issue), ("memory", bound.memory), ("LDS", bound.lds)];
    let used = shares
        .into_iter()
        .filter(|&(_, share)| share > 0.0)
        .map(|(name, share)| format!("{name} {}", percent(share)));
    Some(format!("in {place}: {}; {} exposed", used.collect::<Vec<_>>().join(", "), percent(bound.latency)))
}

pub(crate) fn memory(memory: &MemoryUse, pass: &str) -> String {
    let state = match (memory.saturated, memory.backed_up) {
        (true, _) => ", saturated",
        (_, true) => ", backed up",
        _ => "",
    };
    format!(
        "{} {pass} if waves are full; on a CU {:.1} B a cycle{state}, {} in flight, no load {} of the time; an access \
         stalls {} cycles; {} operations a byte",
        rounded_size(memory.bytes_per_pass as u64),
        memory.bytes_per_cycle,
        rounded_size(memory.bytes_in_flight as u64),
        percent(memory.no_load_in_flight),
        mean(memory.stall_per_access),
        mean(memory.operations_per_byte),
    )
}

pub(crate) fn ports(measures: &Measures) -> Option<String> {
    let pace = |pace: Pace| {
        format!(" (queued: {} cycles each for {})", mean(pace.cycles), mean(pace.conflict_free_cycles))
    };
    let port = |name: &str, port: Option<PortUse>| {
        port.map(|port| {
            format!("{name} {} busy{}", percent(port.busy), port.pace.map(pace).unwrap_or_default())
        })
    };
    [port("address path", measures.address_path), port("LDS", measures.lds)]
        .into_iter()
        .flatten()
        .reduce(|one, other| format!("{one}; {other}"))
}

fn phase_name(phase: Phase) -> &'static str {
    if phase.kind == PhaseKind::Lockstep { "lockstep" } else { "staggered" }
}

pub(crate) fn phase(phase: Phase) -> String {
    format!(
        "{}: a SIMD's waves are at the same barrier in {} of their meetings",
        phase_name(phase),
        percent(phase.lockstep)
    )
}

pub(crate) fn work(explanation: &Explanation) -> Option<String> {
    let (work, each) = (&explanation.work, &explanation.work.instructions_per_wave);
    let spread = if each.min == each.max {
        String::new()
    } else {
        format!(" ({}-{})", grouped(each.min), grouped(each.max))
    };
    let unit = if explanation.traces_whole_units() { "CU" } else { "WGP" };
    let grid = work.grid.map(|grid| {
        let units = grid.units.map_or_else(
            || counted(grid.units_used, unit),
            |all| format!("{} of {}", grid.units_used, counted(all, unit)),
        );
        format!("{} on {units}", mean_of(grid.rounds, "round"))
    });
    let parts = [
        (each.count > 0).then(|| format!("{} a wave{spread}", mean_of(each.mean, "instruction"))),
        work.code_run.map(|share| format!("{} of the code ran", percent(share))),
        work.lanes_in_use.map(|share| format!("{} of lanes in use", percent(share))),
        grid,
    ];
    parts.into_iter().flatten().reduce(|one, other| format!("{one}; {other}"))
}
