//! What the plug-in says on the program's standard error.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::iter;

use wavetap_capture::fault::Cause;
use wavetap_core::printable;

/// One write for the whole line, so that ranks do not mix theirs. A closed stream is no reason to panic.
pub fn tell(message: impl Display) {
    let line = format!("wavetap: {}\n", printable(&message.to_string()));
    let _ = io::stderr().write_all(line.as_bytes());
}

/// An error with its causes.
pub fn explain(error: impl Error) -> String {
    let chain = iter::successors(Some(&error as &dyn Error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// A fault in a few words, such as `a reset on GPU 0`.
pub fn summary(gpu: Option<u32>, cause: Cause) -> String {
    let what = match cause {
        Cause::Memory { address, .. } => format!("a memory fault at {address}"),
        Cause::Queue { status, .. } => format!("a trap or queue error (HSA status {status:#x})"),
        Cause::Reset { .. } => "a reset".to_owned(),
    };
    gpu.map_or_else(|| format!("{what} on a GPU"), |index| format!("{what} on GPU {index}"))
}
