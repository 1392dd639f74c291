//! Loops, source lines, blocks and barriers.

use std::cmp::Reverse;
use std::io;

use wavetap_analyze::explain::{Barrier, Cause, Causes, LineInfo, Loop};
use wavetap_codeobj::short_name;
use wavetap_core::Pc;

use super::{Page, Rows, mean, percent};
use crate::number::{self, grouped};
use crate::{Column, Table};

/// Inclusive costs get a column once they differ from self costs by this share.
const TELLING_INLINING: f64 = 0.02;

impl Page<'_> {
    pub(super) fn loops(&mut self) -> io::Result<()> {
        let loops = &self.explanation.loops;
        let mut table = Table::new([
            Column::left("loop"),
            Column::right("share"),
            Column::right("iterations"),
            Column::right("cycles/iteration"),
            Column::right("prologue"),
            Column::right("epilogue"),
            Column::right("matrix/wave"),
            Column::right("/SIMD"),
            Column::left("place").shrinking_from_start(),
        ]);
        let (shown, rows) = self.shown_loops();
        shown.into_iter().for_each(|index| table.row(self.loop_row(index, &loops[index])));
        self.section("Loops", "iterations per entry; cycles as median, 10th-90th percentile", table, rows)
    }

    /// The longest loops, in their order. An outer loop takes at least as long as those inside it, so it is never
    /// the one left out.
    pub(super) fn shown_loops(&self) -> (Vec<usize>, Rows) {
        let loops = &self.explanation.loops;
        let mut shown: Vec<usize> = (0..loops.len()).collect();
        shown.sort_by_key(|&index| Reverse(loops[index].phases.inside));
        let rows = self.rows(shown.iter().map(|&index| loops[index].phases.inside));
        shown.truncate(rows.shown);
        shown.sort_unstable();
        (shown, rows)
    }

    fn loop_row(&self, index: usize, found: &Loop) -> [String; 9] {
        let cycles = &found.cycles_per_iteration;
        let spread = if cycles.p10 == cycles.p90 {
            String::new()
        } else {
            format!(" ({}-{})", grouped(cycles.p10), grouped(cycles.p90))
        };
        let efficiencies =
            found.matrix.map(|matrix| [matrix.efficiency_per_wave, matrix.efficiency_per_simd].map(percent));
        let [per_wave, per_simd] = efficiencies.unwrap_or_default();
        [
            format!("{}{}", "  ".repeat(found.depth), index + 1),
            self.share(found.phases.inside),
            mean(found.iterations_per_entry()),
            format!("{}{spread}", grouped(cycles.median)),
            self.share(found.phases.prologue),
            self.share(found.phases.epilogue),
            per_wave,
            per_simd,
            found.source.as_ref().map_or_else(|| self.range(found.first, found.last), ToString::to_string),
        ]
    }

    fn range(&self, first: Pc, last: Pc) -> String {
        let address = |pc: Pc| self.explanation.instruction(pc).map_or(pc.address, |at| at.site.address());
        format!("{:#x}-{:#x}", address(first), address(last))
    }

    pub(super) fn source(&mut self) -> io::Result<()> {
        match self.explanation.line_info {
            LineInfo::Usable => self.lines(),
            LineInfo::OneLine => self.blocks("the line info puts nearly all code on one line"),
            _ => self.blocks("the code has no line info: compile with -gline-tables-only"),
        }
    }

    /// The lines that cost most themselves, and under them the dearest calls that were inlined.
    fn lines(&mut self) -> io::Result<()> {
        let lines = &self.explanation.lines;
        let mut table = Table::new([
            Column::right("self"),
            Column::right("inclusive"),
            Column::left("mostly"),
            Column::left("line").shrinking_from_start(),
            Column::left("function").shrinking(),
        ]);
        let (own, others) = lines.split_at(self.rows(lines.iter().map(|line| line.self_cycles)).shown);
        let has_inlining = lines
            .iter()
            .any(|line| self.explanation.share(line.inclusive_cycles - line.self_cycles) >= TELLING_INLINING);
        let if_inlining = |cell: String| if has_inlining { cell } else { String::new() };
        let smallest = own.last().map_or(0, |line| line.self_cycles);
        let mut callers: Vec<_> = others.iter().filter(|line| line.inclusive_cycles > smallest).collect();
        callers.sort_by_key(|line| Reverse(line.inclusive_cycles));
        for line in own.iter().chain(callers.into_iter().take(self.top.div_ceil(2))) {
            table.row([
                self.share(line.self_cycles),
                if_inlining(self.share(line.inclusive_cycles)),
                if 2 * line.self_cycles < line.inclusive_cycles {
                    "inlined calls".to_owned()
                } else {
                    main_cause(&line.causes)
                },
                line.source.to_string(),
                if_inlining(line.function.as_deref().map(short_name).unwrap_or_default()),
            ]);
        }
        self.section(
            "Source lines",
            &if_inlining("inclusive: with what was inlined there".to_owned()),
            table,
            Rows::default(),
        )
    }

    fn blocks(&mut self, reason: &str) -> io::Result<()> {
        let blocks = &self.explanation.blocks;
        let mut table = Table::new([
            Column::right("share"),
            Column::right("exposed"),
            Column::right("cycles/hit"),
            Column::right("hits"),
            Column::right("instructions"),
            Column::right("loop"),
            Column::left("addresses"),
            Column::left("mostly").shrinking(),
        ]);
        let rows = self.rows(blocks.iter().map(|block| block.causes.sum().total));
        for block in &blocks[..rows.shown] {
            let cycles = block.causes.sum();
            table.row([
                self.share(cycles.total),
                self.exposed(cycles.exposed),
                mean(cycles.total as f64 / block.hits as f64),
                grouped(block.hits),
                grouped(block.instructions),
                block.in_loop.map(|index| (index + 1).to_string()).unwrap_or_default(),
                self.range(block.first, block.last),
                main_cause(&block.causes),
            ]);
        }
        self.section("Blocks", reason, table, rows)
    }

    pub(super) fn barriers(&mut self) -> io::Result<()> {
        let mut table = Table::new([
            Column::right("share"),
            Column::right("exposed"),
            Column::right("cycles/hit"),
            Column::right("hits"),
            Column::right("address"),
            Column::left("last to arrive, and its delay").shrinking(),
            Column::left("source").shrinking_from_start(),
        ]);
        let barriers = &self.explanation.barriers;
        let rows = self.rows(barriers.iter().map(|barrier| barrier.cycles.total));
        for barrier in &barriers[..rows.shown] {
            let Barrier { site, cycles, hits, .. } = barrier;
            let per_hit = mean(cycles.total as f64 / *hits as f64);
            let figures = [self.share(cycles.total), self.exposed(cycles.exposed), per_hit, grouped(*hits)];
            table.row(
                figures
                    .into_iter()
                    .chain(super::time::cells(site, self.inferred(site, last_arrival(barrier)))),
            );
        }
        self.section(
            "Barriers",
            "waves are numbered by launch, among the traced ones of a workgroup",
            table,
            rows,
        )
    }
}

fn last_arrival(barrier: &Barrier) -> String {
    let Some(last) = barrier.last.first() else { return "not seen".to_owned() };

    let delay = match barrier.root_causes.main() {
        _ if barrier.scratch_cycles > barrier.cycles.total / 2 => "waiting for scratch",
        Some(Cause::Barrier) | None => "none",
        Some(cause) => cause.label(),
    };
    format!("wave {} in {}: {delay}", last.wave, number::percent(last.times as f64, barrier.meetings as f64))
}

fn main_cause(causes: &Causes) -> String {
    causes.main().map(|cause| cause.label().to_owned()).unwrap_or_default()
}
