//! The second pass over a dispatch, which gives its waves and charts.

use std::collections::BTreeMap;

use wavetap_analyze::explain::{self, Explanation};
use wavetap_analyze::timeline::{self, UsageRecorder};
use wavetap_analyze::waves::WaveTable;
use wavetap_store::Dispatch;

use super::allowance::Plan;
use super::charts;
use super::code::Code;
use super::model::Series;
use super::recorder::Recorder;
use super::waves::Waves;

/// A chart beside the waves has a step for so many drawn instructions, so that it grows with the page.
const INSTRUCTIONS_PER_STEP: u64 = 16;
const STEPS: std::ops::RangeInclusive<u64> = 512..=16_384;

pub(super) struct Timeline {
    pub waves: Waves,
    pub activity: Vec<Series>,
    pub occupancy: Vec<Series>,
    pub counters: Vec<Series>,
    /// How the engines' clocks were matched, if there are several.
    pub alignment: Option<&'static str>,
}

impl Timeline {
    pub fn new(dispatch: &Dispatch, explanation: &Explanation, code: &Code<'_>, allowance: u64) -> Self {
        let plan = Plan::new(explanation, allowance);
        let engines = explain::executions(dispatch, explanation, |engine| {
            let expected = plan.expected(engine.number);
            let steps =
                |drawn: u64| (drawn / INSTRUCTIONS_PER_STEP).clamp(*STEPS.start(), *STEPS.end()) as usize;
            let usage =
                expected.map(|drawn| UsageRecorder::new(dispatch, explanation, engine.number, steps(drawn)));
            Recorder::new(engine.number, code, expected.map_or(0, |_| allowance), usage)
        });
        let sizes =
            engines.iter().map(|one| (one.engine, Some(one.sink.executed).filter(|_| one.sink.is_whole())));
        let drawn = plan.drawn(&Vec::from_iter(sizes));

        let (mut rows, mut recorded, mut series, mut usages) =
            (Vec::new(), BTreeMap::new(), Vec::new(), Vec::new());
        for explain::Followed { engine, sink, summary, .. } in engines {
            if drawn.contains(&engine) {
                recorded.extend(sink.waves.into_iter().map(|(number, wave)| ((engine, number), wave)));
                usages.extend(sink.usage.map(|usage| (engine, usage)));
            }
            rows.push(sink.rows);
            series.push((engine, sink.series, summary));
        }
        let timeline = timeline::Timeline::new(series, dispatch.counter_names());
        let shifts = BTreeMap::from_iter(timeline.shifts.iter().copied());
        let usage = |(engine, usage): (u32, UsageRecorder)| {
            Some(charts::of_usage(explanation, engine, usage.finish(*shifts.get(&engine)?)))
        };
        let alignment = if timeline.has_common_clock {
            "The timeline aligns the engines by the realtime clock."
        } else {
            "The timeline starts each engine at its first wave, for want of a common clock."
        };
        Self {
            waves: Waves::new(&WaveTable::from_engines(rows), recorded, &shifts, code),
            activity: usages.into_iter().filter_map(usage).flatten().collect(),
            occupancy: charts::of_occupancy(&timeline, explanation),
            counters: timeline.counters.iter().flat_map(charts::of_counter).collect(),
            alignment: (shifts.len() > 1).then_some(alignment),
        }
    }
}
