//! The overview of many pairs, and the changes by cause, loop, line and instruction.

use std::io;

use wavetap_analyze::diff::{Change, DispatchDiff, InstructionChange, LoopChange, LoopFigures};
use wavetap_analyze::explain::{Cause, LineInfo, Site};
use wavetap_isa::text_with_branch_target;
use wavetap_store::{Labels, Origin};

use super::facts::{MATRIX_LABEL, arrow, outcome, title};
use super::form::{Field, Form};
use crate::explain::{mean, percent};
use crate::number::grouped;

/// A change below this share of a wave's cycles is left to the unlimited report and the JSON.
const SMALLEST_SHOWN: f64 = 0.002;

pub struct OverviewRow {
    origins: [Origin; 2],
    time: Option<Change>,
    outcome: String,
    title: String,
}

impl OverviewRow {
    pub fn of(pair: &DispatchDiff) -> Self {
        let origins = [&pair.before, &pair.after].map(|side| side.origin.clone());
        Self { origins, time: pair.time(), outcome: outcome(pair).1, title: title(pair) }
    }

    pub fn rank(&self) -> f64 {
        self.time.filter(|time| !time.is_within_noise()).map_or(0.0, |time| time.change.abs())
    }
}

pub fn overview(form: &mut dyn Form, mut rows: Vec<OverviewRow>, top: usize) -> io::Result<()> {
    let labels = [0, 1].map(|side| Labels::new(rows.iter().map(|row| &row.origins[side])));
    let remark = format!("{} pairs in all.", grouped(rows.len()));
    rows.sort_by(|one, other| other.rank().total_cmp(&one.rank()));
    let cells = |row: OverviewRow| {
        let [first, second] = [0, 1].map(|side| labels[side].of(&row.origins[side]));
        let [before, after] = row.time.map(|time| [time.before, time.after].map(mean)).unwrap_or_default();
        vec![arrow(first, second), before, after, row.outcome, row.title]
    };
    let fields = [
        Field::Name("which"),
        Field::Number("cycles before"),
        Field::Number("after"),
        Field::Words("outcome"),
        Field::Name("kernel"),
    ];
    form.table(&fields, rows.into_iter().take(top).map(cells).collect())?;
    form.remark(&remark)
}

pub fn write(form: &mut dyn Form, pair: &DispatchDiff, top: usize) -> io::Result<()> {
    // Without code, waits and matrix instructions fall under other causes.
    if pair.before.has_code != pair.after.has_code {
        return Ok(());
    }
    let smallest =
        if top == usize::MAX { 0.0 } else { pair.wave.map_or(0.0, |wave| SMALLEST_SHOWN * wave.before) };
    let mut tables = Tables { form, top, smallest };

    let causes =
        pair.causes.iter().filter(|found| !matches!(found.cause, Cause::IssueMatrix | Cause::StallMatrix));
    let matrix = pair.matrix.map(|cycles| (cycles, MATRIX_LABEL));
    let causes = causes.map(|found| (found.cycles, found.cause.label())).chain(matrix);
    tables.write("By cause", [Field::Words("cause")], causes, |cause| [cause.to_owned()])?;

    let fields =
        ["loop", "iterations/wave", "cycles/iteration", "instr./iteration", "matrix/SIMD"].map(Field::Words);
    tables.write("By loop", fields, pair.loops.iter().map(|found| (found.cycles, found)), loop_cells)?;

    // Lines that are carried over by opcode to code without any would mislead.
    if [&pair.before, &pair.after].iter().all(|side| side.line_info == LineInfo::Usable) {
        let lines = pair.lines.iter().map(|found| (found.cycles, found.source.as_ref()));
        tables.write("By source line", [Field::Path("line")], lines, |source| {
            [source.map_or("(no line)".to_owned(), ToString::to_string)]
        })?;
    }

    let fields = [Field::Words("address"), Field::Name("instruction"), Field::Path("source")];
    let instructions = pair.instructions.iter().map(|found| (found.cycles, found));
    tables.write("By instruction", fields, instructions, instruction_cells)
}

struct Tables<'a> {
    form: &'a mut dyn Form,
    top: usize,
    smallest: f64,
}

impl Tables<'_> {
    /// Shows the largest changes. Those within noise come last, and are marked.
    fn write<T, const N: usize>(
        &mut self,
        title: &str,
        fields: [Field; N],
        rows: impl Iterator<Item = (Change, T)>,
        cells: impl Fn(T) -> [String; N],
    ) -> io::Result<()> {
        let mut rows: Vec<_> = rows.filter(|(cycles, _)| cycles.change.abs() >= self.smallest).collect();
        if rows.is_empty() {
            return Ok(());
        }
        rows.sort_by(|(one, _), (other, _)| other.change.abs().total_cmp(&one.change.abs()));
        let limit = if rows.len() > self.top {
            format!("{} of {}; ", self.top, grouped(rows.len()))
        } else {
            String::new()
        };
        rows.truncate(self.top);
        rows.sort_by_key(|(cycles, _)| cycles.is_within_noise());
        let legend =
            if rows.iter().any(|(cycles, _)| cycles.is_within_noise()) { "; ~ is within noise" } else { "" };
        self.form.heading(title, &format!("{limit}cycles per wave{legend}"))?;

        let numbers = ["change", "noise", "before", "after"].map(Field::Number);
        let row = |(cycles, item)| figures(cycles).into_iter().chain(cells(item)).collect();
        self.form.table(&[&numbers[..], &fields].concat(), rows.into_iter().map(row).collect())
    }
}

fn figures(cycles: Change) -> [String; 4] {
    let mark = if cycles.is_within_noise() { "~ " } else { "" };
    let sign = if cycles.change > 0.0 { "+" } else { "" };
    let noise = if cycles.noise_known { format!("±{}", mean(cycles.noise)) } else { String::new() };
    [format!("{mark}{sign}{}", mean(cycles.change)), noise, mean(cycles.before), mean(cycles.after)]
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
        site.as_ref().map_or(absent.to_owned(), |site| format!("{:#x}", site.address()))
    };
    let sites = || found.after.iter().chain(&found.before);
    let text = match (&found.before, &found.after) {
        // A wait's operands are what changed, where other instructions only have new registers.
        (Some(before), Some(after)) if before.text.starts_with("s_wait") && before.text != after.text => {
            format!("{} →{}", before.text, after.text.trim_start_matches(after.mnemonic()))
        }
        _ => sites()
            .next()
            .map(|site| text_with_branch_target(&site.text, site.address()).into())
            .unwrap_or_default(),
    };
    let source = sites().find_map(|site| site.source.as_ref()).map(ToString::to_string);
    [arrow(address(&found.before, "new"), address(&found.after, "gone")), text, source.unwrap_or_default()]
}
