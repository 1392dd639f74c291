//! Tables, JSON, the HTML viewer and exports.
#![forbid(unsafe_code)]

pub mod crash;
pub mod diff;
pub mod explain;
pub mod export;
pub mod host;
pub mod pm4;
pub mod stats;
pub mod viewer;
