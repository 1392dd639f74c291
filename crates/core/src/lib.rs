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

/// Gives a type with a `Serialize` of its own the JSON Schema of another.
#[cfg(feature = "schema")]
#[doc(hidden)]
#[macro_export]
macro_rules! schema_like {
    ($type:ty, $like:ty) => {
        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                generator.subschema_for::<$like>()
            }
        }
    };
}
