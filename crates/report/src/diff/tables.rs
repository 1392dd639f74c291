//! The changes by cause, loop, line and instruction.

use std::io::{self, Write};

use wavetap_analyze::diff::{Change, DispatchDiff, InstructionChange, LoopChange, LoopFigures};
use wavetap_analyze::explain::Site;

use super::{arrow, outcome, title};
use crate::explain::{heading, mean, percent};
use crate::number::grouped;
use crate::{Column, Style, Table, Tone};

/// A change below this share of a wave's cycles is left to `--top 0` and the JSON.
const SMALLEST_SHOWN: f64 = 0.002;

pub fn overview(
    out: &mut (impl Write + ?Sized),
    pairs: &[&DispatchDiff],
    top: usize,
    style: Style,
) -> io::Result<()> {
    let mut table = Table::new([
        Column::right("dispatch"),
        Column::right("cycles before"),
        Column::right("after"),
        Column::left("outcome"),
        Column::left("kernel").shrinking(),
    ]);
    for pair in pairs.iter().take(top) {
        let numbers =
            [&pair.before, &pair.after].map(|side| side.origin.dispatch.map(|number| number.to_string()));
        let [first, second] = numbers.map(Option::unwrap_or_default);
        let [before, after] = pair.time().map(|time| [time.before, time.after].map(mean)).unwrap_or_default();
        table.row([arrow(first, second), before, after, outcome(pair).1, title(pair)]);
    }
    table.write(out, style)?;
    let remark = format!(
        "{} pairs in all. Choose with --dispatch or --kernel; --top 0 shows all.",
        grouped(pairs.len())
    );
    writeln!(out, "{}", style.paint(Tone::Dim, &remark))
}

pub fn write(
    out: &mut (impl Write + ?Sized),
    pair: &DispatchDiff,
    top: usize,
    style: Style,
) -> io::Result<()> {
    let smallest =
        if top == usize::MAX { 0.0 } else { pair.wave.map_or(0.0, |wave| SMALLEST_SHOWN * wave.before) };
    let mut tables = Tables { out, top, smallest, style };
    let causes = pair.causes.iter().map(|found| (found.cycles, [found.cause.to_string()]));
    tables.write("By cause", [Column::left("cause")], causes)?;

    let columns =
        ["loop", "iterations/wave", "cycles/iteration", "instr./iteration", "matrix/SIMD"].map(Column::left);
    tables.write("By loop", columns, pair.loops.iter().map(|found| (found.cycles, loop_cells(found))))?;

    let lines = pair.lines.iter().map(|found| {
        (found.cycles, [found.source.as_ref().map_or("(no line)".to_owned(), ToString::to_string)])
    });
    tables.write("By source line", [Column::left("line").shrinking_from_start()], lines)?;

    let columns = [
        Column::left("address"),
        Column::left("instruction").shrinking(),
        Column::left("source").shrinking_from_start(),
    ];
    tables.write(
        "By instruction",
        columns,
        pair.instructions.iter().map(|found| (found.cycles, instruction_cells(found))),
    )
}

struct Tables<'a, W: ?Sized> {
    out: &'a mut W,
    top: usize,
    smallest: f64,
    style: Style,
}

impl<W: Write + ?Sized> Tables<'_, W> {
    /// Shows the largest changes. Those within noise come last, and are marked.
    fn write<const N: usize>(
        &mut self,
        title: &str,
        columns: [Column; N],
        rows: impl Iterator<Item = (Change, [String; N])>,
    ) -> io::Result<()> {
        let figures = ["change", "noise", "before", "after"].map(Column::right);
        let mut table = Table::new(figures.into_iter().chain(columns)).indented(2);
        let mut rows: Vec<_> = rows.filter(|(cycles, _)| cycles.change.abs() >= self.smallest).collect();
        rows.sort_by(|(one, _), (other, _)| other.change.abs().total_cmp(&one.change.abs()));
        let limit = if rows.len() > self.top {
            format!("{} of {}; ", self.top, grouped(rows.len()))
        } else {
            String::new()
        };
        rows.truncate(self.top);
        rows.sort_by_key(|(cycles, _)| !cycles.significant);
        let legend =
            if rows.iter().all(|(cycles, _)| cycles.significant) { "" } else { "; ~ is within noise" };
        for (cycles, cells) in rows {
            let change = format!(
                "{}{}{}",
                if cycles.significant { "" } else { "~ " },
                if cycles.change > 0.0 { "+" } else { "" },
                mean(cycles.change)
            );
            table.row(
                [change, format!("±{}", mean(cycles.noise)), mean(cycles.before), mean(cycles.after)]
                    .into_iter()
                    .chain(cells),
            );
        }
        if table.is_empty() {
            return Ok(());
        }
        heading(self.out, title, &format!("{limit}cycles per wave{legend}"), self.style)?;
        table.write(self.out, self.style)
    }
}

fn loop_cells(found: &LoopChange) -> [String; 5] {
    let both = |figure: fn(&LoopFigures) -> String| match (&found.before, &found.after) {
        (Some(before), Some(after)) => arrow(figure(before), figure(after)),
        (before, after) => before.as_ref().or(after.as_ref()).map(figure).unwrap_or_default(),
    };
    let number = both(|side| (side.index + 1).to_string());
    let name = match (&found.before, &found.after) {
        (None, None) => "outside".to_owned(),
        (Some(_), None) => format!("{number} (gone)"),
        (None, Some(_)) => format!("{number} (new)"),
        (Some(_), Some(_)) => number,
    };
    [
        name,
        both(|side| mean(side.iterations_per_wave)),
        both(|side| mean(side.cycles_per_iteration)),
        both(|side| mean(side.instructions_per_iteration)),
        both(|side| side.matrix_efficiency.map(percent).unwrap_or_default()),
    ]
}

fn instruction_cells(found: &InstructionChange) -> [String; 3] {
    let address = |site: &Option<Site>, absent: &str| {
        site.as_ref().map_or(absent.to_owned(), |site| format!("{:#x}", site.pc.address))
    };
    let sites = || found.after.iter().chain(&found.before);
    let text = match (&found.before, &found.after) {
        // A wait's operands are what changed, where other instructions only have new registers.
        (Some(before), Some(after)) if before.text.starts_with("s_wait") && before.text != after.text => {
            format!("{} →{}", before.text, after.text.trim_start_matches(after.mnemonic()))
        }
        _ => sites().next().map(|site| site.text.clone()).unwrap_or_default(),
    };
    let source = sites().find_map(|site| site.source.as_ref()).map(ToString::to_string);
    [arrow(address(&found.before, "new"), address(&found.after, "gone")), text, source.unwrap_or_default()]
}
