//! Where the time went: by cause, and by instruction.

use std::cmp::Reverse;
use std::io;

use wavetap_analyze::explain::{Cause, CauseCost, Cycles, HeldBy, InstructionCost, Site};
use wavetap_isa::text_with_branch_target;

use super::{Page, Rows, mean};
use crate::number::grouped;
use crate::{Column, Table};

const BAR_WIDTH: f64 = 40.0;
/// The causes are the one table that should tell the whole story, so it gets more rows.
const EXTRA_CAUSES: usize = 1;

impl Page<'_> {
    pub(super) fn causes(&mut self) -> io::Result<()> {
        let mut table = Table::new([
            Column::left("cause"),
            Column::right("share"),
            Column::right("exposed"),
            Column::right("cycles/wave"),
            Column::left("█ exposed ░ hidden ▒ issuing").shrinking(),
        ]);
        let mut causes = self.explanation.causes.ranked();
        causes.retain(|cost| cost.cause != Cause::Untraced);
        let limit = self.top.saturating_add(EXTRA_CAUSES);
        let (shown, rest) =
            causes.split_at(if causes.len() > limit.saturating_add(1) { limit } else { causes.len() });
        let cycles = |cost: &CauseCost| Cycles { total: cost.cycles, exposed: cost.exposed_cycles };
        for cost in shown {
            table.row(self.cause_row(cost.cause.label(), cycles(cost), cost.cause.is_issue()));
        }
        if !rest.is_empty() {
            table.row(
                &self.cause_row(&format!("{} more", rest.len()), rest.iter().map(cycles).sum(), false)[..4],
            );
        }
        let total = grouped(self.explanation.traced_cycles());
        let exposed =
            if self.explanation.totals_only { "" } else { "; exposed: the SIMD did no other work meanwhile" };
        let remark = format!("shares of {total} wave cycles{exposed}");
        self.section("Where the time went", &remark, table, Rows::default())
    }

    fn cause_row(&self, label: &str, cycles: Cycles, is_issue: bool) -> [String; 5] {
        let cells = |cycles| (self.explanation.share(cycles) * BAR_WIDTH).round() as usize;
        let (total, exposed) = (cells(cycles.total), cells(cycles.exposed));
        let bar =
            "█".repeat(exposed) + &(if is_issue { "▒" } else { "░" }).repeat(total.saturating_sub(exposed));
        let exposed = if is_issue { "-".to_owned() } else { self.exposed(cycles.exposed) };
        if self.explanation.totals_only {
            return [label.to_owned(), self.share(cycles.total), String::new(), String::new(), String::new()];
        }
        [
            label.to_owned(),
            self.share(cycles.total),
            exposed,
            mean(self.explanation.per_wave(cycles.total)),
            bar,
        ]
    }

    pub(super) fn exposed_instructions(&mut self) -> io::Result<()> {
        let mut table = Table::new([
            Column::right("exposed"),
            Column::right("share"),
            Column::right("cycles/hit"),
            Column::right("first"),
            Column::right("hits"),
            Column::right("address"),
            Column::left("instruction").shrinking(),
            Column::left("source").shrinking_from_start(),
        ]);
        let is_totals = self.explanation.totals_only;
        let cost = |at: &InstructionCost| if is_totals { at.cycles.total } else { at.cycles.exposed };
        let mut dearest: Vec<_> = self.explanation.instructions.iter().filter(|at| cost(at) > 0).collect();
        dearest.sort_by_key(|instruction| Reverse(cost(instruction)));
        let rows = self.rows(dearest.iter().map(|instruction| cost(instruction)));
        for instruction in &dearest[..rows.shown] {
            let InstructionCost { site, cycles, hits, first_pass, .. } = instruction;
            let steady = instruction.steady_cycles_per_hit().filter(|_| first_pass.hits > 0);
            let per_hit = mean(steady.unwrap_or(cycles.total as f64 / *hits as f64));
            let first =
                steady.map(|_| mean(first_pass.cycles as f64 / first_pass.hits as f64)).unwrap_or_default();
            let figures =
                [self.exposed(cycles.exposed), self.share(cycles.total), per_hit, first, grouped(*hits)];
            let text = text_with_branch_target(&site.text, site.address()).into_owned();
            table.row(figures.into_iter().chain(cells(site, self.inferred(site, text))));
            if let Some(origin) = self.producer_cells(site).or_else(|| self.held_by_cells(instruction)) {
                table.row(<[String; 5]>::default().into_iter().chain(origin));
            }
        }
        if is_totals {
            return self.section("Dearest instructions", "", table, rows);
        }
        self.section(
            "Most exposed instructions",
            "first: a wave's first pass; └ what it waits for",
            table,
            rows,
        )
    }

    fn producer_cells(&self, wait: &Site) -> Option<[String; 3]> {
        let wait = self.explanation.waits.iter().find(|found| found.site.pc == wait.pc)?;
        let producer = wait.producers.first()?;
        let remark = match wait {
            _ if wait.drains_scratch => " and all before it",
            _ if wait.drains_newer_stage => " (a newer stage)",
            _ if producer.ambiguous => " (ambiguous)",
            _ => "",
        };
        let distance = mean(producer.distance_instructions.round());
        Some(cells(
            &producer.site,
            format!("└ {}{remark}, {distance} instr. earlier", producer.site.mnemonic()),
        ))
    }

    fn held_by_cells(&self, instruction: &InstructionCost) -> Option<[String; 3]> {
        let is_at_port =
            matches!(instruction.causes.main()?, Cause::StallVmem | Cause::StallLds | Cause::StallSmem);
        match instruction.held_by.filter(|_| !is_at_port)? {
            HeldBy::Producer(pc) => {
                let producer = &self.explanation.instruction(pc)?.site;
                Some(cells(producer, format!("└ the result of {}", producer.mnemonic())))
            }
            HeldBy::Fetch => Some([String::new(), "└ instruction fetch".to_owned(), String::new()]),
            _ => None,
        }
    }

    /// `text`, marked if executions at `site` left no token.
    pub(super) fn inferred(&self, site: &Site, text: String) -> String {
        match self.explanation.instruction(site.pc).map(|at| at.inferred_hits) {
            Some(hits @ 1..) => format!("({} inferred) {text}", grouped(hits)),
            _ => text,
        }
    }

    /// A share that totals alone do not give.
    pub(super) fn exposed(&self, cycles: u64) -> String {
        if self.explanation.totals_only { String::new() } else { self.share(cycles) }
    }
}

/// The address, `text` and the source line.
pub fn cells(site: &Site, text: String) -> [String; 3] {
    [
        format!("{:#x}", site.address()),
        text,
        site.source.as_ref().map(ToString::to_string).unwrap_or_default(),
    ]
}
