//! How far a result can be trusted, for a terminal.

use std::io::{self, Write};

use wavetap_store::Verdict;

use crate::number::{counted, grouped};
use crate::{Style, Tone};

/// Writes one line, then each doubt with its remedy, then each note.
pub fn write(out: &mut (impl Write + ?Sized), verdict: &Verdict, style: Style) -> io::Result<()> {
    let tone = if verdict.is_clean() { Tone::Good } else { Tone::Warning };
    writeln!(
        out,
        "Verdict: {}; {} of {} traced in detail",
        style.paint(tone, &headline(verdict)),
        grouped(verdict.waves_traced),
        counted(verdict.waves_seen, "wave"),
    )?;
    if verdict.synthetic {
        style.paragraph(out, "  - ", "synthetic: a program made this trace, not a GPU")?;
    }
    for doubt in &verdict.doubts {
        style.paragraph(out, "  ! ", &doubt.to_string())?;
        // Advice is not wrapped, so that a flag can be copied whole.
        writeln!(out, "    {}", style.paint(Tone::Dim, &verdict.advice(doubt)))?;
    }
    verdict.notes.iter().try_for_each(|note| style.paragraph(out, "  - ", &note.to_string()))
}

/// `clean`, or how many doubts there are.
pub fn headline(verdict: &Verdict) -> String {
    if verdict.is_clean() { "clean".to_owned() } else { counted(verdict.doubts.len(), "doubt") }
}
