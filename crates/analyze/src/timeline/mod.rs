//! The shader engines of a dispatch on one time axis: resident waves, counters and wave states.
//!
//! Give each engine a [`Recorder`] as its sink, and the recorders to [`Timeline::new`].

mod counts;
mod usage;

use wavetap_core::Cycle;
use wavetap_decode::{CounterSample, Listing, Occupancy, RealtimeSample, Sink, Summary, Wave, WavePiece};
use wavetap_store::clock::{Clock, ClockSamples, Clocks};

pub use self::counts::{CountChange, CountChanges, counts};
pub use self::usage::{Usage, UsageRecorder};
use crate::explain::Explanation;
use crate::residency::Residency;
use crate::series::{Bins, counter_rates};

/// Gathers the series of one engine, on its own clock.
#[derive(Debug, Default)]
pub struct Recorder {
    first_traced: Option<Cycle>,
    residency: Residency,
    counters: Vec<CounterSample>,
    realtime: ClockSamples,
}

impl Recorder {
    /// Notes a traced wave, for a pass whose waves do not come through the [`Sink`].
    pub fn traced(&mut self, wave: &Wave) {
        self.first_traced = self.first_traced.into_iter().chain([wave.begin]).min();
    }
}

impl Sink for Recorder {
    fn wave(&mut self, piece: &WavePiece<'_>, _: &Listing) {
        self.traced(piece.wave);
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        self.residency.occupancy(records);
    }

    fn counters(&mut self, records: &[CounterSample]) {
        self.counters.extend_from_slice(records);
    }

    fn realtime(&mut self, records: &[RealtimeSample]) {
        self.realtime.realtime(records);
    }
}

/// What all engines did, in cycles from the start of the dispatch's first wave.
#[derive(Debug)]
#[non_exhaustive]
pub struct Timeline {
    /// Each engine that ran a wave, and what to add to its times.
    pub shifts: Vec<(u32, i64)>,
    /// Whether the realtime clock aligned the engines. If not, each starts at its own first wave.
    pub has_common_clock: bool,
    /// The waves on all compute units.
    pub resident_waves: Quantity,
    /// Each counter's name, and its events per cycle.
    pub counters: Vec<(String, Quantity)>,
    /// Each engine, and the number of its SIMDs that held a wave.
    simds: Vec<(u32, u64)>,
}

/// A step function: each value holds from its time to the next.
pub type Steps = Vec<(i64, f32)>;

/// Something that each engine measured over time.
#[derive(Debug, Default)]
pub struct Quantity(Vec<Measured>);

#[derive(Debug)]
struct Measured {
    engine: u32,
    shift: i64,
    bins: Bins,
}

impl Quantity {
    /// Each engine's number and steps.
    pub fn by_engine(&self) -> impl ExactSizeIterator<Item = (u32, Steps)> {
        self.0.iter().map(|measured| (measured.engine, measured.bins.steps(measured.shift)))
    }

    /// The sum over the engines.
    pub fn sum(&self) -> Steps {
        let mut sum = Bins::starting_at(0);
        self.0.iter().for_each(|measured| sum.add_all(&measured.bins, measured.shift));
        sum.steps(0)
    }
}

struct Engine {
    number: u32,
    recorder: Recorder,
    summary: Summary,
    first_start: Cycle,
}

impl Timeline {
    /// From each engine's number, recorder and summary.
    pub fn new(
        engines: impl IntoIterator<Item = (u32, Recorder, Summary)>,
        counter_names: &[String],
    ) -> Self {
        let with_waves = |(number, recorder, summary): (u32, Recorder, Summary)| {
            let first_start =
                recorder.first_traced.into_iter().chain(recorder.residency.first_start()).min()?;
            Some(Engine { number, recorder, summary, first_start })
        };
        let engines: Vec<Engine> = engines.into_iter().filter_map(with_waves).collect();
        let delays = delays_by_realtime(&engines);
        let (mut shifts, mut resident_waves) = (Vec::new(), Quantity::default());
        let (mut counters, mut simds) = (Vec::<Quantity>::new(), Vec::new());
        for (index, Engine { number: engine, mut recorder, summary, first_start }) in (0..).zip(engines) {
            let shift = delays.as_ref().map_or(0, |delays| delays[index]).wrapping_sub(first_start.0);
            shifts.push((engine, shift));
            recorder.residency.finish(summary.end);
            simds.push((engine, recorder.residency.simds()));
            if recorder.residency.started() > 0 {
                resident_waves.0.push(Measured { engine, shift, bins: recorder.residency.into_bins() });
            }
            let rates = counter_rates(&recorder.counters);
            counters.resize_with(counters.len().max(rates.len()), Quantity::default);
            for (counter, bins) in counters.iter_mut().zip(rates) {
                counter.0.push(Measured { engine, shift, bins });
            }
        }
        let counters = named(counters, counter_names);
        Self { shifts, has_common_clock: delays.is_some(), resident_waves, counters, simds }
    }

    /// The most waves that the kernel's resources allow on the SIMDs that held any, of one engine or of all.
    pub fn wave_limit(&self, explanation: &Explanation, engine: Option<u32>) -> Option<u64> {
        let simds = self.simds.iter().filter(|&&(own, _)| engine.is_none_or(|engine| engine == own));
        let per_simd = explanation.resources.limits.first()?.waves_per_simd;
        Some(u64::from(per_simd) * simds.map(|&(_, simds)| simds).sum::<u64>())
    }
}

/// When each dispatch of one GPU starts, in nanoseconds from the first. They must be in order of their
/// [`start`](Clocks::start), and keep their real distance if they have one. None starts before the last has ended.
pub fn dispatch_starts<'a>(dispatches: impl IntoIterator<Item = &'a Clocks>) -> impl Iterator<Item = u64> {
    /// Leaves room to add to, whatever a damaged clock says.
    const MOST_NANOSECONDS: f64 = (1_u64 << 60) as f64;
    dispatches.into_iter().scan((None, 0_u64), |(first, reached), clocks| {
        let distance = clocks.start.map_or(0.0, |start| start - *first.get_or_insert(start));
        let start = (distance.min(MOST_NANOSECONDS) as u64).max(*reached);
        *reached = start.saturating_add(clocks.length);
        Some(start)
    })
}

/// The name of the counter at `index`, or a placeholder if the capture names none. Counters are sampled four
/// at a time, so one past the given `names` was not asked for.
pub fn counter_name(names: &[String], index: usize) -> Option<String> {
    names.get(index).cloned().or_else(|| names.is_empty().then(|| placeholder(index)))
}

fn placeholder(index: usize) -> String {
    format!("counter {index}")
}

/// Leaves out the counters that have neither a name nor a count.
fn named(counters: Vec<Quantity>, names: &[String]) -> Vec<(String, Quantity)> {
    let name = |(index, counter): (usize, Quantity)| {
        let has_count = counter.0.iter().any(|measured| !measured.bins.is_empty());
        Some((names.get(index).cloned().or_else(|| has_count.then(|| placeholder(index)))?, counter))
    };
    counters.into_iter().enumerate().filter_map(name).collect()
}

/// How many cycles after the earliest engine each one started its first wave.
fn delays_by_realtime(engines: &[Engine]) -> Option<Vec<i64>> {
    let clocks =
        Clocks::new(engines.iter().map(|engine| (&engine.recorder.realtime, &engine.summary))).engines;
    let moments =
        || clocks.iter().zip(engines).map(|(clock, engine)| (clock, clock.exact(engine.first_start)));
    let earliest = moments().map(|(_, moment)| moment).reduce(f64::min)?;
    let delay = |(clock, moment): (&Clock, f64)| {
        clock.is_sampled().then(|| ((moment - earliest) / clock.nanoseconds_per_cycle()).round() as i64)
    };
    moments().map(delay).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each engine has a first wave, and a clock that makes 20 cycles in a tick.
    fn shifts(engines: [(i64, Option<u64>); 2]) -> Vec<(u32, i64)> {
        let engine = |(number, (first_wave, ticks_at_zero)): (u32, (i64, Option<u64>))| {
            let sample = |time, ticks| RealtimeSample { time: Cycle(time), ticks };
            let mut recorder = Recorder::default();
            if let Some(ticks) = ticks_at_zero {
                recorder.realtime(&[sample(0, ticks), sample(2000, ticks + 100)]);
            }
            let mut start = Occupancy::default();
            (start.time, start.start) = (Cycle(first_wave), true);
            recorder.occupancy(&[start]);
            (number, recorder, Summary::default())
        };
        Timeline::new((0..).zip(engines).map(engine), &[]).shifts
    }

    #[test]
    fn the_realtime_clock_keeps_the_delay_between_engines() {
        // The second trace begins 200 cycles later, so its wave starts 200 + 400 - 500 cycles later.
        assert_eq!(shifts([(500, Some(7000)), (400, Some(7010))]), [(0, -500), (1, 100 - 400)]);
    }

    #[test]
    fn without_it_each_engine_starts_at_its_first_wave() {
        assert_eq!(shifts([(500, Some(7000)), (400, None)]), [(0, -500), (1, -400)]);
    }
}
