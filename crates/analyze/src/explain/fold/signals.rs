//! The records that come beside the waves: launches, clock samples, counters and markers.

use std::collections::{BTreeMap, HashMap};

use wavetap_core::{Pc, WavePlace};
use wavetap_decode::{CounterSample, Dispatch, ShaderData};
use wavetap_store::clock::ClockSamples;

use crate::explain::replay::cycles;

const COUNTERS_PER_BANK: usize = 4;
/// Further kernels and marker values are not told apart.
const MOST_DISTINCT: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
pub struct CounterTally {
    pub total: u64,
    pub peak: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MarkerTally {
    pub count: u64,
    /// How often the same wave slot wrote again, and the sum of the cycles until it did.
    pub followed: u64,
    pub cycles_to_next: u64,
}

#[derive(Debug, Default)]
pub struct Signals {
    /// The latest launch of each kernel.
    pub launches: BTreeMap<Option<Pc>, Dispatch>,
    pub realtime: ClockSamples,
    pub counters: Vec<CounterTally>,
    pub markers: BTreeMap<Option<u32>, MarkerTally>,
    last_markers: HashMap<WavePlace, (Option<u32>, u64)>,
}

impl Signals {
    pub fn launch(&mut self, launch: &Dispatch) {
        let entry = launch.entry.filter(|_| self.launches.len() < MOST_DISTINCT);
        self.launches.insert(entry, *launch);
    }

    pub fn counters(&mut self, sample: &CounterSample) {
        let first = usize::from(sample.bank) * COUNTERS_PER_BANK;
        if self.counters.len() < first + COUNTERS_PER_BANK {
            self.counters.resize(first + COUNTERS_PER_BANK, CounterTally::default());
        }
        for (tally, count) in self.counters[first..].iter_mut().zip(sample.counts.map(u64::from)) {
            tally.total += count;
            tally.peak = tally.peak.max(count);
        }
    }

    pub fn marker(&mut self, marker: &ShaderData) {
        let has_room = self.markers.len() < MOST_DISTINCT || self.markers.contains_key(&Some(marker.value));
        let (value, time) = (has_room.then_some(marker.value), cycles(marker.time));
        self.markers.entry(value).or_default().count += 1;
        if let Some((previous, since)) = self.last_markers.insert(marker.place, (value, time)) {
            let tally = self.markers.entry(previous).or_default();
            tally.followed += 1;
            tally.cycles_to_next = tally.cycles_to_next.saturating_add(time.saturating_sub(since));
        }
    }
}
