//! Fits the engines' own cycle counts to the GPU's constant-rate clock, and puts them on one time axis.

use wavetap_core::Cycle;
use wavetap_decode::{RealtimeSample, Sink, Summary};

/// The reference clock of every GPU so far, for traces that have samples but no rate.
const USUAL_REALTIME_HZ: u64 = 100_000_000;
/// A shader clock outside this range, in MHz, comes from damaged samples.
const PLAUSIBLE_CLOCKS: std::ops::Range<f64> = 10.0..10_000.0;
/// Fewer ticks between the first sample and the last give the clock no better than to 2%.
const FEWEST_TICKS: u64 = 50;
const MOST_SAMPLES: usize = 1024;
/// One tick is some twenty cycles, so samples closer than this would give a jagged rate.
const LEAST_SPACING: i64 = 4096;

/// Keeps a bounded number of an engine's realtime samples, and always the latest.
#[derive(Clone, Debug)]
pub struct ClockSamples {
    kept: Vec<RealtimeSample>,
    spacing: i64,
}

impl Default for ClockSamples {
    fn default() -> Self {
        Self { kept: Vec::new(), spacing: LEAST_SPACING }
    }
}

impl Sink for ClockSamples {
    fn realtime(&mut self, records: &[RealtimeSample]) {
        for &sample in records {
            if self.kept.last().is_some_and(|last| sample.time <= last.time || sample.ticks <= last.ticks) {
                continue;
            }
            if let [.., before, last] = self.kept[..]
                && last.time - before.time < self.spacing
            {
                self.kept.pop();
            }
            if self.kept.len() == MOST_SAMPLES {
                self.kept = self.kept.iter().copied().step_by(2).collect();
                self.spacing = self.spacing.saturating_mul(2);
            }
            self.kept.push(sample);
        }
    }
}

impl ClockSamples {
    /// The engine's rate, if the samples are enough and make sense. `hz` is [`Summary::realtime_hz`].
    pub fn fit(&self, hz: Option<u64>) -> Option<ClockFit> {
        let [first, .., last] = self.kept[..] else { return None };
        let (cycles, ticks) = (last.time - first.time, last.ticks - first.ticks);
        let cycles_per_microsecond = cycles as f64 / (1e6 * (ticks as f64 / reference_hz(hz)));
        let fit = ClockFit { cycles_per_microsecond, cycles, reference_assumed: hz.is_none_or(|hz| hz == 0) };
        (ticks >= FEWEST_TICKS && PLAUSIBLE_CLOCKS.contains(&cycles_per_microsecond)).then_some(fit)
    }
}

fn reference_hz(given: Option<u64>) -> f64 {
    given.filter(|&hz| hz > 0).unwrap_or(USUAL_REALTIME_HZ) as f64
}

/// The mean rate of one engine's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClockFit {
    /// The rate, which is also its frequency in MHz.
    pub cycles_per_microsecond: f64,
    /// The length of the stretch that was measured.
    pub cycles: i64,
    /// The trace does not give the rate of the constant-rate clock, so the usual 100 MHz was taken.
    pub reference_assumed: bool,
}

/// Nanoseconds from the start of the dispatch, as a piecewise linear function of one engine's cycles.
#[derive(Debug)]
pub struct Clock {
    /// Never empty.
    points: Vec<(Cycle, f64)>,
    /// Holds beyond the points.
    nanoseconds_per_cycle: f64,
    is_sampled: bool,
}

impl Clock {
    /// Whether the engine has samples of its own. If not, it is taken to start with the dispatch.
    pub fn is_sampled(&self) -> bool {
        self.is_sampled
    }

    /// The dispatch's mean rate.
    pub fn nanoseconds_per_cycle(&self) -> f64 {
        self.nanoseconds_per_cycle
    }

    /// The moment of a cycle, rounded, and never before the start.
    pub fn nanoseconds(&self, time: Cycle) -> u64 {
        self.exact(time).clamp(0.0, (1_u64 << 53) as f64).round() as u64
    }

    /// The moment of a cycle.
    pub fn exact(&self, time: Cycle) -> f64 {
        let after = self.points.partition_point(|&(point, _)| point <= time);
        let (from, at) = self.points[after.saturating_sub(1)];
        let rate = match self.points.get(after).filter(|_| after > 0) {
            Some(&(to, until)) => (until - at) / (to - from) as f64,
            None => self.nanoseconds_per_cycle,
        };
        at + (time - from) as f64 * rate
    }
}

/// The clocks of one dispatch.
#[derive(Debug)]
#[non_exhaustive]
pub struct Clocks {
    /// In the order of the engines.
    pub engines: Vec<Clock>,
    /// The start on the GPU's reference clock, in nanoseconds. Without one, a cycle counts as a nanosecond.
    pub start: Option<f64>,
    /// In nanoseconds.
    pub length: u64,
}

impl Clocks {
    /// An engine without samples starts with the dispatch, and runs at the rate of the others.
    pub fn new<'a>(engines: impl IntoIterator<Item = (&'a ClockSamples, &'a Summary)>) -> Self {
        let engines: Vec<_> = engines.into_iter().collect();
        let hz = engines.iter().find_map(|(_, summary)| summary.realtime_hz);
        let tick = 1e9 / reference_hz(hz);
        let fit = engines.iter().filter_map(|(samples, _)| samples.fit(hz)).max_by_key(|fit| fit.cycles);
        let rate = fit.map_or(1.0, |fit| 1e3 / fit.cycles_per_microsecond);

        let first_of = |samples: &ClockSamples| fit.and(samples.kept.first().copied());
        let firsts = || engines.iter().filter_map(|(samples, _)| first_of(samples));
        let first_tick = firsts().map(|sample| sample.ticks).min();
        let since_first = |sample: &RealtimeSample| (sample.ticks - first_tick.unwrap_or(0)) as f64 * tick;
        let cycle_zero = |sample: RealtimeSample| since_first(&sample) - sample.time.0 as f64 * rate;
        let start = firsts().map(cycle_zero).reduce(f64::min).unwrap_or(0.0);

        let clock = |samples: &ClockSamples| {
            let is_sampled = first_of(samples).is_some();
            let sampled = samples.kept.iter().map(|sample| (sample.time, since_first(sample) - start));
            let points = if is_sampled { sampled.collect() } else { vec![(Cycle(0), 0.0)] };
            Clock { points, nanoseconds_per_cycle: rate, is_sampled }
        };
        let clocks: Vec<Clock> = engines.iter().map(|(samples, _)| clock(samples)).collect();
        let ends = clocks.iter().zip(&engines).map(|(clock, (_, summary))| clock.nanoseconds(summary.end));
        let length = ends.max().unwrap_or(0);
        Self { engines: clocks, start: first_tick.map(|ticks| ticks as f64 * tick + start), length }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(pairs: &[(i64, u64)]) -> ClockSamples {
        let mut samples = ClockSamples::default();
        for &(time, ticks) in pairs {
            samples.realtime(&[RealtimeSample { time: Cycle(time), ticks }]);
        }
        samples
    }

    #[test]
    fn too_few_ticks_and_absurd_rates_give_no_clock_to_anyone() {
        assert_eq!(samples(&[(0, 7000), (2000, 7100)]).fit(None).unwrap().cycles_per_microsecond, 2000.0);
        for bad in [samples(&[(0, 7000), (200, 7010)]), samples(&[(0, 7000), (1 << 40, 7100)])] {
            assert_eq!(bad.fit(None), None);
            assert_eq!(Clocks::new([(&bad, &Summary::default())]).start, None);
        }
    }
}
