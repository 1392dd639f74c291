//! How a command ends: its exit status, and the advice that follows an error.

use std::fmt::{self, Display};
use std::process::ExitCode;

use crate::output;

const WRONG_USAGE: u8 = 2;
const CHECK_FAILED: u8 = 3;

/// The status of a command that was asked to check something, such as `--strict`.
pub fn checked(holds: bool) -> ExitCode {
    if holds { ExitCode::SUCCESS } else { ExitCode::from(CHECK_FAILED) }
}

/// An error for arguments that make no sense together, where clap cannot tell.
pub fn usage(message: impl Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// Adds what to do next to an error.
pub trait Advise<T> {
    /// `advice` is shown on a line of its own, after the error.
    fn advise(self, advice: impl Display) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> Advise<T> for Result<T, E> {
    fn advise(self, advice: impl Display) -> anyhow::Result<T> {
        self.map_err(|error| Advised { error: error.into(), advice: advice.to_string() }.into())
    }
}

/// Shows the error that ended a command, and gives the exit status.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    output::error(format_args!("{error:#}"));
    let mut innermost = error;
    while let Some(Advised { error, advice }) = innermost.downcast_ref() {
        output::help(advice);
        innermost = error;
    }
    if innermost.is::<Usage>() { ExitCode::from(WRONG_USAGE) } else { ExitCode::FAILURE }
}

#[derive(Debug)]
struct Usage(String);

impl Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

#[derive(Debug)]
struct Advised {
    error: anyhow::Error,
    advice: String,
}

impl Display for Advised {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.error)
    }
}

impl std::error::Error for Advised {}
