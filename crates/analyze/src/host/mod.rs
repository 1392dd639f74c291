//! The host side of a profile: who made which queue and buffer, and launched what, from which line.
//!
//! Both [`Summary`] and [`Timeline`] look for `wavetap record`'s event logs under the paths that they are
//! given. Neither fails: what cannot be read is named in their warnings, and other captures give nothing.

mod activity;
mod log;
mod summary;
mod timeline;

pub use activity::{Activity, Extent};
pub use summary::{Group, Summary};
pub use timeline::{Process, Timeline};
