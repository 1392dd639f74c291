//! The flags that say what the hardware traces.

use wavetap::att::{Counter, Options};

use crate::{status, values};

#[derive(clap::Args)]
#[command(next_help_heading = "What the hardware traces")]
pub struct TraceOptions {
    /// The CU (on RDNA, the WGP) of each engine whose instructions are traced
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::integer::<u32>)]
    target_cu: u32,
    /// One bit for each shader engine to trace
    #[arg(long, value_name = "MASK", default_value = "0x1", value_parser = values::integer::<u64>)]
    se_mask: u64,
    /// On gfx9 a mask of four SIMDs; on RDNA its low two bits number one SIMD
    #[arg(long, value_name = "S", default_value = "0xf", value_parser = values::integer::<u32>)]
    simd: u32,
    /// Device memory for all traced engines together
    #[arg(long, value_name = "BYTES", default_value = "256M", value_parser = values::size)]
    buffer_size: u64,
    /// Record only when waves start and end
    #[arg(long)]
    occupancy: bool,
    /// On gfx9, sample an SQ counter, such as SQ_INSTS_MFMA (up to eight)
    #[arg(long = "counter", value_name = "NAME[:SIMDS]", value_delimiter = ',')]
    counters: Vec<Counter>,
    /// On gfx9, sample the counters that show how busy each kind of unit is
    #[arg(long)]
    activity: bool,
    /// How often counters are sampled, from 1 (most often) to 32
    #[arg(long, value_name = "N", default_value = "8", value_parser = values::integer::<u32>)]
    counter_period: u32,
    /// Record the constant-rate clock, so that cycles can be turned into time
    #[arg(long)]
    clock_markers: bool,
}

impl TraceOptions {
    /// The options as given, not yet checked.
    pub fn unchecked(&self) -> Options {
        let mut options = Options::default();
        options.target_cu = self.target_cu;
        options.engine_mask = self.se_mask;
        options.simd = self.simd;
        options.buffer_size = self.buffer_size;
        options.occupancy_only = self.occupancy;
        options.counters.clone_from(&self.counters);
        options.activity = self.activity;
        options.counter_period = self.counter_period;
        options.clock_markers = self.clock_markers;
        options
    }

    /// The options, unless no GPU accepts them.
    #[allow(dead_code)]
    pub fn options(&self) -> anyhow::Result<Options> {
        let options = self.unchecked();
        options.check().map_err(status::usage)?;
        Ok(options)
    }
}
