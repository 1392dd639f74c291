//! What a diff is written in, and that for a terminal.

use std::io::{self, Write};

use wavetap_store::{Origin, Verdict};

use crate::explain::heading;
use crate::{Column, Style, Table, Tone, verdict};

/// A column's heading, and what is below it.
#[derive(Clone, Copy)]
pub enum Field {
    Number(&'static str),
    Words(&'static str),
    /// Text from a capture, whose start says most.
    Name(&'static str),
    /// The same, whose end does.
    Path(&'static str),
}

/// The parts of a report. Every text may hold anything, and must come out as text.
pub trait Form {
    fn title(&mut self, kernel: &str, tone: Tone, outcome: &str) -> io::Result<()>;
    fn side(&mut self, label: &str, origin: &Origin, verdict: &Verdict) -> io::Result<()>;
    /// A list of labels, each with its text.
    fn facts(&mut self, facts: &[(&str, String)]) -> io::Result<()>;
    fn heading(&mut self, title: &str, remark: &str) -> io::Result<()>;
    fn table(&mut self, fields: &[Field], rows: Vec<Vec<String>>) -> io::Result<()>;
    fn remark(&mut self, text: &str) -> io::Result<()>;
}

pub struct Terminal<W> {
    out: W,
    style: Style,
    is_blank: bool,
}

impl<W: Write> Terminal<W> {
    pub fn new(out: W, style: Style) -> Self {
        Self { out, style, is_blank: true }
    }

    /// An empty line, but not at the top.
    fn gap(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_blank) { Ok(()) } else { writeln!(self.out) }
    }
}

impl<W: Write> Form for Terminal<W> {
    fn title(&mut self, kernel: &str, tone: Tone, outcome: &str) -> io::Result<()> {
        self.gap()?;
        writeln!(self.out, "{}: {}", self.style.paint(Tone::Heading, kernel), self.style.paint(tone, outcome))
    }

    fn side(&mut self, label: &str, origin: &Origin, verdict: &Verdict) -> io::Result<()> {
        self.remark(&format!("{label}: {origin}"))?;
        verdict::write(&mut self.out, verdict, self.style)
    }

    fn facts(&mut self, facts: &[(&str, String)]) -> io::Result<()> {
        let Some(width) = facts.iter().map(|(label, _)| label.len()).max() else { return Ok(()) };
        self.gap()?;
        facts.iter().try_for_each(|(label, text)| {
            self.style.paragraph(&mut self.out, &format!("{:1$} ", format!("{label}:"), width + 1), text)
        })
    }

    fn heading(&mut self, title: &str, remark: &str) -> io::Result<()> {
        heading(&mut self.out, title, remark, self.style)
    }

    fn table(&mut self, fields: &[Field], rows: Vec<Vec<String>>) -> io::Result<()> {
        let columns = fields.iter().map(|field| match *field {
            Field::Number(heading) => Column::right(heading),
            Field::Words(heading) => Column::left(heading),
            Field::Name(heading) => Column::left(heading).shrinking(),
            Field::Path(heading) => Column::left(heading).shrinking_from_start(),
        });
        let mut table = Table::new(columns).indented(if std::mem::take(&mut self.is_blank) { 0 } else { 2 });
        rows.into_iter().for_each(|row| table.row(row));
        table.write(&mut self.out, self.style)
    }

    fn remark(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", self.style.paint(Tone::Dim, text))
    }
}
