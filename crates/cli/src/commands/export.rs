//! Captures in the formats of other tools.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::anyhow;
use wavetap::analyze::host::Timeline;
use wavetap::core::printable;
use wavetap::report::atomic::WriteError;
use wavetap::report::export::{self, Exported};
use wavetap::report::overwrite::Kind;
use wavetap::store::Dispatch;

use crate::destination;
use crate::input::{self, Input};
use crate::output::{self, Format};
use crate::status::{self, Advise};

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
    /// The folder (rocprof, parquet) or file (perfetto) to write; - sends a file to standard output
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
    /// Tables of instructions, waves, code, loops, findings, occupancy and counters
    Parquet,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Export(arguments) = self;
        let (input, exported) = match arguments.to {
            Target::Perfetto => arguments.perfetto(),
            Target::Rocprof => arguments.folder(2, |dispatches, folder| {
                export::write_rocprof(dispatches, folder, !arguments.no_source)
            }),
            Target::Parquet => arguments.folder(3, export::write_parquet),
        }?;
        exported.remarks.iter().for_each(output::note);

        let paths: Vec<_> = exported.paths.iter().map(|path| path.to_string_lossy()).collect();
        match arguments.format {
            // The export itself went to standard output.
            _ if paths.is_empty() => Ok(()),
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
    fn perfetto(&self) -> anyhow::Result<(Input, Exported)> {
        let file = destination::File::new(&self.output, Kind::Perfetto, &self.input)?;
        let input = self.input.open()?;
        let host = Timeline::of_logs(&input.capture.host_logs, MOST_HOST_EVENTS);
        host.warnings.iter().for_each(output::warn);
        let mut exported = Exported::default();
        let path = file.write(|out| {
            let write =
                || export::stream_perfetto(&input.capture.dispatches, &host, self.max_instructions, out);
            input.with_progress(2, write).map(|done| exported = done)
        })?;
        exported.paths.extend(path.map(PathBuf::from));
        Ok((input, exported))
    }

    /// `write` decodes the capture `passes` times.
    fn folder(
        &self,
        passes: u64,
        write: impl FnOnce(&[Dispatch], &Path) -> Result<Exported, WriteError>,
    ) -> anyhow::Result<(Input, Exported)> {
        destination::check_folder(&self.output).map_err(status::usage)?;
        let input = self.input.open()?;
        if input.capture.dispatches.is_empty() {
            return Err(anyhow!("the capture has host events, but no thread traces"))
                .advise("use --to perfetto");
        }
        let write = || input.with_progress(passes, || write(&input.capture.dispatches, &self.output));
        destination::into_folder(write).map(|exported| (input, exported))
    }
}
