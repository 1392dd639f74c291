//! The bytes in flight and the use of the units over time, on the traced SIMDs of one shader engine.

use std::collections::HashMap;

use wavetap_decode::{Wave, WaveEnd};
use wavetap_store::Dispatch;

use super::Steps;
use crate::explain::{Cause, Execution, ExecutionSink, Explanation};
use crate::series::Bins;

/// What the traced SIMDs of an engine had under way. Each value is the mean over its step.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Usage {
    /// The bytes of the vector loads from their issue to the end of their wait, if waves are full.
    pub bytes_in_flight: Steps,
    /// The share of the time in which the average SIMD's matrix unit was busy.
    pub matrix: Steps,
    /// The share in which it issued to the vector ALU.
    pub vector: Steps,
}

#[derive(Clone, Copy, Debug, Default)]
struct LiveWave {
    matrix_busy_until: i64,
    bytes_per_lane: u32,
    /// When that last changed.
    since: i64,
}

/// Gathers the [`Usage`] of one engine, in bounded memory.
#[derive(Debug)]
pub struct UsageRecorder {
    lanes: f64,
    simds: f64,
    duration: Option<u64>,
    steps: usize,
    /// In the order of [`Usage`]'s fields, once a wave has come.
    bins: Option<[Bins; 3]>,
    live: HashMap<u64, LiveWave>,
}

impl UsageRecorder {
    /// For one engine of an explained dispatch, whose duration it cuts into at most about `steps` steps.
    pub fn new(dispatch: &Dispatch, explanation: &Explanation, engine: u32, steps: usize) -> Self {
        let lanes =
            explanation.resources.wave_size.unwrap_or_else(|| dispatch.generation().usual_wave_size());
        Self {
            lanes: lanes.into(),
            simds: explanation.simds.iter().filter(|simd| simd.engine == engine).count().max(1) as f64,
            duration: explanation.occupancy.as_ref().map(|occupancy| occupancy.duration_cycles),
            steps,
            bins: None,
            live: HashMap::new(),
        }
    }

    /// The series, with `shift` added to their times.
    pub fn finish(self, shift: i64) -> Usage {
        let Some(bins) = self.bins else { return Usage::default() };
        let [bytes_in_flight, mut matrix, mut vector] = bins.map(|bins| bins.steps(shift));
        // Work that queues behind another wave's is counted from its issue, a little early.
        matrix.iter_mut().chain(&mut vector).for_each(|(_, share)| *share = share.min(1.0));
        Usage { bytes_in_flight, matrix, vector }
    }
}

impl ExecutionSink for UsageRecorder {
    fn executions(&mut self, wave: &Wave, executions: &[Execution], end: Option<WaveEnd>) {
        // The wave that comes first need not have begun first, but none began a whole duration before it.
        let origin = self.duration.map_or(0, |duration| wave.begin.0.saturating_sub_unsigned(duration));
        let new = || [(); 3].map(|()| Bins::with_limit(origin, 2 * self.steps));
        let [bytes, matrix, vector] = self.bins.get_or_insert_with(new);
        let live = self.live.entry(wave.id).or_default();
        for execution in executions {
            let ended = execution.end().0;
            let issued = ended.saturating_sub_unsigned(execution.issue);
            if execution.matrix_cycles > 0 {
                let begun = issued.max(live.matrix_busy_until);
                live.matrix_busy_until = begun.saturating_add(execution.matrix_cycles.into());
                matrix.add(begun, live.matrix_busy_until, 1.0 / self.simds);
            } else if execution.issue_cause == Cause::IssueValu {
                vector.add(issued, ended, 1.0 / self.simds);
            }
            if execution.bytes_in_flight != live.bytes_per_lane {
                bytes.add(live.since, issued, self.lanes * f64::from(live.bytes_per_lane));
                (live.since, live.bytes_per_lane) = (issued, execution.bytes_in_flight);
            }
        }
        if let Some(end) = end {
            bytes.add(live.since, end.time.0, self.lanes * f64::from(live.bytes_per_lane));
            self.live.remove(&wave.id);
        }
    }
}
