//! Where the time went: by cause, and by instruction.

use std::cmp::Reverse;
use std::io;

use wavetap_analyze::explain::{Cause, CauseCost, Cycles, InstructionCost, Site};

use super::{Page, Rows, mean};
use crate::number::grouped;
use crate::{Column, Table};

const BAR_WIDTH: f64 = 40.0;
/// The causes are the one table that should tell the whole story, so it gets more rows.
const EXTRA_CAUSES: usize = 3;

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
        let remark = format!("shares of {total} wave cycles; exposed: the SIMD did no other work meanwhile");
        self.section("Where the time went", &remark, table, Rows::default())
    }

    fn cause_row(&self, label: &str, cycles: Cycles, is_issue: bool) -> [String; 5] {
        let cells = |cycles| (self.explanation.share(cycles) * BAR_WIDTH).round() as usize;
        let (total, exposed) = (cells(cycles.total), cells(cycles.exposed));
        let bar =
            "█".repeat(exposed) + &(if is_issue { "▒" } else { "░" }).repeat(total.saturating_sub(exposed));
        let exposed = if is_issue { "-".to_owned() } else { self.share(cycles.exposed) };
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
            Column::right("hits"),
            Column::right("address"),
            Column::left("instruction").shrinking(),
            Column::left("source").shrinking_from_start(),
        ]);
        let mut exposed: Vec<_> =
            self.explanation.instructions.iter().filter(|at| at.cycles.exposed > 0).collect();
        exposed.sort_by_key(|instruction| Reverse(instruction.cycles.exposed));
        let rows = self.rows(exposed.iter().map(|instruction| instruction.cycles.exposed));
        for instruction in &exposed[..rows.shown] {
            let InstructionCost { site, cycles, hits, .. } = instruction;
            let per_hit = mean(cycles.total as f64 / *hits as f64);
            let figures = [self.share(cycles.exposed), self.share(cycles.total), per_hit, grouped(*hits)];
            table.row(figures.into_iter().chain(cells(site, site.text.clone())));
            if let Some(producer) = self.producer_cells(site) {
                table.row(<[String; 4]>::default().into_iter().chain(producer));
            }
        }
        self.section("Most exposed instructions", "└ is what a wait was for", table, rows)
    }

    fn producer_cells(&self, wait: &Site) -> Option<[String; 3]> {
        let wait = self.explanation.waits.iter().find(|found| found.site.pc == wait.pc)?;
        let producer = wait.producers.first()?;
        let text = format!(
            "└ {}{}, {} instr. earlier",
            producer.site.mnemonic(),
            if producer.ambiguous { " (ambiguous)" } else { "" },
            mean(producer.distance_instructions.round()),
        );
        Some(cells(&producer.site, text))
    }
}

/// The address, `text` and the source line.
pub fn cells(site: &Site, text: String) -> [String; 3] {
    [
        format!("{:#x}", site.pc.address),
        text,
        site.source.as_ref().map(ToString::to_string).unwrap_or_default(),
    ]
}
