//! Quantities over time, in a bounded number of bins.

use std::collections::HashMap;

use wavetap_decode::CounterSample;

const MAX_BINS: usize = 1024;

/// The integral of a rate over bins of one width, which doubles whenever the bins run out.
#[derive(Clone, Debug, Default)]
pub struct Bins {
    origin: i64,
    width_bits: u32,
    /// The most bins, if not the usual number.
    limit: Option<usize>,
    sums: Vec<f64>,
}

impl Bins {
    /// Time before `origin` is not counted.
    pub fn starting_at(origin: i64) -> Self {
        Self { origin, ..Self::default() }
    }

    /// The same with at most `limit` bins.
    pub(crate) fn with_limit(origin: i64, limit: usize) -> Self {
        Self { origin, limit: Some(limit.max(2)), ..Self::default() }
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.sums.is_empty()
    }

    /// Adds a rate that held from one cycle up to another.
    pub fn add(&mut self, from: i64, to: i64, rate: f64) {
        let [from, to] = [from, to].map(|time| time.saturating_sub(self.origin).max(0) as u64);
        if from >= to || rate == 0.0 {
            return;
        }
        while (to - 1) >> self.width_bits >= self.limit.unwrap_or(MAX_BINS) as u64 {
            self.sums = self.sums.chunks(2).map(|pair| pair.iter().sum()).collect();
            self.width_bits += 1;
        }
        let (first, last) = (from >> self.width_bits, (to - 1) >> self.width_bits);
        self.sums.resize(self.sums.len().max(last as usize + 1), 0.0);
        for bin in first..=last {
            let overlap = to.min((bin + 1) << self.width_bits) - from.max(bin << self.width_bits);
            self.sums[bin as usize] += rate * overlap as f64;
        }
    }

    /// The integral over all time.
    pub(crate) fn total(&self) -> f64 {
        self.sums.iter().fold(0.0, |total, sum| total + sum)
    }

    /// The integral between two times, of a quantity that ended at `end`. All three count from the origin.
    pub(crate) fn between(&self, from: f64, to: f64, end: f64) -> f64 {
        let width = (1_u64 << self.width_bits) as f64;
        let bins = self.sums.iter().enumerate().take((to / width) as usize + 1).skip((from / width) as usize);
        let part = |(index, sum): (usize, &f64)| {
            let (start, stop) = (index as f64 * width, ((index + 1) as f64 * width).min(end));
            sum * (stop.min(to) - start.max(from)).max(0.0) / (stop - start)
        };
        bins.map(part).sum()
    }

    /// Adds another quantity, moved by `shift` cycles.
    pub fn add_all(&mut self, other: &Self, shift: i64) {
        for pair in other.steps(shift).windows(2) {
            self.add(pair[0].0, pair[1].0, pair[0].1.into());
        }
    }

    /// Each time, moved by `shift`, at which the mean rate changes. The last rate is zero.
    pub fn steps(&self, shift: i64) -> Vec<(i64, f32)> {
        let width = 1_i64 << self.width_bits;
        let time =
            |bin: usize| self.origin.saturating_add(width.saturating_mul(bin as i64)).saturating_add(shift);
        let rates = self.sums.iter().map(|sum| (sum / width as f64) as f32).chain([0.0]);
        let mut steps: Vec<_> = rates.enumerate().map(|(bin, rate)| (time(bin), rate)).collect();
        steps.dedup_by_key(|&mut (_, rate)| rate);
        steps
    }
}

/// Each counter's events per cycle, summed over the compute units.
pub fn counter_rates(samples: &[CounterSample]) -> Vec<Bins> {
    let interval = sampling_interval(samples).unwrap_or(1);
    let start_of = |sample: &CounterSample| sample.time.0.saturating_sub(interval);
    let empty = Bins::starting_at(samples.iter().map(start_of).min().unwrap_or(0));
    let mut counters = Vec::new();
    for sample in samples {
        let first = usize::from(sample.bank) * sample.counts.len();
        counters.resize(counters.len().max(first + sample.counts.len()), empty.clone());
        for (bins, count) in counters[first..].iter_mut().zip(sample.counts) {
            bins.add(start_of(sample), sample.time.0, f64::from(count) / interval as f64);
        }
    }
    counters
}

/// The median time between two samples of one compute unit. Idle ones send none, so gaps can be longer.
fn sampling_interval(samples: &[CounterSample]) -> Option<i64> {
    let mut latest = HashMap::new();
    let gap =
        |sample: &CounterSample| Some(sample.time - latest.insert((sample.cu, sample.bank), sample.time)?);
    let mut gaps: Vec<i64> = samples.iter().filter_map(gap).filter(|&gap| gap > 0).collect();
    gaps.sort_unstable();
    gaps.get(gaps.len() / 2).copied()
}

#[cfg(test)]
mod tests {
    use wavetap_core::Cycle;

    use super::*;

    #[test]
    fn wider_bins_keep_the_integral_at_any_time() {
        let mut bins = Bins::starting_at(0);
        bins.add(3, 10, 2.0);
        bins.add(1_000_000, 1_000_100, 1.0);
        assert_eq!(bins.sums.iter().sum::<f64>(), 114.0);

        bins.add(i64::MIN, i64::MAX, 1.0);
        assert!(bins.steps(i64::MAX).len() <= MAX_BINS + 1);
    }

    #[test]
    fn a_sample_is_spread_over_the_interval_before_it() {
        let sample =
            |time, count| CounterSample { time: Cycle(time), cu: 0, bank: 1, counts: [count, 0, 0, 0] };
        let rates = counter_rates(&[sample(40, 80), sample(80, 20), sample(120, 20), sample(400, 40)]);
        assert_eq!(rates[4].steps(0), [(0, 2.0), (40, 0.5), (120, 0.0), (360, 1.0), (400, 0.0)]);
    }
}
