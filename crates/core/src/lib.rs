//! The vocabulary that every wavetap layer shares: the table of chips, addresses, cycles, hardware places,
//! bit ranges and numbers.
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
mod bits;
mod chips;
mod cycle;
mod gfx9_header;
pub mod number;
mod place;
mod target;
mod text;

pub use address::{GpuAddress, Pc};
pub use bits::Bits;
pub use chips::{Capacity, Shape};
pub use cycle::Cycle;
pub use gfx9_header::Gfx9Header;
pub use place::WavePlace;
pub use target::{Generation, Target, UnknownTarget};
pub use text::printable;
