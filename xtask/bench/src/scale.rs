//! The whole `stats` command on two threads, and on very large traces.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use wavetap_decode::{TokenKind, Tokens};

use crate::measure::{Job, best_of};
use crate::synthetic;
use crate::workload::{REAL, Workload};

pub const GIBIBYTE: usize = 1 << 30;
const HEADER_BYTES: usize = 8;
const ENGINES: usize = 16;

/// A workload, and a part of its trace that can be repeated.
pub struct Repeatable {
    workload: Workload,
    trace: Vec<u8>,
    body: Range<usize>,
}

impl Repeatable {
    /// All behind the header: the same dispatch again and again.
    pub fn dispatches(workload: Workload) -> Result<Self> {
        let trace = fs::read(&workload.trace)?;
        Ok(Self { workload, body: HEADER_BYTES..trace.len(), trace })
    }

    /// The second round of the synthetic kernel, whose waves then last for the whole trace.
    fn laps(workload: Workload) -> Result<Self> {
        let trace = fs::read(&workload.trace)?;
        let start_of = |round: i64| {
            let mut issues = Tokens::new(&trace[..])?
                .map_while(Result::ok)
                .filter(|token| token.kind() == TokenKind::Issue);
            let first = issues.find(|token| token.time().0 >= round * synthetic::ROUND_CYCLES);
            first.map(|token| token.bit_offset() as usize / 8).context("the trace has that round")
        };
        Ok(Self { workload, body: start_of(1)?..start_of(2)?, trace })
    }

    /// A folder of `files` traces, each of at least `bytes`.
    pub fn write(&self, folder: &Path, files: usize, bytes: usize) -> Result<Workload> {
        fs::create_dir(folder)?;
        for engine in 0..files {
            let mut file = File::create(folder.join(format!("se{engine}.att")))?;
            file.write_all(&self.trace[..self.body.start])?;
            (0..bytes.div_ceil(self.body.len()))
                .try_for_each(|_| file.write_all(&self.trace[self.body.clone()]))?;
            file.write_all(&self.trace[self.body.end..])?;
            file.sync_all()?;
        }
        Ok(Workload { trace: folder.to_owned(), ..self.workload.clone() })
    }
}

pub fn run(scratch: &Path, rounds: usize) -> Result<()> {
    let real = [REAL[0], REAL[3]].into_iter().filter_map(Workload::real).map(Repeatable::dispatches);
    let persistent = Repeatable::laps(synthetic::workload(synthetic::TARGETS[0], scratch)?);
    println!(
        "\n{:24} {:18} {:>7} {:>8} {:>9} {:>8} {:>8}",
        "stats on", "files", "threads", "MB/s", "seconds", "peak MB", "speed-up"
    );
    for source in real.chain([persistent]) {
        let (source, folder) = (source?, tempfile::tempdir_in(scratch)?);
        for (files, bytes) in [(ENGINES, GIBIBYTE / 64), (1, GIBIBYTE / 10), (1, GIBIBYTE)] {
            let shape = format!("{files} of {} MiB", bytes >> 20);
            let workload = source.write(&folder.path().join(&shape), files, bytes)?;
            let megabytes = (files as u64 * fs::metadata(workload.trace.join("se0.att"))?.len()) as f64 / 1e6;
            let results =
                best_of(rounds, &[Job::on("stats", &workload, 1)?, Job::on("stats", &workload, 2)?])?;
            for (threads, result) in (1..).zip(&results) {
                let (name, seconds, peak) = (&workload.name, result.seconds, result.peak_megabytes);
                let (rate, gain) = (megabytes / seconds, results[0].seconds / seconds);
                println!("{name:24} {shape:18} {threads:7} {rate:8.0} {seconds:9.3} {peak:8.1} {gain:8.2}");
            }
        }
    }
    if let Some(case) = wavetap_testkit::case("gfx950/hipkittens-mul-d2") {
        let workload = Workload { trace: scratch.join("mul"), ..Workload::default() };
        case.copy_to(&workload.trace);
        let result = best_of(rounds, [&Job::on("stats", &workload, 2)?])?[0];
        println!(
            "\nstats on hipkittens-mul-d2: {:.0} ms, {:.0} MB",
            result.seconds * 1e3,
            result.peak_megabytes
        );
    }
    Ok(())
}
