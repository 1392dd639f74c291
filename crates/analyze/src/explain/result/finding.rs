//! The conclusions at the top of the report.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Site;
use crate::explain::Cause;

/// One reason why the kernel is slow.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// What to do about it. No two findings of a dispatch have the same.
    pub remedy: Remedy,
    /// Whether the trace shows the trouble, or only points to it.
    pub confidence: Confidence,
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
    /// The share that the fix is expected to save, which is at most `max_saving`. Findings are ranked by it.
    pub expected_saving: f64,
    /// What to try.
    pub advice: String,
}

/// The sorts of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

/// What a [`Finding`] advises. It prints and serialises as its [`id`](Self::id).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Memory idles while a wave does other things, and then the wave waits for it.
    IssueLoadsEarlier,
    /// Loads go out at once, but too few bytes are in flight to cover the latency.
    DeepenPipeline,
    /// A wait is stricter than its users need.
    LoosenWait,
    /// Memory or the address path is saturated.
    MoveFewerBytes,
    /// Accesses are narrow.
    WidenAccesses,
    /// A wave's lanes touch scattered addresses.
    CoalesceAccesses,
    /// LDS reads are waited for at once.
    PrefetchLds,
    /// LDS accesses take longer than their width needs.
    FixLdsConflicts,
    /// The waves of a SIMD run in lockstep, so memory and matrix phases do not overlap.
    StaggerWaves,
    /// The barriers themselves cost, and not a delay that they pass on.
    FewerBarriers,
    /// Registers go to scratch memory and back.
    CutSpills,
    /// Other instructions crowd out the useful ones.
    CutOverhead,
    /// Results are needed at once.
    BreakDependencies,
    /// A loop's own counting and branching cost.
    Unroll,
    /// More waves would hide latency, and a resource keeps them out.
    RaiseOccupancy,
    /// There are too few workgroups, or the last round is partly empty.
    FillGrid,
    /// Some waves have far more to do than others.
    BalanceWork,
    /// Waves are partly empty.
    FillLanes,
    /// First misses of code, arguments or data dominate.
    ColdStart,
    /// The traced waves did not run the kernel's body.
    TraceElsewhere,
}

impl Remedy {
    /// Such as `cut_spills`.
    pub fn id(self) -> &'static str {
        match self {
            Self::IssueLoadsEarlier => "issue_loads_earlier",
            Self::DeepenPipeline => "deepen_pipeline",
            Self::LoosenWait => "loosen_wait",
            Self::MoveFewerBytes => "move_fewer_bytes",
            Self::WidenAccesses => "widen_accesses",
            Self::CoalesceAccesses => "coalesce_accesses",
            Self::PrefetchLds => "prefetch_lds",
            Self::FixLdsConflicts => "fix_lds_conflicts",
            Self::StaggerWaves => "stagger_waves",
            Self::FewerBarriers => "fewer_barriers",
            Self::CutSpills => "cut_spills",
            Self::CutOverhead => "cut_overhead",
            Self::BreakDependencies => "break_dependencies",
            Self::Unroll => "unroll",
            Self::RaiseOccupancy => "raise_occupancy",
            Self::FillGrid => "fill_grid",
            Self::BalanceWork => "balance_work",
            Self::FillLanes => "fill_lanes",
            Self::ColdStart => "cold_start",
            Self::TraceElsewhere => "trace_elsewhere",
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.id())
    }
}

#[cfg(feature = "schema")]
wavetap_core::schema_like!(Remedy, String);

impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

/// How directly the trace supports a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Confidence {
    /// The trace shows the trouble itself.
    Measured,
    /// It shows a cost of which this is the usual cause.
    Likely,
}

impl fmt::Display for Confidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Measured => "measured",
            Self::Likely => "likely",
        })
    }
}

/// A remark beside the bound, which has no remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Note {
    /// What sort it is.
    pub kind: NoteKind,
    /// One or two sentences.
    pub text: String,
}

/// The sorts of [`Note`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoteKind {
    /// A unit is so busy that little is left to win.
    NearLimit,
    /// There is a cost, but nothing says what would help. The text says what to capture next.
    Undecided,
}
