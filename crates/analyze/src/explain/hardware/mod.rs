//! Facts about the GPUs that a trace does not carry.

pub mod limits;
pub mod matrix;
pub mod requests;
