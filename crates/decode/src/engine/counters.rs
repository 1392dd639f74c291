//! gfx9 counter samples.
//!
//! An idle compute unit sends none. Samples of zero are added around each gap, so that a plot falls to zero
//! there rather than drawing a line across.

use wavetap_core::Cycle;

use crate::CounterSample;

const BANKS: usize = 4;
const SERIES: usize = 16 * BANKS;

pub struct Counters {
    samples: Vec<CounterSample>,
    /// The cycles between two samples, once a marker has said.
    interval: Option<i64>,
    latest: [Option<Cycle>; SERIES],
}

fn series(sample: &CounterSample) -> usize {
    (usize::from(sample.cu) * BANKS + usize::from(sample.bank)) % SERIES
}

fn zeros(series: usize, time: Cycle) -> CounterSample {
    CounterSample { time, cu: (series / BANKS) as u8, bank: (series % BANKS) as u8, counts: [0; 4] }
}

fn is_gap(earlier: Cycle, later: Cycle, interval: i64) -> bool {
    earlier > Cycle(0) && later - earlier > interval
}

impl Counters {
    pub fn new() -> Self {
        Self { samples: Vec::new(), interval: None, latest: [None; SERIES] }
    }

    pub fn add(&mut self, sample: CounterSample) {
        if let Some(interval) = self.interval {
            let previous = self.latest[series(&sample)].replace(sample.time);
            if previous.is_some_and(|previous| is_gap(previous, sample.time, interval)) {
                self.samples.push(zeros(series(&sample), sample.time));
            }
        }
        self.samples.push(sample);
    }

    pub fn set_interval(&mut self, interval: i64) {
        if interval != 0 && self.interval.replace(interval).is_none() {
            self.close_earlier_gaps(interval);
        }
    }

    fn close_earlier_gaps(&mut self, interval: i64) {
        let mut latest = [None; SERIES];
        let closing: Vec<_> = (self.samples.iter())
            .filter_map(|sample| {
                let previous = latest[series(sample)].replace(sample.time)?;
                is_gap(previous, sample.time, interval).then(|| zeros(series(sample), previous + interval))
            })
            .collect();
        if !closing.is_empty() {
            self.samples.extend(closing);
            self.samples.sort_by_key(|sample| sample.time);
        }
    }

    pub fn finish(&mut self) {
        let Some(interval) = self.interval else { return };
        let ends = self.latest.iter().enumerate().filter_map(|(series, time)| Some((series, (*time)?)));
        self.samples.extend(
            ends.filter(|(_, time)| time.0 != 0).map(|(series, time)| zeros(series, time + interval)),
        );
    }

    pub fn release(&mut self, into: &mut Vec<CounterSample>) {
        into.append(&mut self.samples);
    }
}
