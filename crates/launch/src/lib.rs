//! Runs a program under the wavetap plug-ins, and checks the machine.
//!
//! [`Plugins`] finds the shared libraries that go into a program, and [`Program`] runs it with them.
//! [`record`], [`catch`] and [`doctor`] build on the two, and [`trigger`] reaches a paused
//! recording. The crate is for Linux, as ROCm is.
//!
//! ```
//! use wavetap_launch::Program;
//!
//! let ended = Program::new("sh", ["-c", "exit 7"]).run()?;
//! assert_eq!(ended.code(), 7);
//! # Ok::<(), wavetap_launch::Error>(())
//! ```

pub mod catch;
pub mod doctor;
mod error;
mod listing;
mod plugins;
mod program;
pub mod record;
mod signals;
pub mod trigger;

pub use error::Error;
pub use plugins::{Plugin, Plugins};
pub use program::{Ended, Program};
