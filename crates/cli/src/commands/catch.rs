//! Reports a running program's GPU traps and faults.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use wavetap::crash::Crash;
use wavetap::crash::catch::Incident;
use wavetap::launch::catch::{self, ChangedEnding, Outcome, Settings};
use wavetap::launch::{Error, Program};
use wavetap::report;

use super::crash;
use crate::output::{self, Format};
use crate::plugins::{self, PLUGINS};
use crate::status::Advise;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a program and report its GPU traps and memory faults
    ///
    /// The report names the GPU, the reason, the kernels in flight, and the buffer that a bad address
    /// belongs to. If the program leaves core files, the report of `wavetap crash` follows. The exit status
    /// is the program's, or 1 if it succeeded but could not be watched.
    #[command(after_help = "Example:\n  wavetap catch -- python train.py")]
    Catch(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Write no core files. They can be as large as host and GPU memory together
    #[arg(long)]
    no_core: bool,
    /// How to show the report. With json, the program's own output goes to standard error
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How many faults to list
    #[arg(long, value_name = "N", default_value_t = 8)]
    top: usize,
    /// The program and its arguments
    #[arg(required = true, last = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

#[derive(Serialize)]
struct Document<'a> {
    exit_status: u8,
    watched_processes: usize,
    changed_ending: Option<ChangedEnding>,
    unseen: &'a [String],
    faults: &'a [Incident],
    crash: Option<Crash>,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Catch(arguments) = self;
        let outcome = arguments.launch()?;
        let Outcome { ended, watched, ref incidents, .. } = outcome;
        match arguments.format {
            Format::Table => {
                print_incidents(incidents, arguments.top)?;
                examine_cores(&outcome).map_or(Ok(()), |crash| print_crash(&crash))?;
            }
            Format::Json => output::print_json(&Document {
                exit_status: ended.code(),
                watched_processes: watched,
                changed_ending: outcome.changed_ending,
                unseen: &outcome.unseen,
                faults: incidents,
                crash: examine_cores(&outcome),
            })?,
        }
        conclude(&outcome);
        Ok(ended.passed_on(outcome.is_complete()).into())
    }
}

impl Arguments {
    fn launch(&self) -> anyhow::Result<Outcome> {
        let mut settings = Settings::default();
        settings.core_files = !self.no_core;
        let mut program = Program::new(&self.program[0], &self.program[1..]);
        if self.format == Format::Json {
            program.command().stdout(io::stderr());
        }
        match catch::catch(program, &settings, &PLUGINS) {
            failed @ Err(Error::Output { .. }) => {
                failed.advise("set TMPDIR to a folder that you can write to")
            }
            result => plugins::advise(result),
        }
    }
}

fn print_incidents(incidents: &[Incident], top: usize) -> anyhow::Result<()> {
    output::print(|out, style| {
        incidents.iter().take(top).try_for_each(|incident| {
            writeln!(out)?;
            report::catch::write(out, incident, style)
        })
    })?;
    if incidents.len() > top {
        output::note(format_args!("{} later faults are not shown; raise --top", incidents.len() - top));
    }
    Ok(())
}

/// Cores that cannot be read leave the first report standing, and the program's status too.
fn examine_cores(outcome: &Outcome) -> Option<Crash> {
    let cores = Some(outcome.core_files()).filter(|cores| !cores.is_empty())?;
    let crash = crash::after_fault(&cores, outcome.fault_address());
    crash.inspect_err(|error| output::warn(format_args!("{error:#}"))).ok()
}

fn print_crash(crash: &Crash) -> anyhow::Result<()> {
    output::print(|out, style| {
        writeln!(out)?;
        report::crash::write(out, crash, Default::default(), style)
    })
}

fn conclude(outcome: &Outcome) {
    let ended = outcome.ended;
    outcome.problems.iter().for_each(output::error);
    outcome.unseen.iter().for_each(output::warn);
    match outcome.changed_ending {
        Some(ChangedEnding::Aborted) => {
            output::note(
                "catch changed how the program ends: HIP aborted it because catch allows core files. Without \
                 catch, HIP returns an error that the program can handle",
            );
            output::help("--no-core keeps that ending, and still reports the fault");
        }
        Some(ChangedEnding::NotAborted) => output::note(
            "--no-core changed how the program ends: HIP returned an error to it. Where core files are \
             allowed, as they are here without catch, HIP aborts",
        ),
        _ => {}
    }
    if outcome.watched == 0 {
        output::error(format_args!(
            "the program {ended}, but never loaded the plug-in, so no fault could be seen"
        ));
        output::help(
            "`wavetap doctor` checks the runtime and the GPUs. Under srun, mpirun or docker, put `wavetap catch` \
             after the launcher, just before the program",
        );
    } else if outcome.incidents.is_empty() && outcome.problems.is_empty() {
        output::note(format_args!("the program {ended}, with no GPU trap or fault"));
    }
}
