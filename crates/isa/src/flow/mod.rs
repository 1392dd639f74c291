//! What follows from many instructions together: control flow, wait counters and dataflow.
//!
//! All of it works from bytes or, where only disassembly is at hand, from text.
//!
//! ```
//! use std::sync::Arc;
//! use wavetap_core::{Generation, Pc};
//! use wavetap_isa::Class;
//! use wavetap_isa::flow::{Code, Dataflow, Graph, Loosest, Node};
//!
//! let lines = [
//!     "global_load_dword v2, v[0:1], off",
//!     "global_load_dword v3, v[0:1], off offset:256",
//!     "s_waitcnt vmcnt(0)",
//!     "v_mul_f32_e32 v4, v2, v2",
//!     "s_endpgm",
//! ];
//! let pc = |line: u64| Pc::new(1, 8 * line);
//! let text = |pc: Pc| lines.get(pc.address as usize / 8);
//! let node = |pc| Some(Node { size: 8, class: Class::of_mnemonic(text(pc)?), branch_target: None });
//! let graph = Arc::new(Graph::reachable_from(pc(0), node));
//! let dataflow = Dataflow::new(graph, Generation::Gfx9, 64, |pc| Some(Code::Text(text(pc)?.to_string())));
//!
//! assert_eq!(dataflow.first_uses(pc(0)).found[0].pc, pc(3));
//! let loosest = dataflow.wait_needs(pc(2))[0].loosest;
//! assert_eq!(loosest, Loosest::Count { count: 1, request: pc(0), needed_by: pc(3) });
//! ```

mod counters;
mod dataflow;
mod effects;
mod graph;
mod in_flight;
mod links;
mod loops;
mod needs;
mod overwrite;
mod text;

pub use counters::{Request, RequestKind, requests};
pub use dataflow::Dataflow;
pub use effects::Code;
pub use graph::{Block, Graph, Node};
pub use in_flight::InFlight;
pub use links::{Link, Links};
pub use loops::Loop;
pub use needs::{Loosest, WaitNeed};
pub use overwrite::Overwrite;
pub use text::register_use_of_text;
