//! The sink that gathers what the page shows of one shader engine.

use std::collections::BTreeMap;

use wavetap_analyze::explain::{Execution, ExecutionSink, Iteration};
use wavetap_analyze::timeline::{self, UsageRecorder};
use wavetap_analyze::waves::WaveRows;
use wavetap_decode::{Sink, Wave, WaveEnd};

use super::code::Code;
use super::columns::Columns;

pub(super) struct RecordedWave {
    pub columns: Columns,
    pub iterations: Vec<Iteration>,
    /// The latest execution, which in the end is the time after the last instruction if there is any.
    pub last: Option<Execution>,
    /// Whether the allowance ran out before it ended.
    pub is_cut: bool,
}

pub(super) struct Recorder<'a> {
    pub rows: WaveRows,
    /// By their numbers.
    pub waves: BTreeMap<u64, RecordedWave>,
    pub series: timeline::Recorder,
    pub usage: Option<UsageRecorder>,
    /// All that the engine executed, kept or not.
    pub executed: u64,
    code: &'a Code<'a>,
    allowance: u64,
}

impl<'a> Recorder<'a> {
    /// Keeps the first `allowance` instructions that are decoded.
    pub fn new(engine: u32, code: &'a Code<'a>, allowance: u64, usage: Option<UsageRecorder>) -> Self {
        let (waves, series) = Default::default();
        Self { rows: WaveRows::new(engine), waves, series, usage, executed: 0, code, allowance }
    }

    /// Whether the engine's every instruction was kept.
    pub fn is_whole(&self) -> bool {
        self.executed <= self.allowance
    }

    fn recorded(&mut self, wave: &Wave) -> Option<&mut RecordedWave> {
        let new = || RecordedWave {
            columns: Columns::new(wave.begin),
            iterations: Vec::new(),
            last: None,
            is_cut: false,
        };
        if self.executed <= self.allowance && self.allowance > 0 {
            return Some(self.waves.entry(wave.id).or_insert_with(new));
        }
        self.waves.get_mut(&wave.id)
    }
}

impl ExecutionSink for Recorder<'_> {
    fn executions(&mut self, wave: &Wave, executions: &[Execution], end: Option<WaveEnd>) {
        self.series.traced(wave);
        self.rows.executions(wave, executions, end);
        if let Some(usage) = &mut self.usage {
            usage.executions(wave, executions, end);
        }
        let (code, mut room) = (self.code, self.allowance.saturating_sub(self.executed));
        if let Some(recorded) = self.recorded(wave).filter(|recorded| !recorded.is_cut) {
            for execution in executions {
                recorded.is_cut = execution.is_hit && room == 0;
                if recorded.is_cut {
                    break;
                }
                room -= u64::from(execution.is_hit);
                recorded.last = Some(*execution);
                if execution.record.is_some() {
                    recorded.columns.push(execution, execution.pc.and_then(|pc| code.row(pc)));
                }
            }
        }
        self.executed += executions.iter().filter(|execution| execution.is_hit).count() as u64;
    }

    fn iterations(&mut self, wave: &Wave, iterations: &[Iteration]) {
        if let Some(recorded) = self.recorded(wave).filter(|recorded| !recorded.is_cut) {
            recorded.iterations.extend_from_slice(iterations);
        }
    }

    fn records(&mut self) -> Option<&mut dyn Sink> {
        Some(&mut self.series)
    }
}
