//! `explain` for a terminal, and as JSON.

mod code;
pub(crate) mod machine;
mod time;

use std::io::{self, Write};

use serde::Serialize;
use wavetap_analyze::explain::{Explanation, Finding};
use wavetap_codeobj::short_name;

use crate::number::{counted, grouped};
use crate::{Style, Table, Tone, verdict};

/// A row below this share of the wave cycles is left to `--top 0` and the JSON.
const SMALLEST_SHOWN: f64 = 0.005;

/// The JSON document, for [`json::write`](crate::json::write).
#[derive(Debug, Serialize)]
pub struct Document<'a> {
    dispatches: &'a [Explanation],
}

impl<'a> Document<'a> {
    /// The document of these dispatches.
    pub fn new(dispatches: &'a [Explanation]) -> Self {
        Self { dispatches }
    }
}

/// Writes each dispatch with at most `top` rows in a table. Unless `top` is [`usize::MAX`], a capture with
/// many dispatches gets an overview, and only its longest in full.
pub fn write(
    out: &mut (impl Write + ?Sized),
    dispatches: &[Explanation],
    top: usize,
    style: Style,
) -> io::Result<()> {
    crate::overview::write(out, dispatches.iter(), top, style, |mut out, explanation| {
        Page { out: &mut out, explanation, top, style }.write()
    })
}

pub(crate) fn kernel_name(kernel: Option<&str>) -> String {
    kernel.map_or_else(|| "no kernel".to_owned(), short_name)
}

/// A share from 0 to 1, such as `12.5%`.
pub(crate) fn percent(share: f64) -> String {
    crate::number::percent(share, 1.0)
}

/// A mean, with a decimal only if it is small.
pub(crate) fn mean(value: f64) -> String {
    let tenths = (value * 10.0).round() as i64;
    if tenths.abs() < 100 && tenths % 10 != 0 { format!("{value:.1}") } else { grouped(value.round() as i64) }
}

/// How much of a list a table shows. The default says nothing.
#[derive(Clone, Copy, Default)]
struct Rows {
    shown: usize,
    of: usize,
}

/// The report of one dispatch.
struct Page<'a> {
    out: &'a mut dyn Write,
    explanation: &'a Explanation,
    top: usize,
    style: Style,
}

impl Page<'_> {
    fn write(&mut self) -> io::Result<()> {
        self.title()?;
        self.findings()?;
        self.causes()?;
        self.exposed_instructions()?;
        self.loops()?;
        self.source()?;
        self.barriers()?;
        self.machine()?;
        self.counters()?;
        self.markers()
    }

    fn title(&mut self) -> io::Result<()> {
        let Self { out, explanation, style, .. } = self;
        let kernel = style.paint(Tone::Heading, &kernel_name(explanation.kernel.as_deref()));
        let target = explanation.target.map(|target| format!(" on {target}")).unwrap_or_default();
        writeln!(out, "{kernel}{target}")?;
        writeln!(out, "{}", style.paint(Tone::Dim, &explanation.origin.to_string()))?;
        verdict::write(out, &explanation.verdict, *style)?;
        if let [other, ..] = &explanation.other_kernels[..] {
            let others = counted(explanation.other_kernels.len(), "other kernel");
            let remark = format!(
                "waves of {others} are counted too, such as {}; choose with --kernel",
                short_name(other)
            );
            style.paragraph(out, "  - ", &remark)?;
        }
        Ok(())
    }

    fn findings(&mut self) -> io::Result<()> {
        if self.explanation.waves.traced == 0 {
            return Ok(());
        }
        if self.explanation.findings.is_empty() {
            return self.heading("Findings", "none: no single cause would save 2% of the time");
        }
        self.heading("Findings", "savings are upper bounds, and overlap")?;
        self.explanation.findings.iter().zip(1..).try_for_each(|(finding, rank)| self.finding(rank, finding))
    }

    fn finding(&mut self, rank: usize, finding: &Finding) -> io::Result<()> {
        let saving = format!("up to {:.0}%", 100.0 * finding.max_saving);
        let (title, saving) =
            (self.style.paint(Tone::Heading, &finding.title), self.style.paint(Tone::Warning, &saving));
        writeln!(self.out, "{rank}. {title}: {saving}")?;
        self.style.paragraph(self.out, "   ", &finding.evidence)?;
        self.style.paragraph(self.out, "   Try: ", &finding.advice)
    }

    fn heading(&mut self, title: &str, remark: &str) -> io::Result<()> {
        heading(self.out, title, remark, self.style)
    }

    /// Writes nothing for an empty table.
    fn section(&mut self, title: &str, remark: &str, table: Table, rows: Rows) -> io::Result<()> {
        if table.is_empty() {
            return Ok(());
        }
        let limit = (rows.of > rows.shown).then(|| format!("{} of {}", rows.shown, grouped(rows.of)));
        let remarks: Vec<&str> =
            limit.as_deref().into_iter().chain(Some(remark).filter(|text| !text.is_empty())).collect();
        self.heading(title, &remarks.join("; "))?;
        table.indented(2).write(self.out, self.style)
    }

    /// How many of a ranked list to show, given their cycles: the first, and those worth their room.
    fn rows(&self, cycles: impl ExactSizeIterator<Item = u64>) -> Rows {
        let is_worth_room = |&(rank, cycles): &(usize, u64)| {
            rank == 0 || self.top == usize::MAX || self.explanation.share(cycles) >= SMALLEST_SHOWN
        };
        Rows { of: cycles.len(), shown: cycles.enumerate().take(self.top).take_while(is_worth_room).count() }
    }

    fn share(&self, cycles: u64) -> String {
        percent(self.explanation.share(cycles))
    }
}

/// An empty line, then a title with a remark in brackets.
pub(crate) fn heading(
    out: &mut (impl Write + ?Sized),
    title: &str,
    remark: &str,
    style: Style,
) -> io::Result<()> {
    write!(out, "\n{}", style.paint(Tone::Heading, title))?;
    if remark.is_empty() {
        writeln!(out)
    } else if title.len() + remark.len() + 3 <= style.width {
        writeln!(out, " {}", style.paint(Tone::Dim, &format!("({remark})")))
    } else {
        writeln!(out)?;
        style.paragraph(out, "  ", &format!("({remark})"))
    }
}
