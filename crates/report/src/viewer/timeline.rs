//! Puts the recordings of a dispatch's engines on one time axis.

use wavetap_core::Cycle;

use super::document::Blob;
use super::model::{Series, Wave};
use super::recorder::{RecordedWave, Recording};
use wavetap_analyze::series::{Bins, counter_rates};

pub(super) struct EngineRecording {
    pub number: u32,
    /// The end of its trace.
    pub end: Cycle,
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
        for (EngineRecording { number: engine, end, recording }, shift) in engines.into_iter().zip(shifts) {
            waves.extend(
                recording.waves.into_values().map(|wave| (placed(&wave, engine, shift), wave.columns)),
            );
            occupancy.extend(recording.residents.finish(end.0).map(|bins| Measured { engine, shift, bins }));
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
    traced.chain(recording.residents.first_start()).min()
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
    let samples: Vec<_> = engines.iter().map(|engine| engine.recording.realtime).collect::<Option<_>>()?;
    let cycles_per_tick = samples.iter().map(|(first, last)| {
        let (cycles, ticks) = (last.time - first.time, last.ticks.checked_sub(first.ticks)?);
        (cycles > 0 && ticks > 0).then(|| cycles as f64 / ticks as f64)
    });
    let rates: Vec<f64> = cycles_per_tick.collect::<Option<_>>()?;
    let epoch = samples.iter().map(|(first, _)| first.ticks).min()?;
    let start_ticks: Vec<f64> = (samples.iter().zip(&rates).zip(starts))
        .map(|(((first, _), rate), &start)| {
            (first.ticks - epoch) as f64 + (Cycle(start) - first.time) as f64 / rate
        })
        .collect();
    let earliest = start_ticks.iter().copied().fold(f64::INFINITY, f64::min);
    Some(
        start_ticks
            .iter()
            .zip(rates)
            .map(|(ticks, rate)| ((ticks - earliest) * rate).round() as i64)
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use wavetap_decode::RealtimeSample;

    use super::*;

    /// Its clock makes 20 cycles in a tick.
    fn engine(first_wave: i64, ticks_at_zero: Option<u64>) -> EngineRecording {
        let sample = |time, ticks| RealtimeSample { time: Cycle(time), ticks };
        let realtime = ticks_at_zero.map(|ticks| (sample(0, ticks), sample(2000, ticks + 100)));
        let mut recording = Recording { realtime, ..Recording::default() };
        recording.residents.change(first_wave, 1);
        EngineRecording { number: 0, end: Cycle(2000), recording }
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
