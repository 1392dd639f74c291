//! A simulated GPU kernel driver, on which AMD's unmodified HSA and HIP runtimes run. For tests only.
//!
//! Preloaded into a process, this library answers the calls that would reach `/dev/kfd` and libdrm, and
//! a thread plays the command processor. Tests drive it through `wavetap-simkit`; `docs/simulator.md`
//! says what it does and does not show.
//!
//! ```sh
//! LD_PRELOAD=libwavetap_sim.so WAVETAP_SIM_GPUS=gfx942,gfx1100 WAVETAP_SIM_FOLDER=/tmp/sim ./app
//! ```
//!
//! It shares no code or table with `wavetap-pm4` or `wavetap-att`, so that a mistake there cannot cancel
//! itself. It trusts the pointers that the runtime passes, and aborts the process if it is set up wrongly.
#![cfg(target_os = "linux")]

pub mod buffer_objects;
mod chip;
mod config;
mod driver;
pub mod drm;
mod events;
mod journal;
mod kfd;
pub mod libc_hooks;
mod memory;
mod queue;
mod shader;
mod sysfs;
mod tracer;
