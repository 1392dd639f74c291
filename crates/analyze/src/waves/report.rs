//! One wave, looked at closely.

use serde::Serialize;
use wavetap_core::Cycle;
use wavetap_decode::{Wave, WaveEnd};
use wavetap_store::Dispatch;

use super::stretch::IterationFinder;
use super::{Choice, Comparison, Extent, Stretch, WaveProfile, WaveRow, WaveTable};
use crate::explain::{Execution, ExecutionSink, Explanation, Iteration, executions};

/// A wave beside the median.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaveReport {
    /// The wave.
    pub wave: WaveRow,
    /// The wave with the median lifetime.
    pub median: WaveRow,
    /// Where they differ.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// The part of the wave that was asked for.
    pub stretch: Option<Stretch>,
}

/// Why there is no such wave, or no such part of it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WaveError {
    /// No wave was traced in detail.
    #[error("no wave was traced in detail")]
    NoWaves,
    /// The id is too large.
    #[error("there is no wave {id}; the ids run from 0 to {last}")]
    NoSuchWave {
        /// The id.
        id: usize,
        /// The largest that there is.
        last: usize,
    },
    /// The wave ran no loop, or not that one.
    #[error("wave {0} did not run such a loop")]
    NoSuchLoop(usize),
    /// It left the loop earlier.
    #[error("wave {id} has no iteration {iteration} of that loop; they run from 0 to {last}")]
    NoSuchIteration {
        /// The wave.
        id: usize,
        /// The iteration.
        iteration: u64,
        /// The largest that it has.
        last: u64,
    },
    /// The cycles lie outside its life.
    #[error("wave {id} did not run then; it lasted from cycle {begin} to {end} of its engine")]
    OutsideLife {
        /// The wave.
        id: usize,
        /// When it began.
        begin: Cycle,
        /// When it ended.
        end: Cycle,
    },
}

impl WaveReport {
    /// Decodes the dispatch once more, or twice for an `extent`. `explanation` and `table` must be its own.
    pub fn of(
        dispatch: &Dispatch,
        explanation: &Explanation,
        table: &WaveTable,
        choice: Choice,
        extent: Option<Extent>,
    ) -> Result<Self, WaveError> {
        let median = table.pick(Choice::Median).ok_or(WaveError::NoWaves)?;
        let wave = table.pick(choice).ok_or(match choice {
            Choice::Id(id) => WaveError::NoSuchWave { id, last: table.waves.len() - 1 },
            _ => WaveError::NoWaves,
        })?;
        let finder = || extent.and_then(|extent| IterationFinder::new(extent, explanation));
        let new = |engine| Profiles {
            engine,
            rows: [wave, median],
            profiles: Default::default(),
            finder: finder(),
        };
        let mut engines = executions(dispatch, explanation, |engine| new(engine.number));
        let mut take = |side: usize| {
            let engine =
                engines.iter_mut().find(|followed| followed.engine == followed.sink.rows[side].engine)?;
            Some((std::mem::take(&mut engine.sink.profiles[side]), engine.sink.finder.take()))
        };
        let ((profile, finder), (median_profile, _)) =
            (take(0).unwrap_or_default(), take(1).unwrap_or_default());
        let stretch = |extent| {
            let cycles = match extent {
                Extent::Cycles { from, to } => from..to,
                Extent::Iteration { .. } => finder.ok_or(WaveError::NoSuchLoop(wave.id))?.finish(wave)?,
            };
            Stretch::of(dispatch, explanation, table, wave, cycles)
        };
        Ok(Self {
            wave: wave.clone(),
            median: median.clone(),
            comparison: Comparison::of(&profile, &median_profile),
            stretch: extent.map(stretch).transpose()?,
        })
    }
}

/// Follows the wave and the median, if they are on this engine.
struct Profiles<'a> {
    engine: u32,
    rows: [&'a WaveRow; 2],
    profiles: [WaveProfile; 2],
    finder: Option<IterationFinder>,
}

impl ExecutionSink for Profiles<'_> {
    fn executions(&mut self, wave: &Wave, executions: &[Execution], _: Option<WaveEnd>) {
        let is = |row: &WaveRow| (row.engine, row.wave) == (self.engine, wave.id);
        for (_, profile) in self.rows.iter().zip(&mut self.profiles).filter(|(row, _)| is(row)) {
            profile.add(executions);
        }
    }

    fn iterations(&mut self, wave: &Wave, iterations: &[Iteration]) {
        let is_the_wave = (self.rows[0].engine, self.rows[0].wave) == (self.engine, wave.id);
        if let Some(finder) = self.finder.as_mut().filter(|_| is_the_wave) {
            finder.add(iterations);
        }
    }
}
