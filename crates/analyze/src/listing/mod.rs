//! The code in program order, with what each instruction cost.
//!
//! ```no_run
//! use wavetap_analyze::explain::explain;
//! use wavetap_analyze::listing::{AnnotatedListing, Scope};
//!
//! let dispatch = wavetap_store::open("run")?.dispatches.remove(0);
//! let first_loop = AnnotatedListing::of(&dispatch, &explain(&dispatch), &Scope::Loop(0), true)?;
//! println!("{} rows", first_loop.rows.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod folding;
mod scope;

use std::collections::HashMap;

use serde::Serialize;
use wavetap_core::Pc;
use wavetap_decode::{Wave, WaveEnd};
use wavetap_store::{Dispatch, Origin, Verdict};

pub use self::scope::{Scope, ScopeError};
use crate::explain::{
    Cause, Cycles, Execution, ExecutionSink, Explanation, HeldBy, InstructionCost, Site, executions, ratio,
};

/// Some of a dispatch's code.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AnnotatedListing {
    /// Where the dispatch came from.
    #[serde(flatten)]
    pub origin: Origin,
    /// How far to trust what follows.
    pub verdict: Verdict,
    /// The kernel with the most traced waves.
    pub kernel: Option<String>,
    /// The cycles of all the rows.
    #[serde(flatten)]
    pub cycles: Cycles,
    /// Those as a share of the wave time.
    pub share: f64,
    /// In the order of their addresses.
    pub rows: Vec<Row>,
}

/// One instruction, or a run of cheap ones.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row {
    /// The instruction, or the first of a run with the run's commonest source line.
    #[serde(flatten)]
    pub site: Site,
    /// How many instructions it stands for.
    pub instructions: usize,
    /// Of a run: how often each mnemonic occurs, the commonest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folded: Vec<MnemonicCount>,
    /// The innermost loop around it, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: Option<usize>,
    /// How often it ran. It is 0 for code that no traced wave ran, and for hints that leave no token.
    pub hits: u64,
    /// Those of the hits that left no token, and were inferred from the code.
    pub inferred_hits: u64,
    /// The cycles of all hits.
    #[serde(flatten)]
    pub cycles: Cycles,
    /// Those as a share of the wave time.
    pub share: f64,
    /// The mean cycles of a wave's first execution.
    pub first_pass_cycles: Option<f64>,
    /// The mean cycles of its later ones.
    pub cycles_per_hit: Option<f64>,
    /// What most of the cycles went to.
    pub cause: Option<Cause>,
    /// The memory operation that held a wait up longest, or the producer of an operand that was not ready.
    pub waited_for: Option<Site>,
    /// The mean number of a wave's memory operations that no wait has retired, behind the row.
    pub in_flight: Option<f64>,
}

/// A mnemonic of a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MnemonicCount {
    /// Such as `v_add_f32`.
    pub mnemonic: String,
    /// Its instructions in the run.
    pub count: usize,
}

impl AnnotatedListing {
    /// Decodes the dispatch once more. `explanation` must be its own. If `folded`, cheap instructions share rows.
    pub fn of(
        dispatch: &Dispatch,
        explanation: &Explanation,
        scope: &Scope,
        folded: bool,
    ) -> Result<Self, ScopeError> {
        let sites = scope.sites(dispatch.program(), explanation)?;
        let mut in_flight = InFlight::default();
        for followed in executions(dispatch, explanation, |_| InFlight::default()) {
            followed.sink.0.into_iter().for_each(|(pc, sum)| *in_flight.0.entry(pc).or_default() += sum);
        }
        let awaited: HashMap<Pc, &Site> = (explanation.waits.iter())
            .filter_map(|wait| Some((wait.site.pc, &wait.producers.first()?.site)))
            .collect();
        let row = |site: Site| {
            let (pc, cost) = (site.pc, explanation.instruction(site.pc));
            let operand = match cost.and_then(|cost| cost.held_by) {
                Some(HeldBy::Producer(producer)) => explanation.instruction(producer).map(|cost| &cost.site),
                _ => None,
            };
            Row {
                waited_for: awaited.get(&pc).copied().or(operand).cloned(),
                in_flight: in_flight.0.get(&pc).zip(cost).map(|(&sum, cost)| ratio(sum, cost.hits)),
                ..Row::of(site, cost, explanation)
            }
        };
        let rows: Vec<Row> = sites.into_iter().map(row).collect();
        let cycles: Cycles = rows.iter().map(|row| row.cycles).sum();
        Ok(Self {
            origin: explanation.origin.clone(),
            verdict: explanation.verdict.clone(),
            kernel: explanation.kernel.clone(),
            cycles,
            share: explanation.share(cycles.total),
            rows: if folded { folding::fold(rows, explanation) } else { rows },
        })
    }
}

impl Row {
    fn of(site: Site, cost: Option<&InstructionCost>, explanation: &Explanation) -> Self {
        let cycles = cost.map(|cost| cost.cycles).unwrap_or_default();
        let first_pass = cost.map(|cost| cost.first_pass).filter(|first| first.hits > 0);
        // Totals alone cannot tell the passes apart.
        let later = |cost: &InstructionCost| match first_pass {
            Some(_) => cost.steady_cycles_per_hit(),
            None => Some(ratio(cycles.total, cost.hits)),
        };
        Self {
            site,
            instructions: 1,
            folded: Vec::new(),
            in_loop: cost.and_then(|cost| cost.in_loop),
            hits: cost.map_or(0, |cost| cost.hits),
            inferred_hits: cost.map_or(0, |cost| cost.inferred_hits),
            cycles,
            share: explanation.share(cycles.total),
            first_pass_cycles: first_pass.map(|first| ratio(first.cycles, first.hits)),
            cycles_per_hit: cost.and_then(later),
            cause: cost.and_then(|cost| cost.causes.main()),
            waited_for: None,
            in_flight: None,
        }
    }
}

/// For each instruction, the operations in flight behind each of its hits, summed.
#[derive(Default)]
struct InFlight(HashMap<Pc, u64>);

impl ExecutionSink for InFlight {
    fn executions(&mut self, _: &Wave, executions: &[Execution], _: Option<WaveEnd>) {
        for execution in executions.iter().filter(|execution| execution.is_hit) {
            if let Some(pc) = execution.pc {
                *self.0.entry(pc).or_default() += u64::from(execution.in_flight);
            }
        }
    }
}
