//! One module per command. Those that run programs on a GPU are for Linux, as ROCm is.

#[cfg(target_os = "linux")]
mod catch;
mod crash;
mod demo;
mod disasm;
#[cfg(target_os = "linux")]
mod doctor;
mod explain;
mod export;
mod listing;
mod manual;
mod one_dispatch;
mod pm4;
#[cfg(target_os = "linux")]
mod record;
mod stats;
mod tokens;
#[cfg(target_os = "linux")]
mod trigger;
mod view;
mod wave;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Demo(demo::Command),
    #[command(flatten)]
    Stats(stats::Command),
    #[command(flatten)]
    Explain(explain::Command),
    #[command(flatten)]
    Listing(listing::Command),
    #[command(flatten)]
    Wave(wave::Command),
    #[command(flatten)]
    View(view::Command),
    #[command(flatten)]
    Export(export::Command),
    #[cfg(target_os = "linux")]
    #[command(flatten)]
    Record(record::Command),
    #[cfg(target_os = "linux")]
    #[command(flatten)]
    Trigger(trigger::Command),
    #[cfg(target_os = "linux")]
    #[command(flatten)]
    Catch(catch::Command),
    #[command(flatten)]
    Crash(crash::Command),
    #[command(flatten)]
    Tokens(tokens::Command),
    #[command(flatten)]
    Disasm(disasm::Command),
    #[command(flatten)]
    Pm4(pm4::Command),
    #[cfg(target_os = "linux")]
    #[command(flatten)]
    Doctor(doctor::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Stats(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Listing(command) => command.run(),
            Self::Wave(command) => command.run(),
            Self::View(command) => command.run(),
            Self::Export(command) => command.run(),
            #[cfg(target_os = "linux")]
            Self::Record(command) => command.run(),
            #[cfg(target_os = "linux")]
            Self::Trigger(command) => command.run(),
            #[cfg(target_os = "linux")]
            Self::Catch(command) => command.run(),
            Self::Crash(command) => command.run(),
            Self::Tokens(command) => command.run(),
            Self::Disasm(command) => command.run(),
            Self::Pm4(command) => command.run(),
            #[cfg(target_os = "linux")]
            Self::Doctor(command) => command.run(),
            Self::Manual(command) => command.run(),
        }
    }
}
