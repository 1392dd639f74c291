//! What follows from many instructions together: control flow and wait counters.

mod counters;
mod graph;
mod loops;

pub use counters::{Request, RequestKind, requests};
pub use graph::{Block, Graph, Node};
pub use loops::Loop;
