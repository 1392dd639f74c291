//! The vocabulary that every wavetap layer shares: GPU targets, addresses, cycles and hardware places.
//!
//! ```
//! use wavetap_core::{Generation, Target};
//!
//! let target: Target = "gfx942:xnack-".parse()?;
//! assert_eq!(target.generation(), Generation::Gfx9);
//! # Ok::<(), wavetap_core::UnknownTarget>(())
//! ```
#![forbid(unsafe_code)]

mod address;
mod cycle;
mod place;
mod target;
mod text;

pub use address::{GpuAddress, Pc};
pub use cycle::Cycle;
pub use place::WavePlace;
pub use target::{Generation, Target, UnknownTarget};
pub use text::printable;
