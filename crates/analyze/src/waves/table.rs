//! A row for each traced wave.

use std::collections::HashMap;

use serde::Serialize;
use wavetap_core::{Cycle, WavePlace};
use wavetap_decode::{Wave, WaveEnd};
use wavetap_store::Dispatch;

use crate::explain::{Causes, Execution, ExecutionSink, Explanation, executions};

/// One traced wave.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaveRow {
    /// Its place in the [`WaveTable`].
    pub id: usize,
    /// The shader engine that it ran on.
    pub engine: u32,
    /// Its number within that engine's trace, as in the exported tables.
    pub wave: u64,
    /// Where in the engine.
    #[serde(flatten)]
    pub place: WavePlace,
    /// The hardware's slot for its workgroup, where the trace has one.
    pub workgroup: Option<u8>,
    /// When it began, on its engine's clock.
    pub begin: Cycle,
    /// Its lifetime.
    pub cycles: u64,
    /// The instructions that it executed.
    pub instructions: u64,
    /// Whether the trace holds its end.
    pub complete: bool,
    /// Where its cycles went.
    pub causes: Causes,
}

/// The traced waves of a dispatch, by engine and then by their start.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaveTable {
    /// Each at the index of its id.
    pub waves: Vec<WaveRow>,
}

/// Names a wave. The first three go by lifetime, among the waves that were seen to end if any was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// The longest.
    Slowest,
    /// The shortest.
    Fastest,
    /// The one in the middle, or the shorter of two.
    Median,
    /// By [`WaveRow::id`].
    Id(usize),
}

impl WaveTable {
    /// Decodes the dispatch, whose explanation is given.
    pub fn of(dispatch: &Dispatch, explanation: &Explanation) -> Self {
        let engines = executions(dispatch, explanation, |engine| WaveRows::new(engine.number));
        Self::from_engines(engines.into_iter().map(|engine| engine.sink))
    }

    /// From the sinks of a pass of your own.
    pub fn from_engines(engines: impl IntoIterator<Item = WaveRows>) -> Self {
        let mut waves: Vec<WaveRow> =
            engines.into_iter().flat_map(|engine| engine.rows.into_values()).collect();
        waves.sort_by_key(|row| (row.engine, row.wave));
        waves.iter_mut().enumerate().for_each(|(id, row)| row.id = id);
        Self { waves }
    }

    /// The chosen wave, if there is one.
    pub fn pick(&self, choice: Choice) -> Option<&WaveRow> {
        let any_is_complete = self.waves.iter().any(|row| row.complete);
        let mut ranked: Vec<_> = self.waves.iter().filter(|row| row.complete == any_is_complete).collect();
        ranked.sort_by_key(|row| row.cycles);
        let rank = match choice {
            Choice::Id(id) => return self.waves.get(id),
            Choice::Fastest => 0,
            Choice::Median => ranked.len().saturating_sub(1) / 2,
            Choice::Slowest => ranked.len().saturating_sub(1),
        };
        ranked.get(rank).copied()
    }
}

/// Gathers the rows of one shader engine.
#[derive(Debug)]
pub struct WaveRows {
    engine: u32,
    rows: HashMap<u64, WaveRow>,
}

impl WaveRows {
    /// For the engine of this number.
    pub fn new(engine: u32) -> Self {
        Self { engine, rows: HashMap::new() }
    }
}

impl ExecutionSink for WaveRows {
    fn executions(&mut self, wave: &Wave, executions: &[Execution], end: Option<WaveEnd>) {
        if executions.is_empty() && !self.rows.contains_key(&wave.id) {
            return;
        }
        let Wave { id, place, workgroup, begin, .. } = *wave;
        let new = || WaveRow { engine: self.engine, wave: id, place, workgroup, begin, ..WaveRow::default() };
        let row = self.rows.entry(id).or_insert_with(new);
        for execution in executions {
            row.cycles += execution.cycles();
            row.instructions += u64::from(execution.is_hit);
            execution.add_to(&mut row.causes);
        }
        row.complete = end.is_some_and(|end| end.complete);
    }
}
