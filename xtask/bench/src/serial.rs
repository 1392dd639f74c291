//! How much of the work on one trace could be shared among threads.
//!
//! On one thread the decoder makes the same jobs as on many, and marks them with `tracing` spans.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::{Context, Result};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use wavetap_analyze::explain::explain;
use wavetap_analyze::stats::Stats;

use crate::workload::Workload;

/// The machine for which a speed-up is worked out.
pub const CORES: f64 = 16.0;
const SPANS: [&str; 2] = ["parallel", "job"];

#[derive(Clone, Copy, Default)]
pub struct Shares {
    /// Of the time, the part that lay outside any job.
    pub serial: f64,
    /// By Amdahl's law.
    pub speed_up: f64,
    /// The same, if each set of jobs also lasts at least as long as its longest.
    pub speed_up_by_jobs: f64,
}

/// Runs `stats` or `explain` in this process, on one thread.
pub fn shares(command: &str, workload: &Workload) -> Result<Shares> {
    let (timer, started) = (JobTimer::default(), Instant::now());
    let run = || -> Result<()> {
        let capture = workload.options()?.open(&workload.trace)?;
        let dispatch = capture.dispatches.first().context("the trace has a dispatch")?;
        if command == "stats" {
            drop(Stats::of(dispatch))
        } else {
            drop(explain(dispatch))
        }
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    pool.install(|| tracing::subscriber::with_default(timer.clone(), run))?;

    let (total, times) = (started.elapsed().as_secs_f64(), timer.times());
    let serial = total - times.in_jobs;
    Ok(Shares {
        serial: serial / total,
        speed_up: total / (serial + times.in_jobs / CORES),
        speed_up_by_jobs: total / (serial + times.when_shared),
    })
}

/// In seconds.
#[derive(Default)]
struct Times {
    in_jobs: f64,
    when_shared: f64,
    /// These three are of the current set of jobs.
    sum: f64,
    longest: f64,
    started: Option<Instant>,
}

#[derive(Clone, Default)]
struct JobTimer(Arc<Mutex<Times>>);

impl JobTimer {
    fn times(&self) -> MutexGuard<'_, Times> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Subscriber for JobTimer {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_span() && SPANS.contains(&metadata.name())
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        Id::from_u64(1 + u64::from(span.metadata().name() == SPANS[1]))
    }

    fn enter(&self, _: &Id) {
        self.times().started = Some(Instant::now());
    }

    fn exit(&self, span: &Id) {
        let times = &mut *self.times();
        if SPANS[span.into_u64() as usize - 1] == "job" {
            let seconds = times.started.map_or(0.0, |started| started.elapsed().as_secs_f64());
            (times.sum, times.longest) = (times.sum + seconds, times.longest.max(seconds));
        } else {
            times.in_jobs += times.sum;
            times.when_shared += times.longest.max(times.sum / CORES);
            (times.sum, times.longest) = (0.0, 0.0);
        }
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &Event<'_>) {}
}
