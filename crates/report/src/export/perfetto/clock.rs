//! Puts the engines' own cycle counts on one time axis.

use wavetap_core::Cycle;
use wavetap_decode::{RealtimeSample, Sink};
use wavetap_store::{Decoded, DecodedEngine};

/// The reference clock of every GPU so far, for traces that have samples but no rate.
const USUAL_REALTIME_HZ: u64 = 100_000_000;
const MOST_SAMPLES: usize = 1024;
/// One tick is some twenty cycles, so samples closer than this would give a jagged rate.
const LEAST_SPACING: i64 = 4096;

/// Keeps a bounded number of an engine's realtime samples, and always the latest.
#[derive(Debug)]
pub(super) struct Samples {
    kept: Vec<RealtimeSample>,
    spacing: i64,
}

impl Default for Samples {
    fn default() -> Self {
        Self { kept: Vec::new(), spacing: LEAST_SPACING }
    }
}

impl Sink for Samples {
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

/// Nanoseconds from the start of the dispatch, as a piecewise linear function of one engine's cycles.
#[derive(Debug)]
pub(super) struct Clock {
    /// Never empty.
    points: Vec<(Cycle, f64)>,
    /// Holds beyond the points.
    nanoseconds_per_cycle: f64,
}

impl Clock {
    pub fn nanoseconds(&self, time: Cycle) -> u64 {
        self.exact(time).clamp(0.0, (1_u64 << 53) as f64).round() as u64
    }

    fn exact(&self, time: Cycle) -> f64 {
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
pub(super) struct Clocks {
    /// In the order of the engines.
    pub engines: Vec<Clock>,
    /// The start on the GPU's reference clock, in nanoseconds. Without one, a cycle counts as a nanosecond.
    pub start: Option<f64>,
    /// In nanoseconds.
    pub length: u64,
}

impl Clocks {
    /// An engine without samples starts with the dispatch, and runs at the rate of the others.
    pub fn new(decoded: &Decoded<Samples>) -> Self {
        let hz = decoded.engines.iter().find_map(|engine| engine.summary.realtime_hz).filter(|&hz| hz > 0);
        let tick = 1e9 / hz.unwrap_or(USUAL_REALTIME_HZ) as f64;
        let rate = decoded.engines.iter().find_map(|engine| match engine.sink.kept[..] {
            [first, .., last] => {
                Some((last.ticks - first.ticks) as f64 * tick / (last.time - first.time) as f64)
            }
            _ => None,
        });
        let sampled = |engine: &DecodedEngine<Samples>| rate.and(engine.sink.kept.first().copied());
        let first_tick = decoded.engines.iter().filter_map(sampled).map(|sample| sample.ticks).min();
        let since_first = |sample: &RealtimeSample| (sample.ticks - first_tick.unwrap_or(0)) as f64 * tick;
        let rate = rate.unwrap_or(1.0);
        let cycle_zero = |sample: RealtimeSample| since_first(&sample) - sample.time.0 as f64 * rate;
        let start =
            decoded.engines.iter().filter_map(sampled).map(cycle_zero).reduce(f64::min).unwrap_or(0.0);

        let clock = |engine: &DecodedEngine<Samples>| Clock {
            points: match sampled(engine) {
                Some(_) => {
                    engine.sink.kept.iter().map(|sample| (sample.time, since_first(sample) - start)).collect()
                }
                None => vec![(Cycle(0), 0.0)],
            },
            nanoseconds_per_cycle: rate,
        };
        let engines: Vec<Clock> = decoded.engines.iter().map(clock).collect();
        let ends =
            engines.iter().zip(&decoded.engines).map(|(clock, engine)| clock.nanoseconds(engine.summary.end));
        let length = ends.max().unwrap_or(0);
        Self { engines, start: first_tick.map(|ticks| ticks as f64 * tick + start), length }
    }
}
