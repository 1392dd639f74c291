//! Owning types over AMD's HSA runtime: enough to load a kernel, run it and learn how it ended.
//!
//! ```no_run
//! use std::time::Duration;
//! use wavetap_hsa::{Dispatch, Executable, Queue, Runtime};
//!
//! let runtime = Runtime::open()?;
//! let gpu = runtime.gpus()?.pop().ok_or("no GPU")?;
//! let kernel = Executable::load(&gpu, std::fs::read("kernels.co")?)?.kernel("fill")?;
//! let output = gpu.device_pool()?.allocate(4096)?;
//!
//! let queue = Queue::new(&gpu)?;
//! let dispatch = Dispatch::new(&kernel, [1024, 1, 1], [64, 1, 1]);
//! // SAFETY: the kernel writes only to these 4096 bytes.
//! let dispatch = unsafe { dispatch.pointer_unchecked(output.address()) };
//! queue.dispatch(&dispatch)?.wait(Duration::from_secs(5))?; // A trap or a fault is an error here.
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - The runtime is opened at run time, and stays open while anything made from it exists.
//! - Every wait has a time-out, and ends early if the queue or the GPU fails. Only inside
//!   [`Executable::load`] does the runtime wait by itself.
//! - What a GPU may still be using is leaked, not freed. A queue that has failed is never destroyed,
//!   as that can hang the runtime.
//! - Code on the GPU is beyond Rust's checks: a kernel can write to all memory that its GPU reaches, which
//!   with XNACK is the whole process. So run only kernels that you trust. Passing an address and submitting a
//!   raw packet are `unsafe`. No [`Buffer`] lends a reference, so a kernel cannot race with one.
//!
//! It is tested on the real runtime over a simulated driver, and has not yet run on a GPU.

mod agent;
mod call;
mod dispatch;
mod error;
mod executable;
mod fault;
mod memory;
mod queue;
mod runtime;
mod signal;

pub use agent::{Agent, AgentKind, GpuProperties};
pub use dispatch::Dispatch;
pub use error::{Error, QueueError, QueueFailure, Status};
pub use executable::{Executable, Kernel, Placement};
pub use fault::{Fault, FaultReasons, ResetCause};
pub use memory::{Buffer, Pool};
pub use queue::{Pending, Queue};
pub use runtime::Runtime;
pub use signal::Signal;
pub use wavetap_sys::{LoadError, Search};
