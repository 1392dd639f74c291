//! The part of `wavetap record` that runs in the program.
//!
//! A [`Tracer`] chooses dispatches on the program's threads, and wraps each in the packets of a `Job`. Its
//! worker thread lets one job at a time use the GPU's trace buffers, and saves what they hold.

mod capture;
mod job;
mod place;
mod rig;
mod tracer;
mod window;
mod worker;

pub use capture::Capture;
pub use tracer::{Choice, Tracer};
pub use window::{pause, resume};
