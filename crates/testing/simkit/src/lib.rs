//! Runs programs on AMD's real HSA and HIP runtimes over the simulated driver, for tests.
//!
//! ```no_run
//! use wavetap_simkit::{Simulator, run};
//!
//! let Some(sim) = Simulator::new(&["gfx942", "gfx1100"]) else { return };
//! let outcome = run(sim.command(sim.app()).args(["alpha", "gpu:1", "beta:4"]));
//! assert_eq!(outcome.succeeded().stdout, "done\n");
//! ```
//!
//! # The HIP program
//!
//! [`Simulator::app`] takes the steps that its arguments name, waits for its GPUs, and prints `done`.
//!
//! | Step | Does |
//! |---|---|
//! | `alpha`, `beta`, `gamma`, `scale` | Launches that [`Kernel`], without waiting; `alpha:4` has four workgroups |
//! | `load`, `plugin`, `unload` | Loads a module, launches its kernel [`PLUGIN`], unloads it |
//! | `trap`, `illegal` | Launches a kernel of that name, with `s_trap 2` or an illegal instruction |
//! | `fault:null`, `fault:freed`, `fault:past:N` | Has the kernel `store` write to null, to a freed buffer, or N bytes past one of 4 MiB |
//! | `gpu:N`, `stream:N` | Chooses where later steps run; each stream has a queue of its own |
//! | `sync`, `sleep:MILLISECONDS` | Waits |
//! | `repeat:N:STEP`, `threads:N:STEP` | Takes a step N times, or once on each of N threads with their own streams |
//! | `child:STEP,STEP` | Runs itself as a child process, and waits for it |
//! | `copy` | Copies to, on and from the GPU, and checks the bytes |
//! | `time:N` | Launches `gamma` N times, and prints the launching thread's CPU time for each |
//! | `exit:N`, `abort`, `kill` | Ends at once |
#![cfg(target_os = "linux")]

mod compile;
mod journal;
mod kernels;
mod process;
mod simulator;

pub use journal::{Dispatch, Journal};
pub use kernels::{ALPHA, BETA, GAMMA, Kernel, PLUGIN, SCALE};
pub use process::{Outcome, run};
pub use simulator::{Failure, GPUS, Simulator};
