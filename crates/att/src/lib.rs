//! Programs the thread-trace hardware of AMD GPUs, gfx9 to gfx12, without AMD's aqlprofile.
//!
//! [`Options`] and a [`Gpu`] give a checked [`Plan`]. A [`Trace`] puts that plan into [`Memory`] that the
//! caller supplies, and offers two AQL packets to submit around a dispatch. Afterwards it reads each
//! shader engine's bytes back. [`Markers`] tell the decoder where code objects are loaded.
//!
//! The crate has no global state and submits nothing itself. Its streams are checked against what AMD's
//! library emits; they have not run on a GPU.
//!
//! ```
//! use wavetap_att::{Addresses, Gpu, Options, Plan};
//! use wavetap_core::GpuAddress;
//!
//! let mut options = Options::default();
//! options.engine_mask = 0b11;
//! let plan = Plan::new(&Gpu::usual("gfx942".parse()?)?, &options)?;
//! assert_eq!(plan.slices().iter().filter(|slice| slice.selected).count(), 2);
//!
//! let addresses = Addresses { control: GpuAddress(0x1000), data: GpuAddress(0x20_0000) };
//! let streams = plan.streams(addresses)?;
//! assert!(streams.start.listing().to_string().contains("SQ_THREAD_TRACE_BASE"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod control;
mod counters;
mod error;
mod gpu;
mod layout;
mod marker;
mod memory;
mod options;
mod plan;
mod sequence;
mod trace;
mod transfer;

pub use control::{EngineTrace, Status};
pub use counters::Counter;
pub use error::{Error, InvalidOption};
pub use gpu::Gpu;
pub use layout::Slice;
pub use marker::{Marker, Markers};
pub use memory::{Buffer, Memory, MemoryError, Role};
pub use options::{LegacyMasks, Options};
pub use plan::{Addresses, Plan, Streams};
pub use trace::Trace;
pub use transfer::Transfer;
pub use wavetap_core::Shape;
pub use wavetap_pm4::AqlPacket;
