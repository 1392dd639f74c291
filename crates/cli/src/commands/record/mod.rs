//! Capture from a running program.

mod advice;
mod summary;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use wavetap::launch::Program;
use wavetap::launch::record::{self, Iterations, Pattern, Settings};

use self::summary::Summary;
use crate::output::{self, Format};
use crate::plugins::{self, PLUGINS};
use crate::trace_options::TraceOptions;
use crate::{destination, input, status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a program and capture thread traces of its kernels
    ///
    /// The program needs no change. By default the first launch of each kernel is traced. Each process
    /// writes a new folder, so nothing is ever overwritten. The exit status is the program's, or 1 if it
    /// succeeded and the capture did not.
    #[command(
        after_help = "Example:\n  wavetap record --kernel gemm --iterations 3 -o run1 -- python train.py"
    )]
    Record(Box<Arguments>),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write into
    #[arg(short, long, short_alias = 'd', alias = "output-directory", value_name = "DIR")]
    #[arg(value_parser = destination::folder())]
    output: PathBuf,
    /// Record a SYCL program's host events too. An AMD GPU is then optional
    #[arg(long)]
    sycl: bool,
    /// Save no host events, which take some 300 bytes for each dispatch
    #[arg(long, conflicts_with = "sycl")]
    no_host_events: bool,
    /// How to show the verdicts. With json, the program's own output goes to standard error
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How many dispatches to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// The program and its arguments
    #[arg(required = true, last = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    trace: TraceOptions,
    #[command(flatten)]
    needless: Needless,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which dispatches")]
struct Choice {
    /// Only kernels whose name, mangled or not, holds this text or a match of this expression
    #[arg(short, long, visible_alias = "kernel-include-regex", value_name = "REGEX")]
    kernel: Option<Pattern>,
    /// No kernels whose name holds this text or a match
    #[arg(long, visible_alias = "kernel-exclude-regex", value_name = "REGEX")]
    exclude: Option<Pattern>,
    /// Which launches of each kernel, from 1: 3, 2-5, 4-, 1,8-9 or all [default: 1]
    #[arg(long, visible_alias = "kernel-iteration-range", value_name = "RANGE", num_args = 1..)]
    iterations: Vec<String>,
    /// Trace nothing until `wavetap trigger DIR` or the program's call of wavetap_resume
    #[arg(long)]
    paused: bool,
    /// Only these GPUs, numbered from 0 as the program sees them [default: all]
    #[arg(long, visible_alias = "att-gpu-index", value_name = "N", value_delimiter = ',')]
    gpu: Vec<u32>,
    /// Trace N dispatches in a row from each chosen one, whatever their kernel
    #[arg(long, visible_alias = "att-consecutive-kernels", value_name = "N")]
    consecutive: Option<u32>,
    /// Keep other queues' kernels from running beside a traced one
    #[arg(long, visible_alias = "att-serialize-all", value_name = "BOOL")]
    #[arg(num_args = 0..=1, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    serialize_all: Option<bool>,
    /// Give up on a traced dispatch that takes longer [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

/// Flags in rocprofv3 command lines that mean nothing here.
#[derive(clap::Args)]
struct Needless {
    #[arg(long, alias = "advanced-thread-trace", hide = true, num_args = 0..=1)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    att: Option<Option<bool>>,
    #[arg(long, hide = true)]
    kernel_trace: bool,
    #[arg(long, hide = true, num_args = 1..)]
    att_library_path: Vec<OsString>,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Record(arguments) = self;
        let settings = arguments.settings()?;
        let mut program = Program::new(&arguments.program[0], &arguments.program[1..]);
        if arguments.format == Format::Json {
            program.command().stdout(io::stderr());
        }
        if settings.paused {
            let folder = output::shell_word(&settings.output);
            output::note(format_args!("tracing is paused; to start it, run: wavetap trigger {folder}"));
        }
        let outcome =
            plugins::advise(record::record_with(program, &settings, &PLUGINS, &input::store_options()))?;

        let summary = Summary::of(&outcome);
        match arguments.format {
            Format::Table => output::print(|out, style| summary.write(out, arguments.top, style))?,
            Format::Json => output::print_json(&summary)?,
        }
        advice::give(&outcome, &summary.warnings, &settings);
        Ok(outcome.ended.passed_on(outcome.failure.is_none()).into())
    }
}

impl Arguments {
    fn settings(&self) -> anyhow::Result<Settings> {
        let choice = &self.choice;
        let mut settings = Settings::new(&self.output);
        settings.options = self.trace.options()?;
        settings.pinned = self.trace.pinned();
        settings.paused = choice.paused;
        settings.sycl = self.sycl;
        settings.skip_events = self.no_host_events;
        settings.serialize_all = choice.serialize_all.unwrap_or(false);
        settings.timeout = choice.timeout;
        settings.selection.include.clone_from(&choice.kernel);
        settings.selection.exclude.clone_from(&choice.exclude);
        settings.selection.gpus.clone_from(&choice.gpu);
        settings.selection.consecutive = choice.consecutive.unwrap_or(1);
        if !choice.iterations.is_empty() {
            let iterations = choice.iterations.join(",").parse::<Iterations>();
            settings.selection.iterations =
                iterations.map_err(|error| status::usage(format!("--iterations: {error}")))?;
        }
        Ok(settings)
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
