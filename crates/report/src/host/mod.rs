//! Host events as a table. For JSON, a [`Summary`] serialises as it is.

use std::io::{self, Write};

use wavetap_analyze::host::{Group, Summary};

use crate::number::{counted, grouped};
use crate::{Column, Style, Table, Tone};

/// Writes the counts by kind, the `top` spans that took longest and the `top` points. No events write nothing.
pub fn write(out: &mut (impl Write + ?Sized), summary: &Summary, top: usize, style: Style) -> io::Result<()> {
    if summary.is_empty() {
        return Ok(());
    }
    writeln!(out, "{}", style.paint(Tone::Heading, &format!("Host: {}", counted(summary.events, "event"))))?;
    let counts =
        summary.counts_by_kind().into_iter().map(|(kind, count)| format!("{} {kind}", grouped(count)));
    style.paragraph(out, "  ", &Vec::from_iter(counts).join(", "))?;
    writeln!(out)?;

    let mut table = Table::new([
        Column::right("count"),
        Column::right("total"),
        Column::right("longest"),
        Column::right("memory"),
        Column::left("event"),
        Column::left("name").shrinking(),
        Column::left("source").shrinking_from_start(),
    ])
    .indented(2);
    let (spans, points): (Vec<_>, Vec<_>) = summary.groups.iter().partition(|group| group.total_ns.is_some());
    spans.iter().take(top).chain(points.iter().take(top)).for_each(|group| table.row(cells(group)));
    table.write(out, style)?;
    if let more @ 1.. = spans.len().saturating_sub(top) + points.len().saturating_sub(top) {
        writeln!(out, "  {}", style.paint(Tone::Dim, &format!("and {}", counted(more, "more row"))))?;
    }
    for group in summary.groups.iter().filter(|group| group.unfinished > 0).take(top) {
        let place = group.source.as_ref().map(|source| format!(" at {source}")).unwrap_or_default();
        let text = format!("never ended: {} {}{place}", group.kind, group.name);
        writeln!(out, "  {}", style.paint(Tone::Warning, &text))?;
    }
    Ok(())
}

fn cells(group: &Group) -> [String; 7] {
    [
        grouped(group.count),
        group.total_ns.map(duration).unwrap_or_default(),
        group.longest_ns.map(duration).unwrap_or_default(),
        if group.bytes > 0 { size(group.bytes) } else { String::new() },
        group.kind.to_owned(),
        group.name.clone(),
        group.source.clone().unwrap_or_default(),
    ]
}

fn duration(nanoseconds: u64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    match units.into_iter().find(|&(length, _)| nanoseconds as f64 >= length) {
        Some((length, unit)) => format!("{:.1} {unit}", nanoseconds as f64 / length),
        None => format!("{nanoseconds} ns"),
    }
}

/// `1536` as `1.5 KiB`.
pub fn size(bytes: u64) -> String {
    crate::number::rounded_size(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_change_at_their_step() {
        assert_eq!([999, 1000, 2_500_000].map(duration), ["999 ns", "1.0 µs", "2.5 ms"]);
    }
}
