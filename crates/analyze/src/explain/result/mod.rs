//! The results of `explain`. They serialise as its JSON.
//!
//! Cycle counts are sums over the traced waves unless their name says otherwise. Shares run from 0 to 1.

mod code;
mod execution;
mod finding;
mod instruction;
mod machine;
mod measures;

use serde::Serialize;
use wavetap_core::{Pc, Target, WavePlace};
use wavetap_store::{Origin, Verdict};

pub use self::code::{
    Barrier, Block, LastArrival, LineCost, LineInfo, Loop, Looser, Phases, Producer, Site, SourceLine, Wait,
};
pub use self::execution::{Execution, ExecutionSink, Iteration, Source};
pub use self::finding::{Confidence, Finding, FindingKind, Note, NoteKind, Remedy};
pub use self::instruction::{AccessCost, FirstPass, HeldBy, InstructionCost};
pub use self::machine::{
    Clock, Counter, Limit, Marker, Matrix, MatrixOpcode, MatrixUse, Occupancy, Resource, Resources, Simd,
    Tail,
};
pub use self::measures::{Bound, Grid, Limiter, Measures, MemoryUse, Pace, Phase, PhaseKind, PortUse, Work};
use super::noise::Grouped;
use super::words::{counted, number, percent};
use super::{Cause, Causes, Distribution};

/// With more of the time unmatched, rates and shares of the code would mislead.
const MOST_UNMATCHED: f64 = 0.25;

/// Why one dispatch took the time that it did.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// One finding for each remedy that applies, the one that is expected to save most first.
    pub findings: Vec<Finding>,
    /// What has no remedy: that a limit is near, or that the evidence decides nothing.
    pub notes: Vec<Note>,
    /// What bounds the kernel, and how it uses memory and LDS.
    pub measures: Measures,
    /// How much the waves did, and how the grid filled the GPU.
    pub work: Work,
    /// Whether only rocprofv3's sums were left. Then nothing is known of single waves, or of what was exposed.
    pub totals_only: bool,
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
    #[serde(skip)]
    pub(crate) traces_whole_units: bool,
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

    /// Whether the trace has all SIMDs of a compute unit, as on gfx9, and not just one.
    pub fn traces_whole_units(&self) -> bool {
        self.traces_whole_units
    }

    /// The innermost loop that repeats and takes at least half of the time, as an index into `loops`.
    pub fn main_loop(&self) -> Option<usize> {
        self.loops.iter().rposition(|found| found.repeats() && self.share(found.phases.inside) >= 0.5)
    }

    /// The measures of the [main loop](Self::main_loop), or else of the kernel.
    pub fn main_measures(&self) -> &Measures {
        self.main_loop().map_or(&self.measures, |index| &self.loops[index].measures)
    }

    /// What bounds the [main loop](Self::main_loop), or else the kernel, in one sentence.
    pub fn headline(&self) -> Option<String> {
        let missed_the_body = self.findings.iter().any(|finding| finding.remedy == Remedy::TraceElsewhere);
        let bound = self.main_measures().bound.filter(|_| !missed_the_body)?;
        let (place, pass) = match self.main_loop() {
            Some(index) => (format!("Loop {}", index + 1), "an iteration"),
            None => ("The kernel".to_owned(), "a wave"),
        };
        let extent = if bound.limit == Limiter::Latency { "of wave time exposed" } else { "of its limit" };
        Some(format!(
            "{place} is bound by {} ({} {extent}): {pass} takes {}, and could take {} at the least.",
            bound.limit,
            percent(bound.share),
            counted(bound.cycles, "cycle"),
            number(bound.least_cycles),
        ))
    }

    /// Whether enough of the time has a PC to conclude from the instructions.
    pub(crate) fn is_mostly_matched(&self) -> bool {
        let placeless = self.unmatched_cycles.saturating_sub(self.causes[Cause::Trap].total);
        self.share(placeless) <= MOST_UNMATCHED
    }

    /// The cost of the instruction at `pc`, if it ran.
    pub fn instruction(&self, pc: Pc) -> Option<&InstructionCost> {
        let index = self.instructions.binary_search_by_key(&pc, |instruction| instruction.site.pc).ok()?;
        self.instructions.get(index)
    }

    /// `cycles` for the average traced wave.
    pub fn per_wave(&self, cycles: u64) -> f64 {
        super::ratio(cycles, self.waves.traced)
    }
}

/// The waves that were traced in detail.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
