//! Many dispatches in one report: a row for each, and the few that matter most in full.
//!
//! Results are taken one at a time and then dropped, so that thousands need little memory.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, Write};

use wavetap_analyze::explain::Explanation;
use wavetap_store::{Labels, Origin, Verdict};

use crate::explain::kernel_name;
use crate::number::grouped;
use crate::{Column, Style, Table, Tone, verdict};

/// Of more dispatches than this, only so many are shown in full.
const MOST_IN_FULL: usize = 3;
/// An overview has this many rows even if other tables have fewer.
pub(crate) const FEWEST_ROWS: usize = 20;

/// Whether so many dispatches get an overview, in a report whose tables have at most `top` rows.
pub fn is_needed(dispatches: usize, top: usize) -> bool {
    dispatches > MOST_IN_FULL && top != usize::MAX
}

/// Writes each explanation through `page`, or if an overview [is needed](is_needed), that and the longest.
/// A note of the verdict is only on the first page that has it.
pub fn write<W: Write + ?Sized>(
    out: &mut W,
    explanations: impl ExactSizeIterator<Item = impl Borrow<Explanation>>,
    top: usize,
    style: Style,
    mut page: impl FnMut(&mut W, &Explanation) -> io::Result<()>,
) -> io::Result<()> {
    let has_overview = is_needed(explanations.len(), top);
    let mut notes = ShownNotes::default();
    let mut write_page = |out: &mut W, (index, explanation): (usize, &Explanation)| {
        if index > 0 || has_overview {
            writeln!(out)?;
        }
        let verdict = notes.without_repeats(&explanation.verdict);
        if verdict == explanation.verdict {
            return page(out, explanation);
        }
        let mut shortened = explanation.clone();
        shortened.verdict = verdict;
        page(out, &shortened)
    };
    if !has_overview {
        return explanations.enumerate().try_for_each(|(index, one)| write_page(out, (index, one.borrow())));
    }
    let (mut rows, mut longest) = (Vec::new(), Leaders::default());
    for explanation in explanations {
        let row = Row::of(explanation.borrow());
        longest.offer(row.rank(), explanation);
        rows.push(row);
    }
    write_table(out, rows, top.max(FEWEST_ROWS), style)?;
    longest.iter().map(Borrow::borrow).enumerate().try_for_each(|numbered| write_page(out, numbered))
}

struct Row {
    origin: Origin,
    has_waves: bool,
    cycles: Option<u64>,
    verdict: String,
    kernel: String,
    finding: String,
}

impl Row {
    fn of(explanation: &Explanation) -> Self {
        Self {
            origin: explanation.origin.clone(),
            has_waves: explanation.waves.traced > 0,
            cycles: explanation.occupancy.as_ref().map(|occupancy| occupancy.duration_cycles),
            verdict: verdict::headline(&explanation.verdict),
            kernel: kernel_name(explanation.kernel.as_deref()),
            finding: explanation.findings.first().map(|finding| finding.title.clone()).unwrap_or_default(),
        }
    }

    fn rank(&self) -> (bool, Option<u64>) {
        (self.has_waves, self.cycles)
    }
}

fn write_table(
    out: &mut (impl Write + ?Sized),
    mut rows: Vec<Row>,
    top: usize,
    style: Style,
) -> io::Result<()> {
    let labels = Labels::new(rows.iter().map(|row| &row.origin));
    let mut table = Table::new([
        Column::right("cycles"),
        Column::left("which").shrinking(),
        Column::left("verdict"),
        Column::left("kernel").shrinking(),
        Column::left("first finding").shrinking(),
    ]);
    let count = grouped(rows.len());
    rows.sort_by_key(|row| Reverse(row.rank()));
    for Row { origin, cycles, verdict, kernel, finding, .. } in rows.into_iter().take(top) {
        table.row([cycles.map(grouped).unwrap_or_default(), labels.of(&origin), verdict, kernel, finding]);
    }
    table.write(out, style)?;
    writeln!(
        out,
        "{}",
        style.paint(Tone::Dim, &format!("The {MOST_IN_FULL} longest of {count} dispatches follow."))
    )
}

/// The few items of highest rank. Of equals, the earlier stays.
pub(crate) struct Leaders<R, T>(Vec<(R, T)>);

impl<R, T> Default for Leaders<R, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<R: PartialOrd, T> Leaders<R, T> {
    pub fn offer(&mut self, rank: R, item: T) {
        self.0.insert(self.0.partition_point(|(other, _)| *other >= rank), (rank, item));
        self.0.truncate(MOST_IN_FULL);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, item)| item)
    }
}

/// The notes that a report has printed.
#[derive(Default)]
pub(crate) struct ShownNotes(HashSet<String>);

impl ShownNotes {
    pub fn without_repeats(&mut self, verdict: &Verdict) -> Verdict {
        let mut verdict = verdict.clone();
        verdict.notes.retain(|note| self.0.insert(note.to_string()));
        verdict
    }
}
