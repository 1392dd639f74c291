//! The `wavetap` command: arguments, progress and advice.
#![forbid(unsafe_code)]

mod commands;
mod destination;
mod input;
#[cfg(unix)]
mod interrupt;
mod log;
mod output;
#[cfg(target_os = "linux")]
mod plugins;
mod status;
mod trace_options;
mod values;

use std::process::ExitCode;

use clap::Parser;

/// Why an AMD GPU kernel is slow, and why it crashed.
#[derive(Parser)]
#[command(name = "wavetap", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    log::start().and_then(|()| command.run()).unwrap_or_else(|error| status::fail(&error))
}
