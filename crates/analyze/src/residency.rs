//! The waves that are resident on one shader engine, over time.

use std::collections::BTreeMap;

use wavetap_core::Cycle;
use wavetap_decode::{Occupancy, Sink};

use crate::series::Bins;

/// Counts the waves of one engine as they start and end. A wave whose start was not seen never counts.
#[derive(Debug, Default)]
pub struct Residency {
    /// For each compute unit that held a wave, the waves on each of its SIMDs, if that ever had one.
    resident_by_cu: BTreeMap<u8, [Option<u32>; 4]>,
    resident: u64,
    started: u64,
    peak: u64,
    peak_per_simd: u32,
    /// The first start and the latest record.
    span: Option<(Cycle, Cycle)>,
    bins: Bins,
}

impl Sink for Residency {
    fn occupancy(&mut self, records: &[Occupancy]) {
        for record in records {
            self.add(record);
        }
    }
}

impl Residency {
    /// Takes the next record, and tells whether it changed the number of waves.
    pub fn add(&mut self, record: &Occupancy) -> bool {
        if record.unpaired || (!record.start && self.resident == 0) {
            return false;
        }
        self.extend_to(record.time);
        let simds = self.resident_by_cu.entry(record.place.cu).or_default();
        let on_simd = simds[usize::from(record.place.simd % 4)].get_or_insert(0);
        match (record.start, *on_simd) {
            (false, 0) => return false,
            (false, _) => {
                *on_simd -= 1;
                self.resident -= 1;
            }
            (true, _) => {
                *on_simd = on_simd.saturating_add(1);
                self.peak_per_simd = self.peak_per_simd.max(*on_simd);
                self.resident += 1;
                self.peak = self.peak.max(self.resident);
                self.started += 1;
            }
        }
        true
    }

    /// Counts the waves that never ended as resident until `end`.
    pub fn finish(&mut self, end: Cycle) {
        if self.resident > 0 {
            self.extend_to(end);
        }
    }

    /// The waves that are resident now.
    pub fn resident(&self) -> u64 {
        self.resident
    }

    /// The waves that have started.
    pub fn started(&self) -> u64 {
        self.started
    }

    /// The most waves that were resident at once.
    pub fn peak(&self) -> u64 {
        self.peak
    }

    /// The most waves that were on one SIMD at once.
    pub fn peak_per_simd(&self) -> u32 {
        self.peak_per_simd
    }

    /// The SIMDs that ever held a wave.
    pub fn simds(&self) -> u64 {
        self.resident_by_cu.values().flatten().flatten().count() as u64
    }

    /// The compute units, or from gfx10 on the WGPs, that ever held a wave.
    pub fn units(&self) -> u64 {
        self.resident_by_cu.len() as u64
    }

    /// When the first wave started.
    pub fn first_start(&self) -> Option<Cycle> {
        self.span.map(|(first, _)| first)
    }

    /// The cycles from the first start to the latest record.
    pub fn duration(&self) -> u64 {
        self.span.map_or(0, |(first, latest)| latest.0.abs_diff(first.0))
    }

    /// The mean number of waves during the [`duration`](Self::duration).
    pub fn mean(&self) -> f64 {
        self.bins.total() / self.duration().max(1) as f64
    }

    /// The wave cycles between two times, which count from the first start.
    pub fn wave_cycles_between(&self, from: f64, to: f64) -> f64 {
        self.bins.between(from, to, self.duration() as f64)
    }

    /// The number of waves over time.
    pub fn into_bins(self) -> Bins {
        self.bins
    }

    fn extend_to(&mut self, time: Cycle) {
        let (_, latest) = self.span.get_or_insert_with(|| {
            self.bins = Bins::starting_at(time.0);
            (time, time)
        });
        self.bins.add(latest.0, time.0, self.resident as f64);
        *latest = time.max(*latest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waves_are_counted_exactly_and_ends_without_a_start_are_not() {
        let mut residency = Residency::default();
        let counted = [(90, false), (100, true), (110, true), (130, false)].map(|(time, start)| {
            let mut record = Occupancy::default();
            (record.time, record.start) = (Cycle(time), start);
            residency.add(&record)
        });
        residency.finish(Cycle(150));

        assert_eq!(counted, [false, true, true, true]);
        assert_eq!((residency.peak(), residency.duration(), residency.mean()), (2, 50, 1.4));
        assert_eq!(residency.wave_cycles_between(5.0, 15.0), 15.0);
        assert_eq!(residency.into_bins().steps(-100), [(0, 1.0), (10, 2.0), (30, 1.0), (50, 0.0)]);
    }
}
