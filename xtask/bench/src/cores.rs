//! `stats` and `explain` on one large trace: what a second thread gives, and what more would.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::measure::{Job, best_of};
use crate::scale::{GIBIBYTE, Repeatable};
use crate::serial::{self, CORES};
use crate::workload::{REAL, Workload};

const BYTES: usize = GIBIBYTE / 4;

pub fn run(scratch: &Path, rounds: usize, wanted: &str) -> Result<()> {
    println!(
        "\n{:24} {:8} {:>8} {:>8} {:>8} {:>8} {:>10} {:>8}",
        format!("{} MiB of", BYTES >> 20),
        "command",
        "MB/s",
        "on two",
        "peak MB",
        "serial",
        format!("on {CORES}"),
        "by jobs"
    );
    let real = [REAL[0], REAL[1], REAL[3]].into_iter().filter(|[name, ..]| name.contains(wanted));
    for source in real.filter_map(Workload::real) {
        let folder = tempfile::tempdir_in(scratch)?;
        let workload = Repeatable::dispatches(source)?.write(&folder.path().join("trace"), 1, BYTES)?;
        let megabytes = fs::metadata(workload.trace.join("se0.att"))?.len() as f64 / 1e6;
        for command in ["stats", "explain"] {
            let results =
                best_of(rounds, &[Job::on(command, &workload, 1)?, Job::on(command, &workload, 2)?])?;
            let (one, two, shares) = (results[0], results[1], serial::shares(command, &workload)?);
            println!(
                "{:24} {command:8} {:8.0} {:8.2} {:8.0} {:7.1}% {:10.1} {:8.1}",
                workload.name,
                megabytes / one.seconds,
                one.seconds / two.seconds,
                two.peak_megabytes,
                100.0 * shares.serial,
                shares.speed_up,
                shares.speed_up_by_jobs
            );
        }
    }
    Ok(())
}
