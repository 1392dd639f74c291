//! A part of one wave, instruction by instruction, beside the other waves of its SIMD.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use wavetap_core::Cycle;
use wavetap_decode::{Wave, WaveEnd};
use wavetap_store::Dispatch;

use super::{WaveError, WaveRow, WaveTable};
use crate::explain::{Cause, Causes, Cycles, Execution, ExecutionSink, Explanation, Iteration, executions};

/// Of each wave. It bounds the memory, and is far more than anyone reads.
const MOST_EXECUTIONS: usize = 1 << 16;

/// Which part of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The first iteration that has this number, counted from 0.
    Iteration {
        /// The loop's index. Without one it is the main loop, or else the one that takes longest.
        of_loop: Option<usize>,
        /// The iteration.
        number: u64,
    },
    /// Cycles on the clock of the wave's engine.
    Cycles {
        /// The first.
        from: Cycle,
        /// The one behind the last.
        to: Cycle,
    },
}

/// What a wave and its neighbours did in some cycles.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stretch {
    /// Its first cycle.
    pub from: Cycle,
    /// The cycle behind its last.
    pub to: Cycle,
    /// Whether it was cut short, at 65,536 instructions of a wave.
    pub is_cut: bool,
    /// The ids of the other waves that were on the SIMD then.
    pub neighbours: Vec<usize>,
    /// The wave's instructions.
    pub executions: Vec<Moment>,
}

/// One instruction of a [`Stretch`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Moment {
    /// The instruction's cycles.
    #[serde(flatten)]
    pub execution: Execution,
    /// Its disassembly.
    pub text: Option<String>,
    /// What each neighbour that was there did meanwhile.
    pub meanwhile: Vec<Activity>,
}

/// What a wave spent most of some cycles on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Activity {
    /// The wave's id.
    pub id: usize,
    /// The cause.
    pub cause: Cause,
}

impl Stretch {
    pub(super) fn of(
        dispatch: &Dispatch,
        explanation: &Explanation,
        table: &WaveTable,
        wave: &WaveRow,
        cycles: Range<Cycle>,
    ) -> Result<Self, WaveError> {
        let end = wave.begin + wave.cycles as i64;
        let cycles = cycles.start.max(wave.begin)..cycles.end.min(end);
        if cycles.is_empty() {
            return Err(WaveError::OutsideLife { id: wave.id, begin: wave.begin, end });
        }
        let new = |engine| Gatherer {
            wave: Some(wave).filter(|wave| wave.engine == engine),
            cycles: cycles.clone(),
            found: BTreeMap::new(),
        };
        let engines = executions(dispatch, explanation, |engine| new(engine.number));
        let gathered = engines.into_iter().map(|followed| followed.sink).find(|sink| sink.wave.is_some());
        let (to, mut found) =
            gathered.map_or((cycles.end, BTreeMap::new()), |sink| (sink.cycles.end, sink.found));

        let mut own = found.remove(&wave.wave).unwrap_or_default();
        own.dedup_by(join_halves);
        let id_of = |number| {
            table.waves.binary_search_by_key(&(wave.engine, number), |row| (row.engine, row.wave)).ok()
        };
        let others: Vec<_> =
            found.iter().filter_map(|(&number, theirs)| Some((id_of(number)?, theirs))).collect();
        let moment = |execution: Execution| Moment {
            execution,
            text: execution.pc.and_then(|pc| Some(explanation.instruction(pc)?.site.text.clone())),
            meanwhile: (others.iter())
                .filter_map(|&(id, theirs)| {
                    Some(Activity { id, cause: main_cause(theirs, execution.start..execution.end())? })
                })
                .collect(),
        };
        Ok(Self {
            from: cycles.start,
            to,
            is_cut: to < cycles.end,
            neighbours: others.iter().map(|&(id, _)| id).collect(),
            executions: own.into_iter().filter(|execution| execution.start < to).map(moment).collect(),
        })
    }
}

/// Adds the second half of a gfx9 barrier to the first, and says whether it was one.
fn join_halves(second: &mut Execution, first: &mut Execution) -> bool {
    let is_half = !second.is_hit && second.stall_cause == Cause::Barrier && first.issue == 0;
    if is_half {
        first.stall += second.cycles();
        first.exposed_stall += second.exposed();
    }
    is_half
}

/// What a wave's executions spent most of `cycles` on. An empty range stands for its first cycle.
fn main_cause(executions: &[Execution], cycles: Range<Cycle>) -> Option<Cause> {
    let (from, to) = (cycles.start, cycles.end.max(cycles.start + 1));
    let first = executions.partition_point(|execution| execution.end() <= from);
    let mut causes = Causes::default();
    for execution in executions[first..].iter().take_while(|execution| execution.start < to) {
        let mut start = execution.start;
        for (cause, part) in execution.parts() {
            let end = start + part.total as i64;
            if let overlap @ 1.. = end.min(to) - start.max(from) {
                causes[cause] += Cycles { total: overlap as u64, exposed: 0 };
            }
            start = end;
        }
    }
    causes.main()
}

struct Gatherer<'a> {
    /// Set on the wave's engine.
    wave: Option<&'a WaveRow>,
    cycles: Range<Cycle>,
    found: BTreeMap<u64, Vec<Execution>>,
}

impl ExecutionSink for Gatherer<'_> {
    fn executions(&mut self, wave: &Wave, executions: &[Execution], _: Option<WaveEnd>) {
        if self.wave.is_none_or(|row| (row.place.cu, row.place.simd) != (wave.place.cu, wave.place.simd)) {
            return;
        }
        for &execution in executions {
            if execution.start < self.cycles.end
                && execution.end().max(execution.start + 1) > self.cycles.start
            {
                let found = self.found.entry(wave.id).or_default();
                match found.len() {
                    MOST_EXECUTIONS => self.cycles.end = execution.start,
                    _ => found.push(execution),
                }
            }
        }
    }
}

/// Finds when an iteration began and ended, among those of one wave.
pub(super) struct IterationFinder {
    of_loop: usize,
    number: u64,
    largest: Option<u64>,
    found: Option<Range<Cycle>>,
}

impl IterationFinder {
    pub fn new(extent: Extent, explanation: &Explanation) -> Option<Self> {
        let Extent::Iteration { of_loop, number } = extent else { return None };
        let longest =
            || (0..explanation.loops.len()).max_by_key(|&index| explanation.loops[index].phases.inside);
        let of_loop = of_loop.or(explanation.main_loop()).or_else(longest)?;
        Some(Self { of_loop, number, largest: None, found: None })
    }

    pub fn add(&mut self, iterations: &[Iteration]) {
        for iteration in iterations.iter().filter(|iteration| iteration.in_loop == self.of_loop) {
            self.largest = self.largest.max(Some(iteration.number));
            if iteration.number == self.number {
                self.found.get_or_insert(iteration.begin..iteration.end);
            }
        }
    }

    pub fn finish(self, wave: &WaveRow) -> Result<Range<Cycle>, WaveError> {
        let last = self.largest.ok_or(WaveError::NoSuchLoop(wave.id))?;
        self.found.ok_or(WaveError::NoSuchIteration { id: wave.id, iteration: self.number, last })
    }
}
