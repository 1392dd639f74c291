//! Per-instruction costs.

use std::io::Write;
use std::process::ExitCode;

use wavetap::analyze::host;
use wavetap::analyze::stats::{Grouping, Stats};
use wavetap::report::{self, stats::Document, stats::Profile, stats::Selection};

use crate::input::{self, Input};
use crate::output::{self, TableFormat};
use crate::status::{self, Advise};

const DEFAULT_TABLE_ROWS: usize = 20;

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
        let shows_text = arguments.by == By::Instruction;
        let prepare_text = || {
            input
                .capture
                .dispatches
                .first()
                .filter(|_| shows_text)
                .map(|first| first.program().prepare_text())
        };
        let (stats, _) = rayon::join(|| input.map(Stats::of), prepare_text);
        let host = host::Summary::load(&input.capture.host_folders);
        host.warnings.iter().for_each(output::warn);

        let profiles = input.capture.dispatches.iter().zip(&stats);
        let profiles: Vec<_> =
            profiles.map(|(dispatch, stats)| Profile { stats, program: dispatch.program() }).collect();
        arguments.print(&profiles, &host, &input)?;

        let verdicts = stats.iter().map(|stats| &stats.verdict);
        Ok(match arguments.format {
            TableFormat::Csv => input.warn_and_status(verdicts),
            TableFormat::Table | TableFormat::Json => input.status(verdicts),
        })
    }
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

    fn print(&self, profiles: &[Profile<'_>], host: &host::Summary, input: &Input) -> anyhow::Result<()> {
        let top = self.format.row_limit(self.top, DEFAULT_TABLE_ROWS);
        let selection = Selection::new(self.by.into(), top.unwrap_or(usize::MAX));
        match (self.format, profiles) {
            (TableFormat::Json, _) => {
                output::print_json(&Document::new(profiles, selection, &input.capture.problems, host))
            }
            (TableFormat::Csv, &[profile]) if self.is_rocprof_csv() => {
                output::print(|out, _| report::stats::write_rocprof_csv(out, profile, top))
            }
            (TableFormat::Csv, _) => {
                output::print(|out, _| report::stats::write_csv(out, profiles, selection))
            }
            (TableFormat::Table, _) => output::print(|out, style| {
                report::stats::write_table(out, profiles, selection, style)?;
                match (profiles.is_empty(), host.is_empty()) {
                    (true, true) => return writeln!(out, "The capture has no traces and no host events."),
                    (false, true) => return Ok(()),
                    (false, false) => writeln!(out)?,
                    (true, false) => {}
                }
                report::host::write(out, host, selection.top, style)
            }),
        }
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
