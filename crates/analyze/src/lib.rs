//! Statistics, causes, loops, findings and diffs of AMD GPU kernels.
#![forbid(unsafe_code)]

pub mod catch;
pub mod crash;
pub mod diff;
pub mod explain;
pub mod host;
pub mod stats;
