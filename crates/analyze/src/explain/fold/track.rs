//! Hands each step of one wave to the analyses. This is the hot loop.

use wavetap_decode::Wave;

use super::barriers::{Approach, Barriers};
use super::costs::{self, Row};
use super::exposure::Exposure;
use super::loops::{LoopTally, Spot, WaveLoops};
use super::waves::{CauseCycles, FinishedWave};
use crate::explain::replay::{Role, Step, cycles};
use crate::explain::{Cause, WaveCost};

/// In cycles. Real gfx12 traces show eight instructions in the queue.
const LONGEST_MATRIX_QUEUE: u64 = 512;

/// What the waves of an engine share.
pub struct Tables<'a> {
    pub rows: &'a mut [Row],
    pub spots: &'a [Spot],
    pub loops: &'a mut [LoopTally],
    pub barriers: &'a mut Barriers,
    /// That of the wave's SIMD.
    pub exposure: &'a mut Exposure,
    pub is_gfx9: bool,
}

#[derive(Debug)]
pub struct Track {
    engine: u32,
    wave: Wave,
    group: usize,
    causes: CauseCycles,
    matrix_cycles: u64,
    /// The row of the last matrix instruction, and when it issued.
    last_matrix: Option<(usize, u64)>,
    /// When the matrix unit is done with this wave's instructions so far.
    matrix_free: u64,
    /// The row, the cause and the length of the last issue.
    last_issue: (usize, Cause, u64),
    approach: Approach,
    pub loops: WaveLoops,
}

impl Track {
    pub fn new(engine: u32, wave: &Wave, simd: usize, group: usize) -> Self {
        Self {
            engine,
            wave: *wave,
            group,
            causes: CauseCycles::default(),
            matrix_cycles: 0,
            last_matrix: None,
            matrix_free: 0,
            last_issue: (0, Cause::Idle, 0),
            approach: Approach::default(),
            loops: WaveLoops::new(cycles(wave.begin), simd),
        }
    }

    #[inline(always)]
    pub fn step(&mut self, step: &Step<'_>, tables: &mut Tables<'_>) {
        self.loops.step(step, tables.spots[step.row], tables.loops);
        self.charge(step, &mut tables.rows[step.row], tables.exposure);
        if step.matrix_cycles != 0 {
            self.use_matrix_unit(step, tables);
        }
        match step.role {
            Role::Barrier | Role::BarrierSignal => {
                return tables.barriers.step(step, &self.wave, &mut self.approach, tables.is_gfx9);
            }
            Role::Wait(_) | Role::End => costs::record_wait(tables.rows, step),
            Role::Call | Role::Return | Role::Unmatched => self.loops.change_function(step, tables.loops),
            _ => {}
        }
        self.approach.lose(step.idle + step.stall, step.row);
    }

    /// Takes back the last issue's cycles as far as they outlasted the wave, and says how many.
    pub fn refund(&mut self, overrun: u64, rows: &mut [Row]) -> u64 {
        let (row, cause, cycles) = self.last_issue;
        let refund = rows[row].refund_issue(overrun.min(cycles));
        self.causes[cause as usize] -= refund;
        refund
    }

    pub fn finished(&self, end: u64, instructions: u64, is_complete: bool) -> FinishedWave<'_> {
        let cycles = end - cycles(self.wave.begin);
        FinishedWave {
            cost: WaveCost { engine: self.engine, place: self.wave.place, cycles, instructions },
            is_complete,
            group: self.group,
            causes: &self.causes,
            matrix_cycles: self.matrix_cycles,
        }
    }

    #[inline(always)]
    fn charge(&mut self, step: &Step<'_>, row: &mut Row, exposure: &mut Exposure) {
        row.hits += u64::from(step.is_hit);
        row.grouped.add(self.group, step.idle + step.stall + step.issue);
        let mut spend = |cause: Cause, total: u64| {
            row.charge(cause, total);
            self.causes[cause as usize] += total;
        };
        spend(Cause::Idle, step.idle);
        spend(step.stall_cause, step.stall);
        exposure.lose(step.start.0 as u64..step.stall_start(), step.row, Cause::Idle);
        exposure.lose(step.stall_start()..step.issue_start(), step.row, step.stall_cause);
        if step.issue != 0 {
            spend(step.issue_cause, step.issue);
            exposure.work(step.issue_start()..step.end());
            self.last_issue = (step.row, step.issue_cause, step.issue);
        }
    }

    fn use_matrix_unit(&mut self, step: &Step<'_>, tables: &mut Tables<'_>) {
        let busy = u64::from(step.matrix_cycles);
        self.matrix_cycles += busy;
        // From gfx11 on, matrix instructions issue into a queue, ahead of the unit.
        let start = self.matrix_free.clamp(step.issued, step.issued + LONGEST_MATRIX_QUEUE);
        self.matrix_free = start + busy;
        tables.exposure.work(start..self.matrix_free);
        if let Some((row, issued)) = self.last_matrix.replace((step.row, step.issued)) {
            let least = &mut tables.rows[row].least_spacing;
            *least = Some(step.issued.saturating_sub(issued).min(least.unwrap_or(u64::MAX)));
        }
    }
}
