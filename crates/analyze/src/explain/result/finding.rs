//! The conclusions at the top of the report.

use serde::Serialize;

use super::Site;
use crate::explain::Cause;

/// One reason why the kernel is slow.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of problem it is.
    pub kind: FindingKind,
    /// The cause that it is about, if it is about one.
    pub cause: Option<Cause>,
    /// The problem, in one sentence.
    pub title: String,
    /// The measurements behind it.
    pub evidence: String,
    /// The instructions that the evidence names, the dearest first.
    pub sites: Vec<Site>,
    /// The loop that it is in, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: Option<usize>,
    /// The most that a fix could save, as a share of the time. Findings overlap, so savings do not add up.
    pub max_saving: f64,
    /// That share of the dispatch's wave cycles.
    pub max_saving_cycles: u64,
    /// What to try.
    pub advice: String,
}

/// The sorts of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    /// Waves wait for memory.
    Wait,
    /// Waves wait for scratch memory.
    Scratch,
    /// A unit does not accept instructions.
    Stall,
    /// Waves wait for each other.
    Barrier,
    /// `s_nop` padding.
    Nop,
    /// No instruction is ready.
    Idle,
    /// Traps and context switches.
    Trap,
    /// Issuing the instructions is itself the cost.
    Issue,
    /// Too few waves share a SIMD.
    Occupancy,
    /// The GPU runs partly empty at the end of the grid.
    Tail,
}
