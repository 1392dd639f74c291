//! Times a process, and reads its peak memory.

use std::ffi::{OsStr, OsString};
use std::io::read_to_string;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use wait4::Wait4;

use crate::stage::Stage;
use crate::workload::Workload;

const RESET_PEAK_MEMORY: &str = "5";

#[derive(Clone, Copy)]
pub struct Measured {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

pub struct Job {
    program: PathBuf,
    arguments: Vec<OsString>,
    /// It prints its own time, which leaves out starting up.
    times_itself: bool,
}

pub fn beside_this_program(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

impl Job {
    pub fn stage(stage: Stage, workload: &Workload, threads: usize) -> Result<Self> {
        let stage = stage.to_possible_value().context("a stage has a name")?;
        let arguments = ["stage", stage.get_name(), &threads.to_string()].map(OsString::from).into_iter();
        let arguments = arguments.chain(workload.arguments()).collect();
        Ok(Self { program: std::env::current_exe()?, arguments, times_itself: true })
    }

    /// `wavetap stats` or `wavetap explain`.
    pub fn on(command: &str, workload: &Workload, threads: usize) -> Result<Self> {
        let arguments = [command, "--threads", &threads.to_string()].map(OsString::from).into_iter();
        let arguments = arguments.chain(workload.arguments()).collect();
        Ok(Self { program: beside_this_program("wavetap")?, arguments, times_itself: false })
    }

    /// `wavetap` on two threads.
    pub fn command<'a>(arguments: impl IntoIterator<Item = &'a OsStr>) -> Result<Self> {
        let arguments = arguments.into_iter().chain(["--threads=2".as_ref()]).map(OsString::from).collect();
        Ok(Self { program: beside_this_program("wavetap")?, arguments, times_itself: false })
    }

    /// Any other program.
    pub fn of(program: PathBuf, arguments: impl Iterator<Item = OsString>) -> Self {
        Self { program, arguments: arguments.collect(), times_itself: false }
    }

    pub fn with(mut self, flag: &str, value: impl Into<OsString>) -> Self {
        self.arguments.extend([flag.into(), value.into()]);
        self
    }

    fn run(&self) -> Result<Measured> {
        let mut command = Command::new(&self.program);
        let stdout = if self.times_itself { Stdio::piped() } else { Stdio::null() };
        command.args(&self.arguments).stdout(stdout).stderr(Stdio::null());
        // A child's peak starts at its parent's, which making the synthetic traces has raised.
        let _ = std::fs::write("/proc/self/clear_refs", RESET_PEAK_MEMORY);
        let started = Instant::now();
        let mut child = command.spawn()?;
        let printed = child.stdout.take().map(read_to_string).transpose()?.unwrap_or_default();
        let ended = child.wait4()?;
        let elapsed = started.elapsed().as_secs_f64();
        ensure!(ended.status.success(), "{command:?} ended with {}", ended.status);
        let seconds = if self.times_itself { printed.trim().parse()? } else { elapsed };
        let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        Ok(Measured { seconds, cpu_seconds, peak_megabytes: ended.rusage.maxrss as f64 / 1e6 })
    }
}

/// For each job, its least time and its greatest memory.
pub fn best_of<'a>(rounds: usize, jobs: impl IntoIterator<Item = &'a Job>) -> Result<Vec<Measured>> {
    let jobs: Vec<_> = jobs.into_iter().collect();
    let mut best = vec![
        Measured { seconds: f64::INFINITY, cpu_seconds: f64::INFINITY, peak_megabytes: 0.0 };
        jobs.len()
    ];
    for _ in 0..rounds {
        for (job, best) in jobs.iter().zip(&mut best) {
            let Measured { seconds, cpu_seconds, peak_megabytes } = job.run()?;
            *best = Measured {
                seconds: best.seconds.min(seconds),
                cpu_seconds: best.cpu_seconds.min(cpu_seconds),
                peak_megabytes: best.peak_megabytes.max(peak_megabytes),
            };
        }
    }
    Ok(best)
}
