//! `explain` for a terminal, and as JSON.

mod code;
mod conclusions;
pub(crate) mod machine;
pub(crate) mod measures;
mod screen;
mod time;

use std::io::{self, Write};

use serde::Serialize;
use wavetap_analyze::explain::Explanation;
use wavetap_codeobj::short_name;

use self::screen::{Parts, Rank};
use crate::number::{counted, grouped};
use crate::{Style, Table, Tone, verdict};

/// The rows of a table that is to fit on a screen.
const SCREEN_ROWS: usize = 3;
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
    crate::overview::write(out, dispatches.iter(), top, style, |out, explanation| {
        Page::parts(explanation, top, style)?.write(out, usize::MAX).map(drop)
    })
}

/// Writes what matters most of one dispatch, so that it fits a screen, and says whether anything was left out.
pub fn write_screen(
    out: &mut (impl Write + ?Sized),
    explanation: &Explanation,
    style: Style,
) -> io::Result<bool> {
    Page::parts(explanation, SCREEN_ROWS, style)?.write(out, screen::LINES)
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

/// Such as `1 round` or `3.2 rounds`.
fn mean_of(value: f64, noun: &str) -> String {
    let number = mean(value);
    format!("{number} {}", wavetap_core::number::plural(noun, number != "1"))
}

/// How much of a list a table shows. The default says nothing.
#[derive(Clone, Copy, Default)]
struct Rows {
    shown: usize,
    of: usize,
}

/// The report of one dispatch.
struct Page<'a> {
    /// The part that is being written.
    out: Vec<u8>,
    parts: Parts,
    has_facts: bool,
    explanation: &'a Explanation,
    top: usize,
    style: Style,
}

impl<'a> Page<'a> {
    fn parts(explanation: &'a Explanation, top: usize, style: Style) -> io::Result<Parts> {
        type Part<'a> = fn(&mut Page<'a>) -> io::Result<()>;
        let mut page =
            Self { out: Vec::new(), parts: Parts::default(), has_facts: false, explanation, top, style };
        let parts: [(Part<'a>, Rank); 14] = [
            (Self::title, Rank::Always),
            (Self::bound, Rank::Always),
            (Self::findings, Rank::Always),
            (Self::measures, Rank::Fact),
            (Self::machine, Rank::Fact),
            (Self::causes, Rank::Causes),
            (Self::exposed_instructions, Rank::Table),
            (Self::loops, Rank::Table),
            (Self::limits_by_loop, Rank::Rest),
            (Self::memory_by_loop, Rank::Rest),
            (Self::source, Rank::Table),
            (Self::barriers, Rank::Rest),
            (Self::counters, Rank::Rest),
            (Self::markers, Rank::Rest),
        ];
        for (write, rank) in parts {
            write(&mut page)?;
            page.end_part(rank);
        }
        Ok(page.parts)
    }

    fn end_part(&mut self, rank: Rank) {
        self.parts.push(rank, std::mem::take(&mut self.out));
    }

    /// One labelled paragraph. They form one block.
    fn fact(&mut self, label: &str, text: Option<String>, rank: Rank) -> io::Result<()> {
        let Some(text) = text else { return Ok(()) };
        if !std::mem::replace(&mut self.has_facts, true) {
            writeln!(self.out)?;
            self.end_part(Rank::Fact);
        }
        self.style.paragraph(&mut self.out, &format!("{label:11}"), &text)?;
        self.end_part(rank);
        Ok(())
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
            let remark = format!("waves of {others} are counted too, such as {}", short_name(other));
            style.paragraph(out, "  - ", &remark)?;
        }
        Ok(())
    }

    fn heading(&mut self, title: &str, remark: &str) -> io::Result<()> {
        heading(&mut self.out, title, remark, self.style)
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
        table.indented(2).write(&mut self.out, self.style)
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
