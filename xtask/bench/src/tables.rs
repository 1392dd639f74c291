//! Python's `.table("instructions")` beside the Parquet export, both from one wheel.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::measure::{Job, best_of};
use crate::scale::{GIBIBYTE, Repeatable};
use crate::workload::{REAL, Workload};

/// For sixteen times the trace.
const MOST_MEMORY_GROWTH: f64 = 1.5;

/// Its arguments are the command's: any `--code=ID=FILE`, and the folder.
const READ_ALL: &str = "
import sys, pyarrow, wavetap
*flags, folder = sys.argv[1:]
code = {int(id): file for _, id, file in (flag.split('=', 2) for flag in flags)}
table = wavetap.open(folder, code=code).table('instructions')
assert sum(batch.num_rows for batch in pyarrow.RecordBatchReader.from_stream(table))
";

pub fn run(scratch: &Path, environment: &Path) -> Result<()> {
    let source = Repeatable::dispatches(Workload::real(REAL[0]).context("this needs the corpus")?)?;
    println!("\n{:10} {:>6} {:>9} {:>11} {:>8}", "way", "MiB", "seconds", "CPU seconds", "peak MB");
    let mut peaks = Vec::new();
    for bytes in [GIBIBYTE / 16, GIBIBYTE] {
        let folder = tempfile::tempdir_in(scratch)?;
        let workload = source.write(&folder.path().join("trace"), 1, bytes)?;
        let job = |program, words: &[&str]| {
            let arguments = words.iter().map(OsString::from).chain(workload.arguments());
            Job::of(environment.join("bin").join(program), arguments)
        };
        let export = job("wavetap", &["export", "--to=parquet"]).with("-o", folder.path().join("tables"));
        let results = best_of(1, &[job("python", &["-c", READ_ALL]), export])?;
        for (way, result) in ["table()", "export"].iter().zip(&results) {
            let (seconds, cpu, peak) = (result.seconds, result.cpu_seconds, result.peak_megabytes);
            println!("{way:10} {:6} {seconds:9.1} {cpu:11.1} {peak:8.1}", bytes >> 20);
        }
        ensure!(results[0].seconds <= results[1].seconds, "the stream is slower than the export");
        peaks.push(results[0].peak_megabytes);
    }
    ensure!(peaks[1] <= peaks[0] * MOST_MEMORY_GROWTH, "the stream's memory grows with the trace");
    Ok(())
}
