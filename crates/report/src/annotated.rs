//! `listing` for a terminal. Its JSON is the [`AnnotatedListing`] itself.

use std::io::{self, Write};

use wavetap_analyze::listing::{AnnotatedListing, Row};
use wavetap_isa::text_with_branch_target;

use crate::explain::{mean, percent};
use crate::number::{counted, grouped};
use crate::waves::{cause_id, write_title};
use crate::{Column, Style, Table};

/// Writes a listing. Loops are numbered from 1, as in `explain`'s text.
pub fn write(out: &mut (impl Write + ?Sized), listing: &AnnotatedListing, style: Style) -> io::Result<()> {
    write_title(out, listing.kernel.as_deref(), &listing.origin, &listing.verdict, style)?;
    let instructions = counted(listing.rows.iter().map(|row| row.instructions).sum::<usize>(), "instruction");
    let summary = format!(
        "{instructions}, with {} of wave time. Cycles are the mean of a hit, with each wave's first pass apart.",
        percent(listing.share)
    );
    style.paragraph(out, "", &summary)?;

    let mut table = Table::new([
        Column::right("address"),
        Column::right("loop"),
        Column::right("hits"),
        Column::right("cycles"),
        Column::right("first"),
        Column::right("exposed"),
        Column::left("cause"),
        Column::right("flight"),
        Column::right("waits for"),
        Column::left("instruction").shrinking(),
        Column::left("source").shrinking_from_start(),
    ]);
    // A column that says the same in every row is left out.
    let varies = |part: fn(&Row) -> u64| {
        let mut ran = listing.rows.iter().filter(|row| row.hits > 0).map(part);
        ran.next().is_some_and(|first| ran.any(|other| other != first))
    };
    let (loops_vary, hits_vary) =
        (varies(|row| row.in_loop.map_or(0, |index| index as u64 + 1)), varies(|row| row.hits));
    for row in &listing.rows {
        let exposed = (row.cycles.exposed > 0)
            .then(|| format!("{:.0}%", 100.0 * row.cycles.exposed as f64 / row.cycles.total as f64));
        let cells = [
            Some(format!("{:#x}", row.site.address())),
            row.in_loop.filter(|_| loops_vary).map(|index| (index + 1).to_string()),
            hits_vary.then(|| grouped(row.hits)),
            row.cycles_per_hit.map(mean),
            row.first_pass_cycles.map(mean),
            exposed,
            row.cause.map(cause_id),
            row.in_flight.map(mean),
            row.waited_for.as_ref().map(|site| format!("{:#x}", site.address())),
            Some(text(row)),
            row.site.source.as_ref().map(ToString::to_string),
        ];
        table.row(cells.map(Option::unwrap_or_default));
    }
    table.write(out, style)
}

fn text(row: &Row) -> String {
    if row.instructions > 1 {
        let counts: Vec<_> =
            row.folded.iter().map(|part| format!("{} {}", part.count, part.mnemonic)).collect();
        let not_run = if row.hits == 0 { " not run" } else { "" };
        return format!("[{}{not_run}] {}", row.instructions, counts.join(", "));
    }
    let text = text_with_branch_target(&row.site.text, row.site.address());
    let inferred = if row.inferred_hits > 0 { " (inferred)" } else { "" };
    format!("{text}{inferred}")
}
