//! The `wavetap` command: arguments, progress and advice. It is a library too, for the Python package.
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

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::Parser;

#[doc(hidden)]
pub use self::input::store_options;

/// Why an AMD GPU kernel is slow, and why it crashed.
#[derive(Parser)]
#[command(name = "wavetap", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

/// What starts the command, where that is not the running executable.
static LAUNCHER: OnceLock<PathBuf> = OnceLock::new();

/// Runs a command line, which starts with the program's name. It takes over the process's signals, and may end it.
#[doc(hidden)]
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let command = Arguments::parse_from(arguments).command;
    log::start().and_then(|()| command.run()).unwrap_or_else(|error| status::fail(&error))
}

/// The same inside an interpreter, which the script `launcher` has started with these arguments.
#[doc(hidden)]
pub fn run_as(launcher: PathBuf, arguments: Vec<OsString>) -> ExitCode {
    run([LAUNCHER.get_or_init(|| launcher).into()].into_iter().chain(arguments))
}
