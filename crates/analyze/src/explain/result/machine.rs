//! Results about the GPU's units.

use std::fmt;

use serde::Serialize;

/// One SIMD whose waves were traced in detail.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Simd {
    /// The shader engine.
    pub engine: u32,
    /// The compute unit, or the WGP on gfx10 and later.
    pub cu: u8,
    /// The SIMD within it.
    pub simd: u8,
    /// The waves that ran on it.
    pub waves: u64,
    /// The cycles in which it held at least one of them.
    pub resident_cycles: u64,
    /// The cycles in which one of them was issuing, or the matrix unit was busy.
    pub busy_cycles: u64,
    /// The cycles of matrix work issued on it.
    pub matrix_cycles: u64,
}

/// The speed of the shader clock, measured against the realtime clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Clock {
    /// Shader cycles in a microsecond, which is the clock in MHz.
    pub cycles_per_microsecond: f64,
    /// Whether the trace does not give the realtime clock's frequency, so that 100 MHz was assumed.
    pub reference_assumed: bool,
}

impl Clock {
    /// A number of cycles in microseconds.
    pub fn microseconds(self, cycles: f64) -> f64 {
        cycles / self.cycles_per_microsecond
    }
}

/// How well the matrix unit was fed during some part of the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MatrixUse {
    /// Matrix instructions executed.
    pub instructions: u64,
    /// The cycles for which they keep the unit busy.
    pub busy_cycles: u64,
    /// Busy cycles over wave cycles. It is low when waves share a SIMD.
    pub efficiency_per_wave: f64,
    /// Busy cycles over the cycles in which a SIMD had any wave there.
    pub efficiency_per_simd: f64,
}

/// The use of the matrix unit over the whole kernel.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Matrix {
    /// The totals.
    #[serde(flatten)]
    pub total: MatrixUse,
    /// The lowest and the highest efficiency of a single wave.
    pub wave_efficiency_range: (f64, f64),
    /// The opcodes that ran, the busiest first.
    pub opcodes: Vec<MatrixOpcode>,
}

/// One matrix opcode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MatrixOpcode {
    /// Its mnemonic.
    pub mnemonic: String,
    /// How often it ran.
    pub hits: u64,
    /// The cycles for which one execution keeps the unit busy.
    pub cycles: u32,
    /// Whether that figure has been checked against real traces.
    pub checked: bool,
    /// The fewest cycles in this trace from its issue to that of the same wave's next matrix instruction.
    /// It can be 4 too low for a scaled MFMA, whose issue the decoder may date back to its scale operands.
    /// From gfx11 on it says little, as several instructions issue ahead of the unit.
    pub least_spacing: Option<u64>,
}

/// Resident waves on all compute units of the traced shader engines.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Occupancy {
    /// The waves that were seen to start.
    pub waves: u64,
    /// Those of them that were not seen to end.
    pub unfinished_waves: u64,
    /// The SIMDs that held any.
    pub simds: u64,
    /// The cycles from the first start to the last end, on the engine that took longest.
    pub duration_cycles: u64,
    /// The same for each engine that ran a wave.
    pub engine_cycles: Vec<u64>,
    /// The mean number of waves on one of those SIMDs.
    pub mean_waves_per_simd: f64,
    /// The most waves that one SIMD held at once.
    pub peak_waves_per_simd: u32,
    /// The mean waves per SIMD in equal steps of the duration. Each engine is timed from its first start.
    pub waves_per_simd_over_time: Vec<f64>,
    /// The end of the grid.
    pub tail: Tail,
}

/// The final stretch in which fewer than three quarters of the peak number of waves were resident.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Tail {
    /// Its length.
    pub cycles: u64,
    /// The mean number of resident waves during it, as a share of the peak.
    pub fill: f64,
    /// Its unfilled part, as a share of the duration.
    pub lost: f64,
}

/// What one wave or workgroup needs. A figure is absent if neither the trace nor the code gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Resources {
    /// Vector registers per wave, accumulation registers included.
    pub vgprs: Option<u32>,
    /// Scalar registers per wave.
    pub sgprs: Option<u32>,
    /// LDS per workgroup.
    pub lds_bytes: Option<u32>,
    /// Scratch memory per lane.
    pub scratch_bytes: Option<u32>,
    /// Scratch instructions executed.
    pub scratch_instructions: u64,
    /// Threads per workgroup.
    pub workgroup_size: Option<u32>,
    /// Lanes per wave.
    pub wave_size: Option<u32>,
    /// How many waves each resource allows on a SIMD, the tightest first.
    pub limits: Vec<Limit>,
}

/// How many waves one resource allows on a SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Limit {
    /// The resource.
    pub resource: Resource,
    /// The waves that it allows.
    pub waves_per_simd: u32,
    /// The most registers or bytes that would allow more waves, if there are slots for more.
    pub next_step_at: Option<u32>,
}

/// Something that a SIMD can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Resource {
    /// The hardware's wave slots.
    WaveSlots,
    /// Vector registers.
    Vgprs,
    /// The local data share.
    Lds,
    /// Scalar registers.
    Sgprs,
}

impl fmt::Display for Resource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::WaveSlots => "wave slots",
            Self::Vgprs => "VGPRs",
            Self::Lds => "LDS",
            Self::Sgprs => "SGPRs",
        })
    }
}

/// One streamed performance counter, over all compute units.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Counter {
    /// Its position in the list of counters that was asked for.
    pub index: usize,
    /// Its name, if the capture has it.
    pub name: Option<String>,
    /// The sum of its samples.
    pub total: u64,
    /// Its largest sample.
    pub peak: u64,
}

/// One value that the kernel wrote with `s_ttracedata`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Marker {
    /// The value, or none for all those beyond the first 256 distinct ones.
    pub value: Option<u64>,
    /// How often it was written.
    pub count: u64,
    /// The mean number of cycles until the next marker from the same wave slot.
    pub mean_cycles_to_next: Option<f64>,
}
