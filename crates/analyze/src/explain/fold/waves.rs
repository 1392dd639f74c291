//! Totals over whole waves.

use crate::explain::distribution::Samples;
use crate::explain::noise::Grouped;
use crate::explain::{Cause, Distribution, WaveCost, Waves, ratio};

/// Cycles by cause, indexed by `cause as usize`.
pub type CauseCycles = [u64; Cause::ALL.len()];

/// A wave that has had its last piece.
#[derive(Debug)]
pub struct FinishedWave<'a> {
    pub cost: WaveCost,
    pub is_complete: bool,
    pub group: usize,
    pub causes: &'a CauseCycles,
    pub matrix_cycles: u64,
}

#[derive(Debug, Default)]
pub struct WaveTally {
    waves: Waves,
    lifetimes: Samples,
    work: Samples,
    pub cycles: u64,
    /// The lifetimes of the waves that have no instructions, which count nowhere else.
    pub untraced_cycles: u64,
    pub matrix_efficiency_range: Option<(f64, f64)>,
}

impl WaveTally {
    pub fn add(&mut self, wave: FinishedWave<'_>) {
        self.waves.traced += 1;
        self.waves.instructions += wave.cost.instructions;
        self.cycles = self.cycles.saturating_add(wave.cost.cycles);
        self.waves.group_sizes.add(wave.group, 1);
        for (grouped, &cycles) in self.waves.grouped_causes.iter_mut().zip(wave.causes) {
            grouped.add(wave.group, cycles);
        }
        if wave.is_complete {
            let efficiency = ratio(wave.matrix_cycles, wave.cost.cycles).min(1.0);
            self.widen_efficiency((efficiency, efficiency));
            self.lifetimes.add(wave.cost.cycles);
            self.work.add(wave.cost.instructions);
            self.keep_extremes(&wave.cost);
        }
    }

    pub fn add_untraced(&mut self, cycles: u64) {
        self.untraced_cycles = self.untraced_cycles.saturating_add(cycles);
    }

    pub fn merge(&mut self, other: &Self) {
        self.add_untraced(other.untraced_cycles);
        self.waves.traced += other.waves.traced;
        self.waves.instructions += other.waves.instructions;
        self.cycles = self.cycles.saturating_add(other.cycles);
        self.waves.group_sizes += &other.waves.group_sizes;
        let causes = self.waves.grouped_causes.iter_mut().zip(&other.waves.grouped_causes);
        causes.for_each(|(mine, theirs): (&mut Grouped, _)| *mine += theirs);
        self.lifetimes.merge(&other.lifetimes);
        self.work.merge(&other.work);
        other.matrix_efficiency_range.into_iter().for_each(|range| self.widen_efficiency(range));
        other.waves.fastest.iter().chain(&other.waves.slowest).for_each(|wave| self.keep_extremes(wave));
    }

    /// The instructions of each wave that was seen to end.
    pub fn work(&self) -> Distribution {
        self.work.distribution()
    }

    pub fn into_waves(self) -> Waves {
        Waves { cycles: self.lifetimes.distribution(), ..self.waves }
    }

    fn widen_efficiency(&mut self, (low, high): (f64, f64)) {
        let (min, max) = self.matrix_efficiency_range.unwrap_or((low, high));
        self.matrix_efficiency_range = Some((min.min(low), max.max(high)));
    }

    fn keep_extremes(&mut self, wave: &WaveCost) {
        if self.waves.fastest.as_ref().is_none_or(|fastest| wave.cycles < fastest.cycles) {
            self.waves.fastest = Some(wave.clone());
        }
        if self.waves.slowest.as_ref().is_none_or(|slowest| wave.cycles > slowest.cycles) {
            self.waves.slowest = Some(wave.clone());
        }
    }
}
