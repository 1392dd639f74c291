//! The samples behind each figure, and the noise that their scatter gives.

use super::{Change, Scatter, instructions, pairing};
use crate::explain::noise::{Estimate, Grouped};
use crate::explain::{Cause, Explanation};

/// Engines that ran for less than this share of the duration had too little work to tell of its noise.
const BUSY_ENGINE: f64 = 0.5;

/// The cycles of one side, summed for each group of workgroups or for each run.
pub struct Samples<'a> {
    pub runs: Vec<&'a Explanation>,
    /// The run whose code and findings stand for all.
    pub typical: &'a Explanation,
    /// Indexed by `cause as usize`.
    pub causes: [Grouped; Cause::ALL.len()],
    waves: Grouped,
    /// For each instruction of `typical`, if the groups are runs.
    by_run: Option<Vec<Grouped>>,
}

impl<'a> Samples<'a> {
    /// Both sides with samples of one kind, unless one has no run.
    pub fn of_sides(before: &[&'a Explanation], after: &[&'a Explanation]) -> Option<[Self; 2]> {
        Some(match (before, after) {
            ([before], [after]) => [Self::of_workgroups(before), Self::of_workgroups(after)],
            _ => [Self::of_runs(before)?, Self::of_runs(after)?],
        })
    }

    pub fn of_workgroups(run: &'a Explanation) -> Self {
        let (causes, waves) = (run.waves.grouped_causes, run.waves.group_sizes);
        Self { runs: vec![run], typical: run, causes, waves, by_run: None }
    }

    /// None without a run.
    pub fn of_runs(runs: &[&'a Explanation]) -> Option<Self> {
        let typical = typical(runs)?;
        let (mut causes, mut waves) = ([Grouped::default(); Cause::ALL.len()], Grouped::default());
        let mut by_run = vec![Grouped::default(); typical.instructions.len()];
        // A run without code would pass for one in which no instruction took any time.
        let comparable =
            runs.iter().filter(|run| run.instructions.is_empty() == typical.instructions.is_empty());
        for (number, run) in comparable.enumerate() {
            waves.add(number, run.waves.traced);
            for (all, own) in causes.iter_mut().zip(&run.waves.grouped_causes) {
                all.add(number, own.total());
            }
            let pairs = instructions::pair(typical, run, &pairing::loops(typical, run));
            for (shared, own) in pairs.iter().filter_map(|pair| pair.before.zip(pair.after)) {
                by_run[shared].add(number, run.instructions[own].grouped.total());
            }
        }
        Some(Self { runs: runs.to_vec(), typical, causes, waves, by_run: Some(by_run) })
    }

    pub fn instruction(&self, index: usize) -> &Grouped {
        self.by_run.as_ref().map_or(&self.typical.instructions[index].grouped, |by_run| &by_run[index])
    }

    /// A run is one sample, however many waves it traced.
    fn per_wave(&self, cycles: &Grouped) -> Estimate {
        let groups = cycles.with_sizes(&self.waves);
        match self.by_run {
            Some(_) => Estimate::of_samples(groups.map(|(sum, waves)| sum / waves)),
            None => Estimate::of_groups(groups),
        }
    }

    fn wave(&self) -> Estimate {
        self.per_wave(&self.causes.iter().sum())
    }

    fn durations(&self) -> Option<Estimate> {
        let durations = self.runs.iter().filter_map(|run| duration(run));
        durations.clone().next().map(|_| Estimate::of_samples(durations))
    }

    /// By the scatter among engines, or in proportion by that among workgroups, whichever is less.
    fn margin_within_run(&self, duration: f64) -> Option<f64> {
        let engines = self.typical.occupancy.as_ref()?.engine_cycles.iter().map(|&cycles| cycles as f64);
        let among_engines = Estimate::of_samples(engines.filter(|&cycles| cycles >= BUSY_ENGINE * duration));
        let wave = self.wave();
        let among_workgroups =
            wave.margin().filter(|_| wave.mean > 0.0).map(|margin| duration * margin / wave.mean);
        among_engines.margin().into_iter().chain(among_workgroups).reduce(f64::min)
    }
}

/// The run whose waves took the median time, among those that show most.
fn typical<'a>(runs: &[&'a Explanation]) -> Option<&'a Explanation> {
    let shows = |run: &Explanation| (!run.instructions.is_empty(), run.waves.traced > 0);
    let most = runs.iter().map(|run| shows(run)).max()?;
    let mut runs: Vec<_> = runs.iter().copied().filter(|run| shows(run) == most).collect();
    runs.sort_by(|one, other| {
        one.per_wave(one.traced_cycles()).total_cmp(&other.per_wave(other.traced_cycles()))
    });
    runs.get((runs.len() - 1) / 2).copied()
}

fn duration(run: &Explanation) -> Option<f64> {
    let occupancy = run.occupancy.as_ref().filter(|occupancy| occupancy.unfinished_waves == 0)?;
    Some(occupancy.duration_cycles as f64).filter(|&cycles| cycles > 0.0)
}

/// Both sides, whose samples are of one kind.
pub struct Sides<'a> {
    pub before: &'a Samples<'a>,
    pub after: &'a Samples<'a>,
    pub scatter: Scatter,
    /// Whether the noise of a whole wave is known, and so that of its parts.
    is_noise_known: bool,
}

impl<'a> Sides<'a> {
    pub fn new(before: &'a Samples<'a>, after: &'a Samples<'a>) -> Self {
        let scatter = if before.by_run.is_some() { Scatter::Runs } else { Scatter::Workgroups };
        let sides = Self { before, after, scatter, is_noise_known: true };
        let whole = sides.wave();
        Self {
            is_noise_known: whole.noise_known && tells_something(whole.noise, whole.before, whole.after),
            ..sides
        }
    }

    /// The change in some cycles, for the average wave.
    pub fn change(&self, before: &Grouped, after: &Grouped) -> Change {
        let (before, after) = (self.before.per_wave(before), self.after.per_wave(after));
        let noise = match self.scatter {
            Scatter::Runs => before.pooled_margin(&after),
            Scatter::Workgroups => before.margin().zip(after.margin()).map(|(one, other)| one.hypot(other)),
        };
        Change::new(before.mean, after.mean, noise.filter(|_| self.is_noise_known))
    }

    pub fn wave(&self) -> Change {
        self.change(&self.before.causes.iter().sum(), &self.after.causes.iter().sum())
    }

    pub fn duration(&self) -> Option<Change> {
        let (before, after) = (self.before.durations()?, self.after.durations()?);
        let noise = match self.scatter {
            Scatter::Runs => before.pooled_margin(&after),
            Scatter::Workgroups => (self.before.margin_within_run(before.mean))
                .zip(self.after.margin_within_run(after.mean))
                .map(|(one, other)| one.hypot(other)),
        };
        let noise = noise.filter(|&noise| tells_something(noise, before.mean, after.mean));
        Some(Change::new(before.mean, after.mean, noise))
    }
}

/// A noise as large as the time itself only says that there were too few samples.
fn tells_something(noise: f64, before: f64, after: f64) -> bool {
    noise < before.max(after)
}
