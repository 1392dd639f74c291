//! Per-instruction costs.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::process::ExitCode;

use rayon::prelude::*;
use wavetap::analyze::host;
use wavetap::analyze::stats::{Grouping, Stats};
use wavetap::report::stats::{Document, MOST_DETAILED_DISPATCHES, Profile, Selection};
use wavetap::report::{self, Style};
use wavetap::store::{Dispatch, Verdict};

use crate::input::{self, Input};
use crate::output::{self, TableFormat};
use crate::status::{self, Advise};

const DEFAULT_TABLE_ROWS: usize = 20;
/// The most dispatches whose instructions are in memory at once.
const MOST_HELD: usize = 64;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank instructions, source lines, kernels or opcodes by the cycles that they cost
    Stats(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// What a row stands for
    #[arg(long, value_enum, default_value_t)]
    by: By,
    /// Show only the N costliest rows; 0 shows all [default: 20 in a table, else all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The form of the result; CSV by instruction is rocprofv3's
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    input: input::Arguments,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum By {
    #[default]
    Instruction,
    #[value(alias = "source", alias = "source-line")]
    Line,
    Kernel,
    Opcode,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Stats(arguments) = self;
        let input = arguments.input.open()?;
        arguments.check_dispatch_count(&input)?;
        let host = host::Summary::of_logs(&input.capture.host_logs);
        host.warnings.iter().for_each(output::warn);
        Ok(match arguments.format {
            TableFormat::Table => input.status(&arguments.print_table(&input, &host)?),
            TableFormat::Json => input.status(&arguments.print_streamed(&input, &host)?),
            TableFormat::Csv => input.warn_and_status(&arguments.print_streamed(&input, &host)?),
        })
    }
}

/// The totals of all dispatches, of which only the costliest keep their instructions.
fn totals_for_table(input: &Input) -> Vec<Stats> {
    let dispatches = &input.capture.dispatches;
    if dispatches.len() <= MOST_HELD {
        return input.map(Stats::of);
    }
    let mut all = input.map(|dispatch| {
        let mut stats = Stats::of(dispatch);
        stats.instructions.clear();
        stats
    });
    let mut ranked: Vec<_> = all.iter_mut().zip(dispatches).collect();
    ranked.sort_by_key(|(stats, _)| Reverse(stats.total.cycles()));
    ranked[..MOST_DETAILED_DISPATCHES]
        .par_iter_mut()
        .for_each(|(stats, dispatch)| **stats = Stats::of(dispatch));
    all
}

fn write_hints(
    out: &mut impl Write,
    profiles: &[Profile<'_>],
    selection: Selection,
    style: Style,
) -> io::Result<()> {
    let has_more_rows = |it: &Profile<'_>| it.stats.rows(selection.by, it.program).len() > selection.top;
    if profiles.len() > selection.top || profiles.iter().any(has_more_rows) {
        output::hint(out, style, "--top shows more rows, and --top 0 all.")?;
    }
    if profiles.len() > MOST_DETAILED_DISPATCHES && selection.by != Grouping::Kernel {
        output::hint(out, style, "Choose other dispatches with --dispatch, --kernel or a path.")?;
    }
    Ok(())
}

impl Arguments {
    fn is_rocprof_csv(&self) -> bool {
        self.format == TableFormat::Csv && self.by == By::Instruction
    }

    fn check_dispatch_count(&self, input: &Input) -> anyhow::Result<()> {
        let dispatches = &input.capture.dispatches;
        if !self.is_rocprof_csv() || dispatches.len() == 1 {
            return Ok(());
        }
        let examples: String =
            dispatches.iter().take(10).map(|dispatch| format!("\n{}", dispatch.origin())).collect();
        Err(status::usage(format!(
            "this CSV holds one dispatch, but there are {}{examples}",
            dispatches.len()
        )))
        .advise("choose one with --dispatch, --kernel or its files; `wavetap export --to rocprof` writes all")
    }

    fn top(&self) -> Option<usize> {
        self.format.row_limit(self.top, DEFAULT_TABLE_ROWS)
    }

    fn selection(&self) -> Selection {
        Selection::new(self.by.into(), self.top().unwrap_or(usize::MAX))
    }

    fn print_streamed(&self, input: &Input, host: &host::Summary) -> anyhow::Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        let batches = input.capture.dispatches.chunks(MOST_HELD).flat_map(|batch: &[Dispatch]| {
            batch.par_iter().with_max_len(1).map(|it| (Stats::of(it), it.program())).collect::<Vec<_>>()
        });
        let mut totals = batches.inspect(|(stats, _)| verdicts.push(stats.verdict.clone()));
        input.with_progress(1, || {
            let printed = if self.format == TableFormat::Json {
                output::print_json(&Document::streamed(
                    &mut totals,
                    self.selection(),
                    &input.capture.problems,
                    host,
                ))
            } else if self.is_rocprof_csv() {
                totals.try_for_each(|(stats, program)| {
                    let profile = Profile { stats: &stats, program };
                    output::print(|out, _| report::stats::write_rocprof_csv(out, profile, self.top()))
                })
            } else {
                output::print(|out, _| report::stats::write_csv_streamed(out, &mut totals, self.selection()))
            };
            // A reader that has gone does not change the exit status.
            printed.map(|()| totals.for_each(drop))
        })?;
        Ok(verdicts)
    }

    fn print_table(&self, input: &Input, host: &host::Summary) -> anyhow::Result<Vec<Verdict>> {
        let (totals, selection) = (totals_for_table(input), self.selection());
        let profiles = input.capture.dispatches.iter().zip(&totals);
        let profiles: Vec<_> = profiles.map(|(it, stats)| Profile { stats, program: it.program() }).collect();
        output::print(|out, style| {
            report::stats::write_table(out, &profiles, selection, style)?;
            write_hints(out, &profiles, selection, style)?;
            match (profiles.is_empty(), host.is_empty()) {
                (true, true) => return writeln!(out, "The capture has no traces and no host events."),
                (false, true) => return Ok(()),
                (false, false) => writeln!(out)?,
                (true, false) => {}
            }
            report::host::write(out, host, selection.top, style)
        })?;
        Ok(totals.into_iter().map(|stats| stats.verdict).collect())
    }
}

impl From<By> for Grouping {
    fn from(by: By) -> Self {
        match by {
            By::Instruction => Self::Instruction,
            By::Line => Self::Line,
            By::Kernel => Self::Kernel,
            By::Opcode => Self::Opcode,
        }
    }
}
