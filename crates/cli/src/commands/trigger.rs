//! Starts or stops the tracing in a program that is being recorded.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use serde::Serialize;
use wavetap::core::printable;
use wavetap::launch::trigger::{self, Error, Recipient, Trigger};

use super::record::seconds;
use crate::output::{self, Format};
use crate::status::Advise;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Trace the next launches of a program that runs under `record --paused`
    ///
    /// Each kernel's launches are counted from 1 again, and chosen by the options that `record` was given. It
    /// returns once the processes have heard it, and can be used any number of times.
    #[command(
        after_help = "Example:\n  wavetap record --paused -o run1 -- python serve.py &\n  wavetap trigger run1 --rank 0"
    )]
    Trigger(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that `record` writes into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only the processes of these ranks [default: all]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    rank: Vec<u32>,
    /// Stop tracing, until the next trigger
    #[arg(long)]
    pause: bool,
    /// How long to wait for the processes to answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// How to list the processes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Document<'a> {
    processes: &'a [Recipient],
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Trigger(Arguments { folder, rank, pause, timeout, format }) = self;
        let (trigger, done) = if pause { (Trigger::Pause, "Paused") } else { (Trigger::Resume, "Resumed") };
        let processes = match trigger::send(trigger, &folder, &rank, timeout) {
            failed @ Err(Error::NoProcess(_)) => failed.advise(
                "give the folder of `wavetap record --paused -o DIR`, once the program has started to use the GPU",
            ),
            failed @ Err(Error::NotPaused(_)) => failed.advise("run the program under `wavetap record --paused`"),
            result => Ok(result?),
        }?;

        let (obeyed, silent): (Vec<_>, Vec<_>) = processes.iter().partition(|process| process.obeyed);
        match format {
            Format::Table => output::print(|out, _| {
                obeyed.iter().try_for_each(|process| writeln!(out, "{done} {}", named(process)))
            })?,
            Format::Json => output::print_json(&Document { processes: &processes })?,
        }
        for process in &silent {
            let doubt = if process.is_running { "" } else { "; it may have ended" };
            output::warn(format_args!("{} did not answer within {timeout:?}{doubt}", named(process)));
        }
        // A folder of an earlier run on another machine is silent too, and must not fail every trigger.
        let is_missing = |rank: &u32| !obeyed.iter().any(|process| process.rank == Some(*rank));
        if obeyed.is_empty() || rank.iter().any(is_missing) || silent.iter().any(|process| process.is_running)
        {
            output::error("not every process was reached");
            output::help(
                "a stopped process cannot answer, and a slow file server may need a longer --timeout",
            );
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn named(Recipient { host, pid, rank, .. }: &Recipient) -> String {
    let rank = rank.map(|rank| format!("rank {rank}, ")).unwrap_or_default();
    format!("{rank}process {pid} on {}", printable(host))
}
