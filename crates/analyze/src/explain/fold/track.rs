//! Hands each step of one wave to the analyses. This is the hot loop.

use wavetap_decode::{Category, Wave};

use super::approach::{Approach, Passage};
use super::costs::{self, Row};
use super::coverage::Stay;
use super::exposure::Activity;
use super::loops::{LoopTally, Spot, WaveLoops};
use super::port::Access;
use super::waves::{CauseCycles, FinishedWave};
use crate::explain::hardware::access::Traffic;
use crate::explain::replay::{Role, Step, cycles};
use crate::explain::{Cause, WaveCost};

/// What one piece of a wave leaves for the analyses across waves.
#[derive(Debug, Default)]
pub struct Journal {
    pub activity: Activity,
    pub passages: Vec<Passage>,
    pub lds: Vec<Access>,
    pub address_path: Vec<Access>,
    /// The cycles from the arrival of its last load to its next load.
    pub between_loads: u64,
}

/// What a piece is folded into.
pub struct Tables<'a> {
    pub rows: &'a mut [Row],
    pub spots: &'a [Spot],
    pub loops: &'a mut [LoopTally],
    pub journal: &'a mut Journal,
    pub barrier_has_message: bool,
}

/// A wave's vector loads, scratch aside.
#[derive(Debug, Default)]
struct Loads {
    /// The position of the newest among the wave's instructions.
    newest: u64,
    /// When the wave last came to have none in flight.
    none_since: Option<u64>,
    has_waited: bool,
    /// Whether the last wait left some in flight, and LDS has not been read since.
    were_spared: bool,
}

#[derive(Debug)]
pub struct Track {
    engine: u32,
    wave: Wave,
    group: usize,
    piece_start: u64,
    causes: CauseCycles,
    matrix_cycles: u64,
    /// The row of the last matrix instruction, and when it issued.
    last_matrix: Option<(usize, u64)>,
    /// The row, the cause and the length of the last issue.
    last_issue: (usize, Cause, u64),
    /// A bit for each row that the wave has run.
    seen: Vec<u64>,
    loads: Loads,
    approach: Approach,
    pub loops: WaveLoops,
}

impl Track {
    pub fn new(engine: u32, wave: &Wave, simd: usize, group: usize) -> Self {
        Self {
            engine,
            wave: *wave,
            group,
            piece_start: cycles(wave.begin),
            causes: CauseCycles::default(),
            matrix_cycles: 0,
            last_matrix: None,
            last_issue: (0, Cause::Idle, 0),
            seen: Vec::new(),
            loads: Loads::default(),
            approach: Approach::default(),
            loops: WaveLoops::new(cycles(wave.begin), simd),
        }
    }

    #[inline(always)]
    pub fn step(&mut self, step: &Step<'_>, tables: &mut Tables<'_>) {
        self.loops.step(step, tables.spots[step.row], tables.loops);
        self.charge(step, &mut tables.rows[step.row], &mut tables.journal.activity);
        self.note_first_pass(step, tables.rows);
        if step.matrix_cycles != 0 {
            self.use_matrix_unit(step, tables);
        }
        match step.role {
            Role::Plain => {}
            Role::Barrier | Role::BarrierSignal => return self.at_barrier(step, tables),
            Role::Memory(_) => self.access(step, tables),
            Role::Wait(limits) => self.wait(step, limits.loads_left(), tables),
            Role::End => self.wait(step, None, tables),
            Role::Call | Role::Return => self.loops.change_function(step, tables.loops),
            Role::Unmatched => {
                self.end_loads(step.start.0 as u64);
                self.loops.change_function(step, tables.loops);
            }
            Role::Sleep(_) => {}
        }
        self.approach.lose(step);
    }

    /// Counts the time in the kernel up to `now`, where a piece ended.
    pub fn end_piece(&mut self, now: u64) {
        self.stay_until(now, false);
        self.piece_start = now;
    }

    fn stay_until(&mut self, now: u64, ends_loads: bool) {
        self.loops.stays.push(Stay {
            in_loop: None,
            cycles: self.piece_start..now,
            seat: self.loops.seat,
            ends_loads,
        });
    }

    /// Takes back the last issue's cycles as far as they outlasted the wave, and says how many.
    pub fn refund(&mut self, overrun: u64, rows: &mut [Row]) -> u64 {
        let (row, cause, cycles) = self.last_issue;
        let refund = overrun.min(cycles);
        costs::add(&mut rows[row].refunded, refund);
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
    fn charge(&mut self, step: &Step<'_>, row: &mut Row, activity: &mut Activity) {
        row.hits += u64::from(step.is_hit);
        row.grouped.add(self.group, step.idle + step.stall + step.issue);
        let mut spend = |cause: Cause, total: u64| {
            row.charge(cause, total);
            self.causes[cause as usize] += total;
        };
        spend(Cause::Idle, step.idle);
        activity.lose(step.start.0 as u64..step.stall_start(), step.row, Cause::Idle);
        if step.stall != 0 {
            spend(step.stall_cause, step.stall);
            activity.lose(step.stall_start()..step.issue_start(), step.row, step.stall_cause);
        }
        if step.issue != 0 {
            spend(step.issue_cause, step.issue);
            activity.work(step.issue_start()..step.end());
            self.last_issue = (step.row, step.issue_cause, step.issue);
        }
    }

    #[inline(always)]
    fn note_first_pass(&mut self, step: &Step<'_>, rows: &mut [Row]) {
        let (word, bit) = (step.row / 64, 1 << (step.row % 64));
        if self.seen.get(word).is_some_and(|seen| seen & bit != 0) {
            return;
        }
        if self.seen.len() <= word {
            self.seen.resize(word + 1, 0);
        }
        // The second half of a gfx9 barrier belongs to the same pass.
        let is_half = matches!(step.role, Role::Barrier) && step.category == Category::Message;
        self.seen[word] |= if is_half { 0 } else { bit };
        let first = &mut rows[step.row].details.first_pass;
        first.hits += u64::from(step.is_hit);
        costs::add(&mut first.cycles, step.idle + step.stall + step.issue);
        costs::add(&mut first.idle_cycles, step.idle);
    }

    fn at_barrier(&mut self, step: &Step<'_>, tables: &mut Tables<'_>) {
        self.approach.arrive(step);
        let is_message = tables.barrier_has_message && step.category == Category::Message;
        if !is_message && matches!(step.role, Role::Barrier) {
            tables.journal.passages.push(self.approach.leave(step, &self.wave, &self.causes));
        }
    }

    #[inline]
    fn access(&mut self, step: &Step<'_>, tables: &mut Tables<'_>) {
        if step.traffic.uses_lds() {
            self.loads.were_spared &= step.traffic != Traffic::LdsRead;
            tables.journal.lds.push(Access::of(step));
        } else if step.traffic.uses_address_path() {
            tables.journal.address_path.push(Access::of(step));
        }
        if step.traffic.is_load() {
            self.loads.newest = step.ordinal;
            if self.loops.seat.loading_since.is_none() {
                let now = step.issue_start();
                self.loops.seat.loading_since = Some(now);
                let gap = self.loads.none_since.map_or(0, |since| now.saturating_sub(since));
                costs::add(&mut tables.journal.between_loads, gap);
            }
        }
    }

    #[inline]
    fn wait(&mut self, step: &Step<'_>, loads_left: Option<u8>, tables: &mut Tables<'_>) {
        costs::record_wait(tables.rows, step);
        if step.stall_cause == Cause::WaitLoad {
            let details = &mut tables.rows[step.row].details;
            if !std::mem::replace(&mut self.loads.has_waited, true) {
                costs::add(&mut details.first_load, step.stall);
            }
            if self.loads.were_spared && loads_left == Some(0) {
                costs::add(&mut details.draining, step.stall);
            }
        }
        if self.loops.seat.loading_since.is_some() {
            if step.retired.iter().any(|operation| operation.ordinal == self.loads.newest) {
                self.end_loads(step.end());
            } else if loads_left.is_some() {
                self.loads.were_spared = true;
            }
        }
    }

    fn end_loads(&mut self, now: u64) {
        if self.loops.seat.loading_since.is_some() {
            self.loops.end_loads(now);
            self.stay_until(now, true);
            self.loops.seat.loading_since = None;
            (self.loads.none_since, self.loads.were_spared) = (Some(now), false);
        }
    }

    fn use_matrix_unit(&mut self, step: &Step<'_>, tables: &mut Tables<'_>) {
        self.matrix_cycles += u64::from(step.matrix_cycles);
        tables.journal.activity.work(self.loops.seat.occupy_matrix(step));
        if let Some((row, issued)) = self.last_matrix.replace((step.row, step.issued)) {
            let least = &mut tables.rows[row].least_spacing;
            *least = Some(step.issued.saturating_sub(issued).min(least.unwrap_or(u64::MAX)));
        }
    }
}
