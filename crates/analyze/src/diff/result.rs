//! The results of `diff`. They serialise as its JSON.

use serde::Serialize;
use wavetap_core::Target;
use wavetap_store::{Origin, Verdict};

use crate::explain::{Cause, Explanation, Finding, LineInfo, Resources, Site, SourceLine};

/// What changed between two captures.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diff {
    /// The dispatches that both have.
    pub dispatches: Vec<DispatchDiff>,
    /// Dispatches of the first capture that have no partner.
    pub only_before: Vec<Side>,
    /// Dispatches of the second capture that have no partner.
    pub only_after: Vec<Side>,
}

impl Diff {
    /// Whether any dispatch [is](DispatchDiff::is_slower_by_more_than).
    pub fn is_slower_by_more_than(&self, share: f64) -> bool {
        self.dispatches.iter().any(|dispatch| dispatch.is_slower_by_more_than(share))
    }
}

/// One of the two dispatches. Of several runs, this is the one with the median time.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Side {
    /// Where it came from.
    #[serde(flatten)]
    pub origin: Origin,
    /// Its kernel.
    pub kernel: Option<String>,
    /// Its GPU.
    pub target: Option<Target>,
    /// How far to trust it, and how many waves were seen.
    pub verdict: Verdict,
    /// What its waves need.
    pub resources: Resources,
    /// Whether any of its instructions was matched to code.
    pub has_code: bool,
    /// How much the line information of its code says.
    pub line_info: LineInfo,
    /// The number of runs that the figures are the mean of.
    pub runs: usize,
}

impl Side {
    pub(super) fn of(explanation: &Explanation, runs: usize) -> Self {
        Self {
            origin: explanation.origin.clone(),
            kernel: explanation.kernel.clone(),
            target: explanation.target,
            verdict: explanation.verdict.clone(),
            resources: explanation.resources.clone(),
            has_code: !explanation.instructions.is_empty(),
            line_info: explanation.line_info,
            runs,
        }
    }
}

/// What changed in one dispatch. The lists hold only what differs, the largest change first.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DispatchDiff {
    /// The dispatch in the first capture.
    pub before: Side,
    /// The dispatch in the second capture.
    pub after: Side,
    /// Cycles from the first wave's start to the last one's end, if both traces have all ends.
    pub duration: Option<Change>,
    /// The cycles of a wave, if both traces have waves in detail.
    pub wave: Option<Change>,
    /// What the noise of the changes is measured by.
    pub scatter: Scatter,
    /// Findings of the first capture whose remedy the second no longer calls for.
    pub findings_gone: Vec<Finding>,
    /// Findings of the second capture whose remedy the first did not call for.
    pub findings_new: Vec<Finding>,
    /// Instructions that ran in both, and were paired.
    pub paired_instructions: usize,
    /// Instructions that ran only before.
    pub removed_instructions: usize,
    /// Instructions that ran only after.
    pub added_instructions: usize,
    /// By cause.
    pub causes: Vec<CauseChange>,
    /// The matrix unit's issue and stall together, as cycles only move between the two.
    pub matrix: Option<Change>,
    /// By loop, inner loops included. The entry with neither loop is the code outside all loops.
    pub loops: Vec<LoopChange>,
    /// By source line. Lines are those of the second capture, unless only the first has any.
    pub lines: Vec<LineChange>,
    /// By instruction.
    pub instructions: Vec<InstructionChange>,
}

impl DispatchDiff {
    /// The best measure of the dispatch's speed: its duration, or else the cycles of a wave.
    pub fn time(&self) -> Option<Change> {
        self.duration.or(self.wave)
    }

    /// Whether [`time`](Self::time) [rose](Change::rose_by_more_than) by more than `share`.
    pub fn is_slower_by_more_than(&self, share: f64) -> bool {
        self.time().is_some_and(|time| time.rose_by_more_than(share))
    }
}

/// The samples whose scatter gives the noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scatter {
    /// The workgroups and engines of one run on each side. They cannot show how runs differ.
    Workgroups,
    /// Several runs, on at least one side.
    Runs,
}

/// A number of cycles, before and after.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Change {
    /// In the first capture.
    pub before: f64,
    /// In the second capture.
    pub after: f64,
    /// `after - before`.
    pub change: f64,
    /// The largest change that the scatter would explain, 19 times in 20. It is 0 if that is unknown.
    pub noise: f64,
    /// Whether the noise is known, and the change is larger.
    pub significant: bool,
    /// Whether there were enough samples to tell the noise.
    pub noise_known: bool,
}

impl Change {
    pub(super) fn new(before: f64, after: f64, noise: Option<f64>) -> Self {
        let change = after - before;
        let significant = noise.is_some_and(|noise| change.abs() > noise);
        Self { before, after, change, noise: noise.unwrap_or(0.0), significant, noise_known: noise.is_some() }
    }

    /// Whether the noise is known, and could explain the change.
    pub fn is_within_noise(&self) -> bool {
        self.noise_known && !self.significant
    }

    /// Whether it rose by more than `share`, and beyond the noise if that is known.
    pub fn rose_by_more_than(&self, share: f64) -> bool {
        !self.is_within_noise() && self.relative() > share
    }

    /// The change as a share of the value before.
    pub fn relative(&self) -> f64 {
        if self.change == 0.0 { 0.0 } else { self.change / self.before }
    }
}

/// The change in one cause.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CauseChange {
    /// The cause.
    pub cause: Cause,
    /// Its cycles per wave.
    pub cycles: Change,
}

/// The change in one loop.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LoopChange {
    /// The loop in the first capture.
    pub before: Option<LoopFigures>,
    /// The loop in the second capture.
    pub after: Option<LoopFigures>,
    /// Its cycles per wave.
    pub cycles: Change,
}

/// One loop in one capture.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LoopFigures {
    /// Its index among the loops that `explain` gives.
    pub index: usize,
    /// Its source line.
    pub source: Option<SourceLine>,
    /// The iterations of the average wave.
    pub iterations_per_wave: f64,
    /// The mean cycles of an iteration.
    pub cycles_per_iteration: f64,
    /// The mean instructions of an iteration.
    pub instructions_per_iteration: f64,
    /// Its matrix efficiency per SIMD.
    pub matrix_efficiency: Option<f64>,
}

/// The change in one source line.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LineChange {
    /// The line, or none for the instructions that have no line and no partner with one.
    pub source: Option<SourceLine>,
    /// Its own cycles per wave.
    pub cycles: Change,
}

/// The change in one instruction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InstructionChange {
    /// The instruction in the first capture, unless it is new.
    pub before: Option<Site>,
    /// The instruction in the second capture, unless it is gone.
    pub after: Option<Site>,
    /// Its cycles per wave.
    pub cycles: Change,
}
