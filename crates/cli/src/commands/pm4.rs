//! The command streams that start and stop a trace.

use std::process::ExitCode;

use wavetap::att::{Addresses, Gpu, Plan};
use wavetap::core::{GpuAddress, Target};
use wavetap::report;

use crate::output::{self, Format};
use crate::trace_options::TraceOptions;
use crate::{status, values};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the PM4 command streams that start and stop a trace
    Pm4(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The GPU, such as gfx942; its best-known product gives the number of engines
    #[arg(long, value_name = "gfxNNN")]
    arch: Target,
    /// Where the control buffer lies
    #[arg(long, value_name = "ADDRESS", default_value = "0x6a1200401000", value_parser = values::integer::<u64>)]
    control_address: u64,
    /// Where the trace buffer lies
    #[arg(long, value_name = "ADDRESS", default_value = "0x6b3456e00000", value_parser = values::integer::<u64>)]
    data_address: u64,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    trace: TraceOptions,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Pm4(Arguments { arch, control_address, data_address, format, trace }) = self;
        let gpu = Gpu::usual(arch).map_err(status::usage)?;
        let plan = Plan::new(&gpu, &trace.unchecked()).map_err(status::usage)?;
        let addresses = Addresses { control: GpuAddress(control_address), data: GpuAddress(data_address) };
        let streams = plan.streams(addresses).map_err(status::usage)?;
        plan.cautions().into_iter().for_each(output::warn);

        let title = format!("{arch}, with {}", gpu.shape());
        output::print(|out, style| match format {
            Format::Table => report::pm4::write_text(out, &title, &streams.start, &streams.stop, style),
            Format::Json => report::pm4::write_json(out, &streams.start, &streams.stop),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
