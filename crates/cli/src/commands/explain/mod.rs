//! Why a kernel is slow, and what changed.

mod batches;
mod diff;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::slice;

use wavetap::analyze::explain::{Explanation, explain};
use wavetap::report::brief::Brief;
use wavetap::report::json::{self, Dispatches, Streamed};
use wavetap::report::{self, Style, overview};

use self::batches::Batches;
use crate::input::{self, Input};
use crate::output::{self, Format, Stdout};

const DEFAULT_ROWS: usize = 3;
const MANY_DISPATCHES_HINT: &str = "Choose dispatches with --dispatch or --kernel; --top 0 shows all.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say where a kernel's time went, what is to blame, and what to try
    Explain(ExplainArguments),
    /// Show what changed between two captures, by cause, loop, line and instruction
    Diff(Box<diff::Arguments>),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct ExplainArguments {
    /// Show every table, with at most N rows; 0 shows all, as JSON always does [default: what fits one screen]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The form of the result
    #[arg(long, value_enum, default_value_t, default_value_if("brief", "true", "json"))]
    format: Format,
    /// Write only the conclusions, as one line of JSON with under 12 KB for each dispatch
    #[arg(long, conflicts_with = "top")]
    brief: bool,
    #[command(flatten)]
    input: input::Arguments,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Explain(arguments) => arguments.run(),
            Self::Diff(arguments) => arguments.run(),
        }
    }
}

impl ExplainArguments {
    fn run(&self) -> anyhow::Result<ExitCode> {
        let input = self.input.open()?;
        let mut verdicts = Vec::new();
        let explanations = Batches::new(&input.capture.dispatches, explain);
        let mut explanations = explanations.inspect(|explanation| verdicts.push(explanation.verdict.clone()));
        let is_long = self.format == Format::Json || self.top == Some(0);
        print_with_progress(&input, is_long, |out, style| match self.format {
            Format::Json if self.brief => {
                let briefs = explanations.by_ref().map(|explanation| Brief::of(&explanation));
                json::write_compact(out, &Dispatches::new(Streamed::new(briefs)))
            }
            Format::Json => json::write(out, &Dispatches::new(Streamed::new(&mut explanations))),
            Format::Table => self.write(out, &mut explanations, style),
        })?;
        // A closed pipe does not change the exit status.
        explanations.for_each(drop);
        Ok(input.status(&verdicts))
    }

    fn write(
        &self,
        out: &mut Stdout,
        explanations: impl ExactSizeIterator<Item = Explanation>,
        style: Style,
    ) -> io::Result<()> {
        let (count, top) = (explanations.len(), rows(self.top.unwrap_or(DEFAULT_ROWS)));
        if count == 0 {
            return writeln!(out, "The capture has no traces.");
        }
        overview::write(out, explanations, top, style, |out, explanation| {
            self.page(out, explanation, style)
        })?;
        if overview::is_needed(count, top) {
            writeln!(out)?;
            output::hint(out, style, MANY_DISPATCHES_HINT)?;
        }
        Ok(())
    }

    /// The report of one dispatch.
    fn page(&self, out: &mut Stdout, explanation: &Explanation, style: Style) -> io::Result<()> {
        if let Some(top) = self.top {
            report::explain::write(out, slice::from_ref(explanation), rows(top), style)?;
        } else if report::explain::write_screen(out, explanation, style)? {
            output::hint(out, style, "--top 3 shows every table, and --top 0 every row.")?;
        }
        if let Some(advice) = self.listing_advice(explanation) {
            output::hint(out, style, &advice)?;
        }
        if !explanation.other_kernels.is_empty() {
            output::hint(out, style, "--kernel counts the waves of one kernel alone.")?;
        }
        Ok(())
    }

    /// The command that shows the code of the first finding that has a place, and the other findings' loops.
    fn listing_advice(&self, explanation: &Explanation) -> Option<String> {
        let mut placed = (1..)
            .zip(&explanation.findings)
            .filter(|(_, finding)| !finding.sites.is_empty() || finding.in_loop.is_some());
        let (number, first) = placed.next()?;
        let scope = |in_loop: Option<usize>| {
            in_loop.map(|index| format!(" --loop {}", index + 1)).unwrap_or_default()
        };
        let others: Vec<_> = (placed
            .filter(|(_, finding)| finding.in_loop.is_some() && finding.in_loop != first.in_loop))
        .map(|(number, finding)| format!("; for {number},{}", scope(finding.in_loop)))
        .collect();
        let input = self.input.words_for(&explanation.origin);
        Some(format!(
            "`wavetap listing {input}{}` shows the code of finding {number}{}.",
            scope(first.in_loop),
            others.concat()
        ))
    }
}

/// What a `--top` allows.
fn rows(top: usize) -> usize {
    output::row_limit(Some(top)).unwrap_or(usize::MAX)
}

/// Prints a result that is worked out meanwhile. A short one waits in the buffer until the progress bar is gone.
/// A long one would be mixed up with the bar on a terminal, and shows progress by itself.
fn print_with_progress(
    input: &Input,
    is_long: bool,
    write: impl FnOnce(&mut Stdout, Style) -> io::Result<()>,
) -> anyhow::Result<()> {
    if is_long && io::stdout().is_terminal() {
        return output::print(write);
    }
    output::print(|out, style| input.with_progress(1, || write(out, style)))
}
