//! What each instruction cost, summed over the traced waves of a dispatch as rocprofv3 sums it.

mod account;
mod cost;
mod rows;
mod tally;

use std::collections::BTreeMap;

use serde::Serialize;
use wavetap_core::{Generation, Pc, Target};
use wavetap_decode::Category;
use wavetap_store::{Dispatch, KernelRun, Origin, Program, RecordedTotals, Verdict};

pub use self::account::WaveAccount;
pub use self::cost::{Cost, InstructionCost};
pub use self::rows::{Grouping, Row, Subject, category_name, source_of};
use self::tally::Tally;
pub use self::tally::{Lifetimes, Occupancy};

/// The totals of one dispatch.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stats {
    /// Where it came from.
    pub origin: Origin,
    /// The family of its GPU.
    pub generation: Generation,
    /// Its GPU, if known.
    pub target: Option<Target>,
    /// How far to trust the rest.
    pub verdict: Verdict,
    /// The kernels that ran, the one with the most waves first.
    pub kernels: Vec<KernelCost>,
    /// How long the traced waves lived.
    pub waves: Lifetimes,
    /// How full each shader engine was that ran a wave.
    pub occupancy: Vec<Occupancy>,
    /// The sum of `instructions` and `unmatched`.
    pub total: Cost,
    /// Each instruction that was executed.
    #[serde(skip)]
    pub instructions: BTreeMap<Pc, InstructionCost>,
    /// Executions that have no PC, by what the trace says they were.
    #[serde(skip)]
    pub unmatched: BTreeMap<Category, Cost>,
}

/// A kernel, with all that its traced waves executed, in whichever function.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct KernelCost {
    /// The kernel.
    #[serde(flatten)]
    pub kernel: KernelRun,
    /// Its cost.
    #[serde(flatten)]
    pub cost: Cost,
}

impl Stats {
    /// Decodes the dispatch and sums it up.
    pub fn of(dispatch: &Dispatch) -> Self {
        let decoded = dispatch.decode(|_| Tally::default());
        let mut stats = Self {
            origin: dispatch.origin().clone(),
            generation: dispatch.generation(),
            target: dispatch.target(),
            verdict: decoded.verdict,
            kernels: decoded
                .kernels
                .into_iter()
                .map(|kernel| KernelCost { kernel, cost: Cost::default() })
                .collect(),
            waves: Lifetimes::default(),
            occupancy: Vec::new(),
            total: Cost::default(),
            instructions: BTreeMap::new(),
            unmatched: BTreeMap::new(),
        };
        for engine in &decoded.engines {
            engine.sink.add_to(&mut stats, engine.number, &engine.listing);
        }
        if let Some(totals) = dispatch.recorded_totals() {
            stats.take_recorded(totals, dispatch.program());
        }
        let matched = stats.instructions.values().map(|instruction| instruction.cost);
        stats.total = matched.chain(stats.unmatched.values().copied()).sum();
        stats
    }

    /// rocprofv3's sums cover the waves whose files are gone, too.
    fn take_recorded(&mut self, totals: &[RecordedTotals], program: &Program) {
        self.instructions.clear();
        self.unmatched.clear();
        self.kernels.iter_mut().for_each(|kernel| kernel.cost = Cost::default());
        let mut hits_before = 0_u64;
        for &RecordedTotals { pc, hits, latency, stall, idle, .. } in totals.iter().filter(|row| row.hits > 0)
        {
            let is_barrier =
                program.instruction(pc).is_some_and(|operation| operation.mnemonic == "s_barrier");
            let repeats = if is_barrier && hits == hits_before.saturating_mul(2) { hits_before } else { 0 };
            let cost = Cost { hits: hits - repeats, latency, stall, idle };
            self.instructions.insert(pc, InstructionCost { cost, repeats });
            hits_before = cost.hits;

            let function = program.function(pc);
            let holds = |kernel: &KernelCost| {
                function
                    .as_ref()
                    .zip(kernel.kernel.entry)
                    .is_some_and(|(function, entry)| function.contains(entry))
            };
            let index = self.kernels.iter().position(holds).unwrap_or(0);
            self.kernels.get_mut(index).into_iter().for_each(|kernel| kernel.cost += cost);
        }
    }
}
