//! The waves and charts of a dispatch, as the page has them.

use std::collections::BTreeMap;

use wavetap_analyze::timeline::{self, Quantity, Steps};
use wavetap_core::WavePlace;
use wavetap_store::DecodedEngine;

use super::document::Blob;
use super::model::{Series, Wave};
use super::recorder::{RecordedWave, Recorder};

pub(super) struct Timeline {
    pub waves: Vec<Wave>,
    /// The columns of `waves`, in their order.
    pub executions: Blob,
    pub occupancy: Vec<Series>,
    pub counters: Vec<Series>,
    /// How the engines' clocks were matched, if there are several.
    pub alignment: Option<&'static str>,
}

impl Timeline {
    pub fn new(engines: Vec<DecodedEngine<Recorder<'_>>>, counter_names: &[String]) -> Self {
        let (mut recorded, mut series) = (BTreeMap::new(), Vec::new());
        for DecodedEngine { number, sink, summary, .. } in engines {
            recorded.insert(number, sink.waves);
            series.push((number, sink.series, summary));
        }
        let timeline = timeline::Timeline::new(series, counter_names);
        let mut waves = Vec::new();
        for &(engine, shift) in &timeline.shifts {
            let own = recorded.remove(&engine).unwrap_or_default().into_values();
            waves.extend(own.map(|wave| (placed(&wave, engine, shift), wave.columns)));
        }
        // An engine without instruction tracing still reports its waves.
        waves.retain(|(wave, _)| wave.count > 0);
        waves.sort_by_key(|(wave, _)| (wave.engine, wave.cu, wave.simd, wave.slot, wave.begin));
        let alignment = if timeline.has_common_clock {
            "The timeline aligns the engines by the realtime clock."
        } else {
            "The timeline starts each engine at its first wave, for want of a common clock."
        };
        Self {
            executions: Blob::of_bytes(waves.iter().flat_map(|(_, columns)| columns.parts())),
            waves: waves.into_iter().map(|(wave, _)| wave).collect(),
            occupancy: charts(&[("Resident waves".to_owned(), timeline.resident_waves)], "waves"),
            counters: charts(&timeline.counters, "per cycle"),
            alignment: (timeline.shifts.len() > 1).then_some(alignment),
        }
    }
}

fn placed(wave: &RecordedWave, engine: u32, shift: i64) -> Wave {
    let [begin, end] = [wave.begin, wave.end.unwrap_or(wave.columns.end)].map(|time| (time + shift).0);
    let WavePlace { cu, simd, slot } = wave.place;
    Wave { engine, cu, simd, slot, begin, end, count: wave.columns.count }
}

/// The sum over the engines of each quantity, and then each engine's own.
fn charts(quantities: &[(String, Quantity)], unit: &'static str) -> Vec<Series> {
    let series = |group, label, steps: Steps| {
        let (times, values) = steps.into_iter().unzip();
        Series { group, label, unit, times, values }
    };
    let sums = quantities.iter().filter_map(|(name, quantity)| {
        let engines = quantity.by_engine().len();
        (engines > 1)
            .then(|| series(format!("{name} on all {engines} engines"), "sum".into(), quantity.sum()))
    });
    let parts = quantities.iter().flat_map(|(name, quantity)| {
        let part = move |(engine, steps)| series(format!("{name} by engine"), format!("SE {engine}"), steps);
        quantity.by_engine().map(part)
    });
    sums.chain(parts).collect()
}
