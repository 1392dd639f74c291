use std::io::{self, Write};

use anstyle::AnsiColor;
use unicode_width::UnicodeWidthStr;
use wavetap_core::printable;

/// What the reader's terminal can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// The columns that a line may fill.
    pub width: usize,
    /// Whether to write ANSI colours.
    pub colour: bool,
}

/// The role of a piece of text, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// A title or a column heading.
    Heading,
    /// A remark of second rank.
    Dim,
    /// All is well.
    Good,
    /// Take care.
    Warning,
    /// Something failed or got worse.
    Bad,
}

impl Style {
    /// For files and pipes: 120 columns, no colour.
    pub const PLAIN: Self = Self::new(120, false);

    /// A style for a terminal of this width.
    pub const fn new(width: usize, colour: bool) -> Self {
        Self { width, colour }
    }

    /// `text`, made safe for a terminal, in the colour of `tone`.
    pub fn paint(self, tone: Tone, text: &str) -> String {
        let text = printable(text);
        if !self.colour {
            return text.into_owned();
        }
        let style = match tone {
            Tone::Heading => anstyle::Style::new().bold(),
            Tone::Dim => anstyle::Style::new().dimmed(),
            Tone::Good => AnsiColor::Green.on_default(),
            Tone::Warning => AnsiColor::Yellow.on_default(),
            Tone::Bad => AnsiColor::Red.on_default(),
        };
        format!("{style}{text}{style:#}")
    }

    /// Writes `prefix` and then `text`, made safe for a terminal and wrapped under its own first word.
    pub fn paragraph(self, out: &mut (impl Write + ?Sized), prefix: &str, text: &str) -> io::Result<()> {
        let indent = prefix.width();
        // Paths, flags and addresses stay whole, so that they can be copied.
        let options = textwrap::Options::new(self.width.saturating_sub(indent))
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = textwrap::wrap(&printable(text), options).join(&format!("\n{:indent$}", ""));
        writeln!(out, "{prefix}{lines}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paragraph_wraps_under_its_prefix() {
        let mut text = Vec::new();
        Style::new(14, false).paragraph(&mut text, " - ", "one two three\x1b four").unwrap();
        assert_eq!(String::from_utf8(text).unwrap(), " - one two\n   three\\u{1b}\n   four\n");
    }
}
