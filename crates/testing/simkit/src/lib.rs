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
//! | `download` | Copies from the GPU to pinned memory without waiting, behind the stream's kernels |
//! | `graph:N` | Launches a graph of `beta` and then N times `alpha` |
//! | `cooperative`, `lds:BYTES` | Launches `alpha` cooperatively, or with dynamic LDS |
//! | `pooled` | Stores to, copies through and frees memory from `hipMallocAsync` |
//! | `hoard` | Allocates all the memory that the GPU says is free, but for 8 MiB |
//! | `mix:SEED:N` | Takes N steps on several streams, as the seed and the thread's stream choose |
//! | `callback` | Launches `alpha` and waits for it, while a host function holds the runtime's callback thread. HIP 6 hangs |
//! | `resume`, `pause` | Calls `wavetap_resume` or `wavetap_pause`, if the plug-in is there |
//! | `meet:NAME` | Makes the file `NAME.PID`, and waits until there is a file `NAME` |
//! | `status` | Waits for the GPU, prints HIP's status whatever it is, and ends with success |
//! | `time:N` | Launches `gamma` N times, and prints the launching thread's CPU time for each |
//! | `exit:N`, `abort`, `kill` | Ends at once |
#![cfg(target_os = "linux")]

mod compile;
mod journal;
mod kernels;
mod process;
mod release;
mod simulator;

pub use journal::{Dispatch, Journal};
pub use kernels::{ALPHA, BETA, GAMMA, Kernel, PLUGIN, SCALE};
pub use process::{Outcome, run};
pub use release::Release;
pub use simulator::{Failure, GPUS, Simulator, built_library};
