//! Results go to standard output; warnings go to standard error.

use std::env;
use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use console::Term;
use wavetap::core::printable;
use wavetap::report::{Style, Tone};

/// The `--format` of a command whose result is not one table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Table,
    /// For programs
    Json,
}

/// The `--format` of a command whose result is one table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    /// For people
    #[default]
    Table,
    /// For programs
    Json,
    /// For spreadsheets
    Csv,
}

impl TableFormat {
    /// The [`row_limit`] of a command whose table shows `default` rows, and whose other forms show all.
    pub fn row_limit(self, top: Option<usize>, default: usize) -> Option<usize> {
        row_limit(top.or((self == Self::Table).then_some(default)))
    }
}

/// The most rows that a `--top` allows. With 0 there is no limit.
pub fn row_limit(top: Option<usize>) -> Option<usize> {
    top.filter(|&top| top > 0)
}

/// Buffered standard output.
pub type Stdout = BufWriter<StdoutLock<'static>>;

/// Writes a result. If the reader closes the pipe, the rest is dropped and the command goes on to its
/// usual exit status.
pub fn print(write: impl FnOnce(&mut Stdout, Style) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out, style(&Term::stdout())).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the result"))
        }
        _ => Ok(()),
    }
}

/// Writes a result as a JSON document with the `schema` number.
pub fn print_json(body: &impl serde::Serialize) -> anyhow::Result<()> {
    print(|out, _| wavetap::report::json::write(out, body))
}

/// Tells the user of something that may make the result less than they expect.
pub fn warn(message: impl Display) {
    tell(Tone::Warning, "warning", message);
}

/// Tells the user what was done or assumed.
pub fn note(message: impl Display) {
    tell(Tone::Heading, "note", message);
}

/// Tells the user what to do next.
pub fn help(message: impl Display) {
    tell(Tone::Heading, "help", message);
}

/// Tells the user of a failure. One that ends the command is returned instead.
pub fn error(message: impl Display) {
    tell(Tone::Bad, "error", message);
}

fn tell(tone: Tone, label: &str, message: impl Display) {
    let label = style(&Term::stderr()).paint(tone, label);
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(printable).collect();
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n  "));
}

fn style(terminal: &Term) -> Style {
    let asked_width = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let width = asked_width.or(terminal.size_checked().map(|(_, columns)| columns.into()));
    let colour = terminal.is_term() && terminal.features().colors_supported();
    Style::new(width.unwrap_or(Style::PLAIN.width), colour)
}

/// A word as a shell needs it, for a command that the user may copy.
pub fn shell_word(word: impl AsRef<std::ffi::OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    // Only a NUL cannot be quoted, and no argument or path holds one.
    shlex::try_quote(&word).map_or_else(|_| word.to_string(), |quoted| quoted.into_owned())
}

/// Adds a line to a result for people, which says what flag shows more or other things.
pub fn hint(out: &mut impl Write, style: Style, advice: &str) -> io::Result<()> {
    writeln!(out, "{}", style.paint(Tone::Dim, advice))
}
