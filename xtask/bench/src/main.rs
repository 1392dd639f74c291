//! The measurements behind `cargo xtask bench`.
//!
//! Each one runs in a process of its own, so that its peak memory is its own. Those that are compared take
//! turns, and the best round counts, since a shared machine only ever adds time.

mod cores;
mod growth;
mod library;
mod measure;
mod scale;
mod serial;
mod stage;
mod synthetic;
mod tables;
mod workload;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::measure::{Job, best_of};
use crate::stage::Stage;
use crate::workload::Workload;

/// Time the decoder and the commands
#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Arguments {
    /// Run this part alone
    part: Option<Part>,
    /// Also time this library, which has AMD's decoder interface
    #[arg(long, value_name = "LIBRARY")]
    peer: Option<PathBuf>,
    /// For tables: a virtual environment that has wavetap's wheel and pyarrow
    #[arg(long, value_name = "DIR", required_if_eq("part", "tables"))]
    environment: Option<PathBuf>,
    /// Only the workloads whose name contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// How often each measurement is made
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    #[command(subcommand)]
    child: Option<stage::Child>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Each stage of decoding, on each generation
    Stages,
    /// `stats` on two threads, and on a gibibyte
    Scale,
    /// `stats` and `explain` on one large trace: two threads, and the serial share
    Cores,
    /// `explain`, `diff` and an export on ten times the code, dispatches or trace
    Growth,
    /// Python's Arrow stream beside the Parquet export, on a gibibyte
    Tables,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(child) = arguments.child {
        return child.run();
    }
    let scratch = tempfile::tempdir()?;
    let wants = |part| arguments.part.is_none_or(|wanted| wanted == part);
    if wants(Part::Stages) {
        println!(
            "{:24} {:18} {:>7} {:>8} {:>9} {:>8}",
            "trace", "stage", "threads", "MB/s", "ns/instr", "peak MB"
        );
        for workload in Workload::all(scratch.path(), arguments.only.as_deref().unwrap_or(""))? {
            stages(&workload, &arguments)?;
        }
    }
    if wants(Part::Scale) {
        scale::run(scratch.path(), arguments.rounds)?;
    }
    if wants(Part::Cores) {
        cores::run(scratch.path(), arguments.rounds, arguments.only.as_deref().unwrap_or(""))?;
    }
    if wants(Part::Growth) {
        growth::run(scratch.path(), arguments.rounds)?;
    }
    if let Some(environment) = arguments.environment.filter(|_| wants(Part::Tables)) {
        tables::run(scratch.path(), &environment)?;
    }
    Ok(())
}

fn stages(workload: &Workload, arguments: &Arguments) -> Result<()> {
    let library =
        |path: PathBuf| Job::stage(Stage::Library, workload, 1).map(|job| job.with("--library", path));
    let mut rows = vec![
        ("lengths alone", 1, Job::stage(Stage::Lengths, workload, 1)?),
        ("tokens", 1, Job::stage(Stage::Tokens, workload, 1)?),
    ];
    for (name, stage) in [("waves", Stage::Waves), ("waves with PCs", Stage::Pcs)] {
        rows.push((name, 1, Job::stage(stage, workload, 1)?));
        rows.push((name, 2, Job::stage(stage, workload, 2)?));
    }
    rows.push(("C interface", 1, library(measure::beside_this_program("librocprof_trace_decoder.so")?)?));
    if let Some(peer) = &arguments.peer {
        rows.push(("peer", 1, library(peer.canonicalize()?)?));
    }
    rows.push(("stats command", 1, Job::on("stats", workload, 1)?));
    rows.push(("stats command", 2, Job::on("stats", workload, 2)?));

    let (bytes, instructions) = workload.size()?;
    let results = best_of(arguments.rounds, rows.iter().map(|(_, _, job)| job))?;
    for ((stage, threads, _), result) in rows.iter().zip(results) {
        let (rate, each) = (bytes as f64 / 1e6 / result.seconds, result.seconds * 1e9 / instructions as f64);
        println!(
            "{:24} {stage:18} {threads:7} {rate:8.0} {each:9.1} {:8.1}",
            workload.name, result.peak_megabytes
        );
    }
    Ok(())
}
