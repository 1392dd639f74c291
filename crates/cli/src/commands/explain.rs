//! Why a kernel is slow, and what changed.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::anyhow;
use wavetap::analyze::diff::{Diff, diff};
use wavetap::analyze::explain::{Explanation, explain};
use wavetap::report;

use crate::input;
use crate::output::{self, Format};
use crate::status::{self, Advise};

const EXPLAIN_ROWS: usize = 3;
const DIFF_ROWS: usize = 5;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say where a kernel's time went, what is to blame, and what to try
    Explain(ExplainArguments),
    /// Show what changed between two captures, by cause, loop, line and instruction
    Diff(DiffArguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct ExplainArguments {
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    input: input::Arguments,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct DiffArguments {
    /// The first capture: a trace, or a folder that holds traces at any depth
    before: PathBuf,
    /// The second capture
    after: PathBuf,
    /// Exit with status 3 if a dispatch takes more than PERCENT longer, beyond noise
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_above: Option<f64>,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    input: input::Options,
}

#[derive(clap::Args)]
#[group(skip)]
struct OutputArguments {
    /// The most rows in each table; 0 shows all, as JSON always does [default: 3, or 5 for diff]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl OutputArguments {
    fn rows(&self, default: usize) -> usize {
        output::row_limit(self.top.or(Some(default))).unwrap_or(usize::MAX)
    }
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
        let explanations = input.map(explain);
        match self.output.format {
            Format::Json => output::print_json(&report::explain::Document::new(&explanations))?,
            Format::Table if explanations.is_empty() => {
                output::print(|out, _| writeln!(out, "The capture has no traces."))?
            }
            Format::Table => output::print(|out, style| {
                report::explain::write(out, &explanations, self.output.rows(EXPLAIN_ROWS), style)
            })?,
        }
        Ok(input.status(explanations.iter().map(|explanation| &explanation.verdict)))
    }
}

impl DiffArguments {
    fn run(&self) -> anyhow::Result<ExitCode> {
        let inputs =
            [self.input.open(slice::from_ref(&self.before))?, self.input.open(slice::from_ref(&self.after))?];
        let [before, after] = inputs.each_ref().map(|input| input.map(explain));
        let diff = diff(&before, &after);
        match self.output.format {
            Format::Json => output::print_json(&diff)?,
            Format::Table => output::print(|out, style| {
                report::diff::write(out, &diff, self.output.rows(DIFF_ROWS), style)
            })?,
        }
        let status =
            |input: &input::Input, side: &[Explanation]| input.status(side.iter().map(|one| &one.verdict));
        let are_trusted = [status(&inputs[0], &before), status(&inputs[1], &after)] == [ExitCode::SUCCESS; 2];
        Ok(status::checked(self.check(&diff)? && are_trusted))
    }

    /// Whether the threshold holds. A check that compared nothing must not pass.
    fn check(&self, diff: &Diff) -> anyhow::Result<bool> {
        if diff.dispatches.iter().all(|dispatch| dispatch.time().is_none()) {
            let (before, after) = (self.before.display(), self.after.display());
            return Err(anyhow!("{before} and {after} have no kernel in common that ran waves in both"))
                .advise("to compare two different kernels, name one dispatch on each side");
        }
        let Some(percent) = self.fail_above else { return Ok(true) };
        let slower =
            diff.dispatches.iter().filter(|dispatch| dispatch.is_slower_by_more_than(percent / 100.0));
        for (after, time) in slower.filter_map(|dispatch| Some((&dispatch.after, dispatch.time()?))) {
            let increase = 100.0 * time.relative();
            output::error(format_args!(
                "{} takes {increase:.1}% longer, which is above {percent}%",
                after.origin
            ));
        }
        Ok(!diff.is_slower_by_more_than(percent / 100.0))
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent
        .filter(|percent: &f64| percent.is_finite() && *percent >= 0.0)
        .ok_or("expected a percentage from 0, such as 5 or 2.5")
}
