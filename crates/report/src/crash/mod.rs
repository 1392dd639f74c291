//! The report on a crash, and the contents of one wave.

mod group;
mod process;
mod verdict;
mod wave;
mod wording;

use std::io::{self, Write};

use wavetap_crash::{Crash, Group};

pub use self::wave::write_wave;
use crate::number::{counted, grouped};
use crate::{Column, Style, Table, Tone};

/// How much of a crash to show.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Extent {
    /// The most groups to list.
    pub top: usize,
    /// Whether running waves get their details even when others have stopped.
    pub running: bool,
}

impl Default for Extent {
    fn default() -> Self {
        Self { top: 20, running: false }
    }
}

/// Writes the likely cause, a table of the groups of waves, and the details of those that had stopped.
pub fn write(out: &mut (impl Write + ?Sized), crash: &Crash, extent: Extent, style: Style) -> io::Result<()> {
    process::write(out, crash, extent.top, style)?;
    writeln!(out)?;
    for (label, text) in verdict::paragraphs(crash) {
        style.paragraph(out, &format!("{label:<15}"), &text)?;
    }
    if crash.groups.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    write_overview(out, crash, extent.top, style)?;
    let is_notable = |group: &Group| !group.stop_reasons.is_empty() || group.culprit().is_some();
    let shows_all = extent.running || !crash.groups.iter().any(is_notable);
    for (number, group) in (1..).zip(&crash.groups).take(extent.top) {
        if shows_all || is_notable(group) {
            writeln!(out)?;
            group::write(out, crash, number, group, style)?;
        }
    }
    Ok(())
}

fn write_overview(
    out: &mut (impl Write + ?Sized),
    crash: &Crash,
    top: usize,
    style: Style,
) -> io::Result<()> {
    let mut table = Table::new([
        Column::right("#"),
        Column::right("waves"),
        Column::left("ranks").shrinking(),
        Column::left("state").shrinking(),
        Column::left("kernel").shrinking(),
        Column::left("at").shrinking(),
        Column::left("source").shrinking_from_start(),
    ]);
    for (number, group) in (1..).zip(&crash.groups).take(top) {
        let source = group.culprit().map_or(&group.source, |culprit| &culprit.source);
        table.row([
            number.to_string(),
            grouped(group.waves.len()),
            if crash.ranks.len() > 1 { wording::ranks(crash, group) } else { String::new() },
            wording::state(group),
            wording::kernel(group),
            wording::place(group),
            source.first().and_then(wording::short_location).unwrap_or_default(),
        ]);
    }
    table.write(out, style)?;
    let rest = crash.groups.get(top..).unwrap_or_default();
    if !rest.is_empty() {
        let waves: usize = rest.iter().map(|group| group.waves.len()).sum();
        let text = format!("and {} in {}", counted(waves, "more wave"), counted(rest.len(), "group"));
        writeln!(out, "{}", style.paint(Tone::Dim, &text))?;
    }
    Ok(())
}
