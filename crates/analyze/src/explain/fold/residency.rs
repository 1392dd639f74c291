//! The number of resident waves on one shader engine, over time.

use std::collections::BTreeMap;

use wavetap_decode::Occupancy;

use crate::explain::replay::cycles;

/// When the steps are used up, they double in length.
const MOST_STEPS: usize = 1024;

#[derive(Debug, Default)]
pub struct Residency {
    /// For each compute unit that held a wave, the waves on each of its SIMDs, if that ever had one.
    resident_by_cu: BTreeMap<u8, [Option<u32>; 4]>,
    pub resident: u64,
    pub started: u64,
    pub peak_per_simd: u32,
    first_start: Option<u64>,
    /// The time from the first start to the latest record.
    pub duration: u64,
    /// The wave cycles in each step.
    steps: Vec<f64>,
    step_shift: u32,
}

impl Residency {
    pub fn add(&mut self, record: &Occupancy) {
        if record.unpaired || (!record.start && self.resident == 0) {
            return;
        }
        let time = cycles(record.time);
        let elapsed = time.saturating_sub(*self.first_start.get_or_insert(time));
        self.extend_to(elapsed);

        let simds = self.resident_by_cu.entry(record.place.cu).or_default();
        let on_simd = simds[usize::from(record.place.simd % 4)].get_or_insert(0);
        if record.start {
            *on_simd = on_simd.saturating_add(1);
            self.peak_per_simd = self.peak_per_simd.max(*on_simd);
            self.resident += 1;
            self.started += 1;
        } else if *on_simd > 0 {
            *on_simd -= 1;
            self.resident -= 1;
        }
    }

    /// Counts the waves that never ended as resident until `end`.
    pub fn finish(&mut self, end: u64) {
        if let (Some(first_start), 1..) = (self.first_start, self.resident) {
            self.extend_to(end.saturating_sub(first_start));
        }
    }

    pub fn simds(&self) -> u64 {
        self.resident_by_cu.values().flatten().flatten().count() as u64
    }

    /// The wave cycles between two times, which count from the first start.
    pub fn wave_cycles(&self, from: f64, to: f64) -> f64 {
        let length = (1u64 << self.step_shift) as f64;
        let steps =
            self.steps.iter().enumerate().take((to / length) as usize + 1).skip((from / length) as usize);
        let part = |(index, sum): (usize, &f64)| {
            let (start, end) =
                (index as f64 * length, ((index + 1) as f64 * length).min(self.duration as f64));
            sum * (end.min(to) - start.max(from)).max(0.0) / (end - start)
        };
        steps.map(part).sum()
    }

    fn extend_to(&mut self, elapsed: u64) {
        while (elapsed >> self.step_shift) >= MOST_STEPS as u64 {
            self.steps = self.steps.chunks(2).map(|pair| pair.iter().sum()).collect();
            self.step_shift += 1;
        }
        while self.duration < elapsed {
            let step = self.duration >> self.step_shift;
            let end = elapsed.min((step + 1) << self.step_shift);
            self.steps.resize(step as usize + 1, 0.0);
            self.steps[step as usize] += (end - self.duration) as f64 * self.resident as f64;
            self.duration = end;
        }
    }
}
