//! Puts the recordings of a dispatch's engines on one time axis.

use wavetap_analyze::series::{Bins, counter_rates};
use wavetap_core::Cycle;
use wavetap_decode::Summary;
use wavetap_store::clock::{Clock, Clocks};

use super::document::Blob;
use super::model::{Series, Wave};
use super::recorder::{RecordedWave, Recording};

pub(super) struct EngineRecording {
    pub number: u32,
    pub summary: Summary,
    pub recording: Recording,
}

pub(super) struct Timeline {
    pub waves: Vec<Wave>,
    /// The columns of `waves`, in their order.
    pub executions: Blob,
    pub occupancy: Vec<Series>,
    pub counters: Vec<Series>,
    /// How the engines' clocks were matched, if there are several.
    pub alignment: Option<&'static str>,
}

/// A quantity on one engine.
struct Measured {
    engine: u32,
    shift: i64,
    bins: Bins,
}

impl Timeline {
    pub fn new(mut engines: Vec<EngineRecording>, counter_names: &[String]) -> Self {
        engines.retain(|engine| first_start(&engine.recording).is_some());
        let (shifts, alignment) = align(&engines);
        let (mut waves, mut occupancy, mut counters) = (Vec::new(), Vec::new(), Vec::<Vec<_>>::new());
        for (EngineRecording { number: engine, summary, mut recording }, shift) in
            engines.into_iter().zip(shifts)
        {
            waves.extend(
                recording.waves.into_values().map(|wave| (placed(&wave, engine, shift), wave.columns)),
            );
            recording.residency.finish(summary.end);
            if recording.residency.started() > 0 {
                occupancy.push(Measured { engine, shift, bins: recording.residency.into_bins() });
            }
            let rates = counter_rates(&recording.counters);
            counters.resize_with(counters.len().max(rates.len()), Vec::new);
            for (counter, bins) in counters.iter_mut().zip(rates) {
                counter.push(Measured { engine, shift, bins });
            }
        }
        // An engine without instruction tracing still reports its waves.
        waves.retain(|(wave, _)| wave.count > 0);
        waves.sort_by_key(|(wave, _)| (wave.engine, wave.place, wave.begin));
        Self {
            executions: Blob::of_bytes(waves.iter().flat_map(|(_, columns)| columns.parts())),
            waves: waves.into_iter().map(|(wave, _)| wave).collect(),
            occupancy: charts(&[("Resident waves".to_owned(), occupancy)], "waves"),
            counters: charts(&named(counters, counter_names), "per cycle"),
            alignment,
        }
    }
}

fn placed(wave: &RecordedWave, engine: u32, shift: i64) -> Wave {
    let [begin, end] = [wave.begin, wave.end.unwrap_or(wave.columns.end)].map(|time| (time + shift).0);
    Wave { engine, place: wave.place, begin, end, count: wave.columns.count }
}

/// Counters come four at a time, so those that have neither a name nor a count were not asked for.
fn named(counters: Vec<Vec<Measured>>, names: &[String]) -> Vec<(String, Vec<Measured>)> {
    let name = |(index, counter): (usize, Vec<Measured>)| {
        let counted = counter.iter().any(|measured| !measured.bins.is_empty());
        let name = names.get(index).cloned().or_else(|| counted.then(|| format!("Counter {index}")));
        Some((name?, counter))
    };
    counters.into_iter().enumerate().filter_map(name).collect()
}

/// The sum over the engines of each quantity, and then each engine's own.
fn charts(quantities: &[(String, Vec<Measured>)], unit: &'static str) -> Vec<Series> {
    let series = |group, label, steps: Vec<(i64, f32)>| {
        let (times, values) = steps.into_iter().unzip();
        Series { group, label, unit, times, values }
    };
    let sums = quantities.iter().filter(|(_, engines)| engines.len() > 1).map(|(name, engines)| {
        let mut sum = Bins::starting_at(0);
        engines.iter().for_each(|measured| sum.add_all(&measured.bins, measured.shift));
        series(format!("{name} on all {} engines", engines.len()), "sum".to_owned(), sum.steps(0))
    });
    let parts = quantities.iter().flat_map(|(name, engines)| {
        engines.iter().map(move |Measured { engine, shift, bins }| {
            series(format!("{name} by engine"), format!("SE {engine}"), bins.steps(*shift))
        })
    });
    sums.chain(parts).collect()
}

fn first_start(recording: &Recording) -> Option<i64> {
    let traced = recording.waves.values().map(|wave| wave.begin.0);
    traced.chain(recording.residency.first_start().map(|start| start.0)).min()
}

/// What to add to each engine's times, so that the dispatch starts at 0.
fn align(engines: &[EngineRecording]) -> (Vec<i64>, Option<&'static str>) {
    let starts: Vec<i64> = engines.iter().map(|engine| first_start(&engine.recording).unwrap_or(0)).collect();
    let (delays, how) = match delays_by_realtime(engines, &starts) {
        Some(delays) => (delays, "The timeline aligns the engines by the realtime clock."),
        None => (
            vec![0; starts.len()],
            "The timeline starts each engine at its first wave, for want of a common clock.",
        ),
    };
    let shifts = delays.iter().zip(&starts).map(|(delay, start)| delay.wrapping_sub(*start));
    (shifts.collect(), (engines.len() > 1).then_some(how))
}

/// How many cycles after the earliest engine each one started its first wave.
fn delays_by_realtime(engines: &[EngineRecording], starts: &[i64]) -> Option<Vec<i64>> {
    let clocks =
        Clocks::new(engines.iter().map(|engine| (&engine.recording.realtime, &engine.summary))).engines;
    let moments = || clocks.iter().zip(starts).map(|(clock, &start)| (clock, clock.exact(Cycle(start))));
    let earliest = moments().map(|(_, moment)| moment).reduce(f64::min)?;
    let delay = |(clock, moment): (&Clock, f64)| {
        clock.is_sampled().then(|| ((moment - earliest) / clock.nanoseconds_per_cycle()).round() as i64)
    };
    moments().map(delay).collect()
}

#[cfg(test)]
mod tests {
    use wavetap_decode::{Occupancy, RealtimeSample, Sink};

    use super::*;

    /// Its clock makes 20 cycles in a tick.
    fn engine(first_wave: i64, ticks_at_zero: Option<u64>) -> EngineRecording {
        let sample = |time, ticks| RealtimeSample { time: Cycle(time), ticks };
        let mut recording = Recording::default();
        if let Some(ticks) = ticks_at_zero {
            recording.realtime.realtime(&[sample(0, ticks), sample(2000, ticks + 100)]);
        }
        let mut start = Occupancy::default();
        (start.time, start.start) = (Cycle(first_wave), true);
        recording.residency.add(&start);
        EngineRecording { number: 0, summary: Summary::default(), recording }
    }

    #[test]
    fn the_realtime_clock_keeps_the_delay_between_engines() {
        // The second trace begins 200 cycles later, so its wave starts 200 + 400 - 500 cycles later.
        assert_eq!(align(&[engine(500, Some(7000)), engine(400, Some(7010))]).0, [-500, 100 - 400]);
    }

    #[test]
    fn without_it_each_engine_starts_at_its_first_wave() {
        assert_eq!(align(&[engine(500, Some(7000)), engine(400, None)]).0, [-500, -400]);
    }
}
