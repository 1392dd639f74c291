//! The results of `explain`. They serialise as its JSON.
//!
//! Cycle counts are sums over the traced waves unless their name says otherwise. Shares run from 0 to 1.

mod code;
mod finding;
mod machine;

use serde::Serialize;
use wavetap_core::{Target, WavePlace};
use wavetap_store::{Origin, Verdict};

pub use self::code::{
    Barrier, Block, InstructionCost, LastArrival, LineCost, LineInfo, Loop, Phases, Producer, Site,
    SourceLine, Wait,
};
pub use self::finding::{Finding, FindingKind};
pub use self::machine::{
    Clock, Counter, Limit, Marker, Matrix, MatrixOpcode, MatrixUse, Occupancy, Resource, Resources, Simd,
    Tail,
};
use super::noise::Grouped;
use super::{Cause, Causes, Distribution};

/// Why one dispatch took the time that it did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Where the dispatch came from.
    #[serde(flatten)]
    pub origin: Origin,
    /// How far to trust what follows.
    pub verdict: Verdict,
    /// The kernel with the most traced waves, demangled.
    pub kernel: Option<String>,
    /// Other kernels whose traced waves are counted too.
    pub other_kernels: Vec<String>,
    /// The GPU, if the code or the user names it.
    pub target: Option<Target>,
    /// Up to five findings, the one that could save most first.
    pub findings: Vec<Finding>,
    /// The sum of end minus begin over the traced waves.
    pub wave_cycles: u64,
    /// Where they went. The causes add up to `wave_cycles` exactly.
    pub causes: Causes,
    /// The traced cycles that belong to no known instruction.
    pub unmatched_cycles: u64,
    /// The traced waves.
    pub waves: Waves,
    /// The SIMDs that they ran on.
    pub simds: Vec<Simd>,
    /// The shader clock, if the trace has realtime samples.
    pub clock: Option<Clock>,
    /// Wait instructions and what they waited for, most exposed first.
    pub waits: Vec<Wait>,
    /// The loops that ran, each before the loops inside it, and otherwise by address.
    pub loops: Vec<Loop>,
    /// The use of the matrix unit, if any matrix instruction ran.
    pub matrix: Option<Matrix>,
    /// Barriers, dearest first.
    pub barriers: Vec<Barrier>,
    /// Resident waves over time on the whole shader engines, if any wave was seen to start.
    pub occupancy: Option<Occupancy>,
    /// What a wave needs, and how many waves that allows.
    pub resources: Resources,
    /// Streamed performance counters.
    pub counters: Vec<Counter>,
    /// Values that the kernel wrote into the trace, commonest first.
    pub markers: Vec<Marker>,
    /// Whether `lines` is worth reading.
    pub line_info: LineInfo,
    /// Source lines, by self cycles.
    pub lines: Vec<LineCost>,
    /// Basic blocks, dearest first.
    pub blocks: Vec<Block>,
    /// Every instruction that ran, by address.
    pub instructions: Vec<InstructionCost>,
}

impl Explanation {
    /// The wave cycles without those of [`Cause::Untraced`].
    pub fn traced_cycles(&self) -> u64 {
        self.wave_cycles.saturating_sub(self.causes[Cause::Untraced].total)
    }

    /// `cycles` as a share of the [traced cycles](Self::traced_cycles).
    pub fn share(&self, cycles: u64) -> f64 {
        super::ratio(cycles, self.traced_cycles())
    }

    /// The cycles of all traced SIMDs together, with the place of none.
    pub fn all_simds(&self) -> Simd {
        let sum = |field: fn(&Simd) -> u64| self.simds.iter().map(field).fold(0, u64::saturating_add);
        Simd {
            waves: sum(|simd| simd.waves),
            resident_cycles: sum(|simd| simd.resident_cycles),
            busy_cycles: sum(|simd| simd.busy_cycles),
            matrix_cycles: sum(|simd| simd.matrix_cycles),
            ..Simd::default()
        }
    }

    /// The indices of the loops around an instruction, from the innermost outwards.
    pub fn loops_around(&self, instruction: &InstructionCost) -> impl Iterator<Item = usize> + use<'_> {
        std::iter::successors(instruction.in_loop, |&inner| self.loops.get(inner)?.parent)
    }

    /// `cycles` for the average traced wave.
    pub fn per_wave(&self, cycles: u64) -> f64 {
        super::ratio(cycles, self.waves.traced)
    }
}

/// The waves that were traced in detail.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Waves {
    /// How many there are.
    pub traced: u64,
    /// The instructions that they executed.
    pub instructions: u64,
    /// The lifetimes of those that were seen to end.
    pub cycles: Distribution,
    /// The shortest of those.
    pub fastest: Option<WaveCost>,
    /// The longest of those.
    pub slowest: Option<WaveCost>,
    /// The number of waves in each noise group.
    #[serde(skip)]
    pub(crate) group_sizes: Grouped,
    /// Indexed by `cause as usize`.
    #[serde(skip)]
    pub(crate) grouped_causes: [Grouped; Cause::ALL.len()],
}

/// One wave.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WaveCost {
    /// The shader engine that it ran on.
    pub engine: u32,
    /// Where in that engine.
    #[serde(flatten)]
    pub place: WavePlace,
    /// Its end minus its begin.
    pub cycles: u64,
    /// The instructions that it executed.
    pub instructions: u64,
}
