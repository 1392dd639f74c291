//! The flags that say what the hardware traces. Each also takes rocprofv3's spelling.

use wavetap::att::{Counter, InvalidOption, Options};

use crate::values;

/// An alias, so that clap takes one flag's list for a single value.
type Counters = Vec<Counter>;

#[derive(clap::Args)]
#[command(next_help_heading = "What the hardware traces")]
pub struct TraceOptions {
    /// The CU (on RDNA, the WGP) of each engine whose instructions are traced [default: 1, unless it is fused off]
    #[arg(long, value_name = "N", value_parser = values::integer::<u32>)]
    #[arg(visible_alias = "att-target-cu")]
    target_cu: Option<u32>,
    /// One bit for each shader engine to trace [default: 0x1, unless it is fused off]
    #[arg(long, value_name = "MASK", value_parser = values::integer::<u64>)]
    #[arg(visible_alias = "att-shader-engine-mask")]
    se_mask: Option<u64>,
    /// On gfx9 a mask of four SIMDs; on RDNA its low two bits number one SIMD
    #[arg(long, value_name = "S", default_value = "0xf", value_parser = values::integer::<u32>)]
    #[arg(visible_alias = "att-simd-select")]
    simd: u32,
    /// Device memory for all traced engines together
    #[arg(long, value_name = "BYTES", default_value = "256M", value_parser = values::size)]
    #[arg(visible_alias = "att-buffer-size")]
    buffer_size: u64,
    /// Record only when waves start and end
    #[arg(long)]
    occupancy: bool,
    /// On gfx9, sample an SQ counter, such as SQ_INSTS_MFMA (up to eight)
    #[arg(long = "counter", value_name = "NAME[:SIMDS]", value_parser = counters)]
    #[arg(visible_alias = "att-perfcounters")]
    counters: Vec<Counters>,
    /// On gfx9, sample the counters that show how busy each kind of unit is
    #[arg(long)]
    activity: bool,
    /// How often counters are sampled, from 1 (most often) to 32
    #[arg(long, value_name = "N", default_value = "8", value_parser = values::integer::<u32>)]
    #[arg(visible_alias = "att-perfcounter-ctrl")]
    counter_period: u32,
    /// Record the constant-rate clock, so that cycles can be turned into time
    #[arg(long)]
    clock_markers: bool,
    /// rocprofv3's spelling of --activity --counter-period N
    #[arg(long, value_name = "N", value_parser = values::integer::<u32>, conflicts_with = "counter_period")]
    att_activity: Option<u32>,
    /// On gfx9, count on the target CU alone
    #[arg(long, visible_alias = "att-perfcounter-target-only")]
    count_target_only: bool,
}

impl TraceOptions {
    /// The options as given, not yet checked.
    pub fn unchecked(&self) -> Options {
        let mut options = Options::default();
        options.target_cu = self.target_cu.unwrap_or(options.target_cu);
        options.engine_mask = self.se_mask.unwrap_or(options.engine_mask);
        options.simd = self.simd;
        options.buffer_size = self.buffer_size;
        options.occupancy_only = self.occupancy;
        options.counters = self.counters.concat();
        options.activity = self.activity || self.att_activity.is_some();
        options.counter_period = self.att_activity.unwrap_or(self.counter_period);
        if self.count_target_only {
            options.counter_cu_mask = 1_u32.unbounded_shl(options.target_cu);
        }
        options.clock_markers = self.clock_markers;
        options
    }

    /// The parts of the place that were given, and so do not move.
    #[cfg(target_os = "linux")]
    pub fn pinned(&self) -> wavetap::launch::record::Pinned {
        let mut pinned = wavetap::launch::record::Pinned::default();
        (pinned.engines, pinned.cu) = (self.se_mask.is_some(), self.target_cu.is_some());
        pinned
    }

    /// The options, unless no GPU accepts them.
    #[cfg(target_os = "linux")]
    pub fn options(&self) -> anyhow::Result<Options> {
        let mut options = self.unchecked();
        // To rocprofv3, a period of 0 means no counters.
        if options.counter_period == 0 && options.counters.is_empty() && !options.activity {
            options.counter_period = Options::default().counter_period;
        }
        options.check().map_err(crate::status::usage)?;
        Ok(options)
    }
}

/// rocprofv3 takes commas or spaces between the names.
fn counters(list: &str) -> Result<Counters, InvalidOption> {
    list.split([',', ' ']).filter(|name| !name.is_empty()).map(str::parse).collect()
}
