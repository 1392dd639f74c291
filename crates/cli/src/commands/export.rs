//! Captures in the formats of other tools.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use wavetap::analyze::host::Timeline;
use wavetap::core::printable;
use wavetap::report::atomic::WriteError;
use wavetap::report::export::{self, Exported};

use crate::input::{self, Input};
use crate::output::{self, Format};
use crate::status::Advise;

const MOST_HOST_EVENTS: usize = 1_000_000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a capture for ROCprof Compute Viewer, Perfetto, or DuckDB and its kin
    Export(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// What to write
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Target,
    /// The folder (rocprof, parquet) or file (perfetto) to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// perfetto: the most instructions that become slices
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    max_instructions: u64,
    /// rocprof: do not copy source files into the output
    #[arg(long)]
    no_source: bool,
    /// How to list what was written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: input::Arguments,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Target {
    /// rocprofv3's ui_output_* directories and stats CSVs
    Rocprof,
    /// A protobuf trace for ui.perfetto.dev
    Perfetto,
    /// Tables of instructions, waves, code and dispatches
    Parquet,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Export(arguments) = self;
        let input = arguments.input.open()?;
        if input.capture.dispatches.is_empty() && arguments.to != Target::Perfetto {
            return Err(anyhow!("the capture has host events, but no thread traces"))
                .advise("use --to perfetto");
        }
        let exported = arguments.export(&input).advise(match arguments.to {
            Target::Perfetto => "give -o a file in a writable folder with free space",
            Target::Rocprof | Target::Parquet => "give -o a writable folder with free space",
        })?;
        exported.remarks.iter().for_each(output::note);

        let paths: Vec<_> = exported.paths.iter().map(|path| path.to_string_lossy()).collect();
        match arguments.format {
            Format::Json => {
                output::print_json(&serde_json::json!({"paths": paths, "verdicts": exported.verdicts}))
            }
            Format::Table => {
                output::print(|out, _| paths.iter().try_for_each(|path| writeln!(out, "{}", printable(path))))
            }
        }?;
        Ok(input.warn_and_status(&exported.verdicts))
    }
}

impl Arguments {
    fn export(&self, input: &Input) -> Result<Exported, WriteError> {
        let dispatches = &input.capture.dispatches;
        match self.to {
            Target::Rocprof => {
                input.with_progress(2, || export::write_rocprof(dispatches, &self.output, !self.no_source))
            }
            Target::Parquet => input.with_progress(1, || export::write_parquet(dispatches, &self.output)),
            Target::Perfetto => {
                let host = Timeline::load(&input.capture.host_folders, MOST_HOST_EVENTS);
                host.warnings.iter().for_each(output::warn);
                input.with_progress(2, || {
                    export::write_perfetto(dispatches, &host, self.max_instructions, &self.output)
                })
            }
        }
    }
}
