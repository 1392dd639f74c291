//! Core files.

use std::path::PathBuf;
use std::process::ExitCode;

use wavetap::core::GpuAddress;
use wavetap::crash::{Crash, CrashError, Options, WaveContents, WaveName};
use wavetap::dbgapi::{CoreError, Damage, WaveId};
use wavetap::report::crash::Extent;

use crate::output::{self, Format};
use crate::status::{self, Advise};

const MOST_WARNINGS_PER_RANK: usize = 8;
const NAME_THE_CORES: &str = "name the core.<pid> and gpucore.<pid> that the program left, or their folder";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say which kernel and line crashed, from GPU core files
    Crash(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Host cores, GPU cores, merged cores (also .gz or .zst) or folders of them; a partner beside a core is found
    #[arg(required = true, value_name = "CORE")]
    cores: Vec<PathBuf>,
    /// The address in the runtime's "Memory access fault" message; repeat it for each rank, in any order
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    fault_address: Vec<GpuAddress>,
    /// Show this wave's registers, LDS and scratch
    #[arg(long, value_name = "N")]
    wave: Option<u32>,
    /// The process that --wave is in, as the report numbers them [default: 0]
    #[arg(long, value_name = "N", requires = "wave")]
    rank: Option<usize>,
    /// Show only this lane of the wave's vector registers and scratch
    #[arg(long, value_name = "N", requires = "wave")]
    lane: Option<u32>,
    /// Where to look for the program and its libraries, if they have moved
    #[arg(long, value_name = "DIR")]
    code_dir: Vec<PathBuf>,
    /// How many groups of waves to show
    #[arg(long, value_name = "N", default_value_t = Extent::default().top)]
    top: usize,
    /// Give the details of running waves too
    #[arg(long)]
    running: bool,
    /// Look for waves even if the runtime or firmware is of an unknown version
    #[arg(long)]
    force: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Crash(arguments) = self;
        let mut options = Options::default();
        options.more_fault_addresses.clone_from(&arguments.fault_address);
        options.code_folders.clone_from(&arguments.code_dir);
        options.read.force = arguments.force;
        match arguments.wave {
            Some(id) => show_wave(
                &arguments,
                WaveName { rank: arguments.rank.unwrap_or(0), id: WaveId(id) },
                &options,
            )?,
            None => show_crash(&arguments, &options)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Examines the cores that a program has just left, and warns of what they lack.
#[cfg(target_os = "linux")]
pub fn after_fault(cores: &[PathBuf], fault_address: Option<GpuAddress>) -> anyhow::Result<Crash> {
    let mut options = Options::default();
    options.fault_address = fault_address;
    examine(cores, &options)
}

fn show_crash(arguments: &Arguments, options: &Options) -> anyhow::Result<()> {
    let crash = examine(&arguments.cores, options)?;
    let mut extent = Extent::default();
    (extent.top, extent.running) = (arguments.top, arguments.running);
    match arguments.format {
        Format::Json => output::print_json(&crash),
        Format::Table => {
            output::print(|out, style| wavetap::report::crash::write(out, &crash, extent, style))
        }
    }
}

fn show_wave(arguments: &Arguments, name: WaveName, options: &Options) -> anyhow::Result<()> {
    let wave = WaveContents::read(&arguments.cores, name, options)
        .advise("without --wave, the report lists the waves")?;
    if let Some(lane) = arguments.lane.filter(|&lane| lane >= wave.summary.lane_count) {
        return Err(status::usage(format!(
            "there is no lane {lane}; the wave has {}",
            wave.summary.lane_count
        )));
    }
    match arguments.format {
        Format::Json => output::print_json(&serde_json::json!({ "waves": [wave] })),
        Format::Table => {
            output::print(|out, style| wavetap::report::crash::write_wave(out, &wave, arguments.lane, style))
        }
    }
}

fn examine(cores: &[PathBuf], options: &Options) -> anyhow::Result<Crash> {
    let crash = match Crash::examine(cores, options) {
        Ok(crash) => crash,
        Err(error) => {
            let advice = advice_on_error(&error);
            return Err(error).advise(advice);
        }
    };
    crash.unreadable.iter().chain(&crash.disassembler_problem).for_each(output::warn);
    let mut advice = Vec::new();
    for (index, rank) in crash.ranks.iter().enumerate() {
        let prefix = if crash.ranks.len() > 1 { format!("rank {index}: ") } else { String::new() };
        let problems: Vec<_> = rank
            .damage
            .iter()
            .map(ToString::to_string)
            .chain(rank.missing_code.clone())
            .chain(rank.code_damage.clone())
            .collect();
        problems
            .iter()
            .take(MOST_WARNINGS_PER_RANK)
            .for_each(|problem| output::warn(format!("{prefix}{problem}")));
        if problems.len() > MOST_WARNINGS_PER_RANK {
            output::warn(format!(
                "{prefix}and {} more; --format json lists all",
                problems.len() - MOST_WARNINGS_PER_RANK
            ));
        }
        advice.extend(rank.damage.iter().filter_map(|damage| advice_on_damage(damage, options)));
        if rank.lacks_code_files {
            advice.push("for names and source lines, copy that file beside the core, or name its folder with --code-dir");
        }
        if rank.agents.iter().any(|agent| !agent.ttmp_setup)
            && rank.dispatches.is_empty()
            && !crash.waves.is_empty()
        {
            advice.push("the waves do not know their dispatch and workgroup; run with HSA_ENABLE_DEBUG=1 to record them");
        }
    }
    if crash.fault_address.is_none() && crash.groups.iter().any(|group| !group.in_flight.is_empty()) {
        advice.push("for a surer answer, give the address from the \"Memory access fault\" message as --fault-address");
    }
    advice.sort_unstable();
    advice.dedup();
    advice.into_iter().for_each(output::help);
    Ok(crash)
}

fn advice_on_error(error: &CrashError) -> &'static str {
    match error {
        CrashError::Core(error @ CoreError::Io { .. }) => {
            error.refusal().map_or(NAME_THE_CORES, |refusal| refusal.advice())
        }
        CrashError::Core(CoreError::Compressed { .. }) => {
            "unpack it first; `coredumpctl dump -o core` does that for systemd's"
        }
        CrashError::Core(CoreError::NoGpuState { .. }) | CrashError::NoCores => {
            "name the gpucore.<pid> or core.<pid>.gpu too; the runtime writes it only under `ulimit -c unlimited`"
        }
        CrashError::Core(CoreError::NoNote { .. }) => {
            "run again under `ulimit -c unlimited`, with room on the disk"
        }
        CrashError::Core(CoreError::Note { .. }) => {
            "the file is damaged, or from a ROCm that this wavetap does not know; try rocgdb"
        }
        _ => NAME_THE_CORES,
    }
}

fn advice_on_damage(damage: &Damage, options: &Options) -> Option<&'static str> {
    match damage {
        Damage::NoHostMemory { .. } => Some(
            "name the host core too, or put it beside the GPU core. It is written under `ulimit -c unlimited`, to where \
             /proc/sys/kernel/core_pattern says; from systemd, get it with `coredumpctl dump PID -o core.PID`",
        ),
        Damage::CutShort { .. } => Some("run again under `ulimit -c unlimited`, with room on the disk"),
        Damage::UnknownRuntime { .. } | Damage::RuntimeDisabled { .. } | Damage::NoDebugSupport { .. }
            if !options.read.force =>
        {
            Some("--force looks for waves all the same, but may misread them")
        }
        _ => None,
    }
}

/// The runtime prints a null address as `(nil)`.
fn parse_address(text: &str) -> Result<GpuAddress, String> {
    wavetap::core::number::parse_hex(if text == "(nil)" { "0" } else { text })
        .map(GpuAddress)
        .ok_or_else(|| "expected a hexadecimal address such as 0x7f3a40201000".to_owned())
}
