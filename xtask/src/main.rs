//! Tests, generators, benchmarks and packaging: `cargo xtask --help`.
#![forbid(unsafe_code)]

mod shell;
mod suites;
mod tasks;
mod tools;

use clap::Parser;

/// Tests, generators, benchmarks and packaging.
#[derive(Parser)]
#[command(name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    command: tasks::Command,
}

fn main() -> anyhow::Result<()> {
    Arguments::parse().command.run()
}
