use serde::{Deserialize, Serialize};

use crate::gpu::MAX_TARGET_CUS;
use crate::{Counter, InvalidOption, counters, layout};

const MAX_COUNTER_PERIOD: u32 = 32;

/// What to trace. The defaults are rocprofv3's. [`Plan::new`](crate::Plan::new) checks them against a GPU.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// The CU (the WGP from gfx10 on) in each selected engine whose instructions are traced.
    pub target_cu: u32,
    /// One bit for each shader engine to trace, counted over all XCCs. Bits past the last are ignored.
    pub engine_mask: u64,
    /// On gfx9 a 4-bit mask of SIMDs. From gfx10 on, its low two bits number one SIMD.
    pub simd: u32,
    /// gfx9: the 2-bit `VM_ID_MASK` field, which says whose waves are traced.
    pub vmid: u32,
    /// gfx9: register values to use as they are. They take the place of `target_cu`, `simd`, `vmid` and
    /// `occupancy_only`. From gfx10 on, only their CU is used.
    pub legacy: Option<LegacyMasks>,
    /// gfx9: whether to start without first waiting for running waves.
    pub concurrent: bool,
    /// Whether to record only when waves start and end, and no instructions.
    pub occupancy_only: bool,
    /// The bytes of device memory that all engines share.
    pub buffer_size: u64,
    /// gfx9: up to eight counters to sample into the trace.
    pub counters: Vec<Counter>,
    /// gfx9: whether to sample, before `counters`, those that show how busy each kind of unit is.
    pub activity: bool,
    /// The CUs that count: the first array's in the low half, the second's in the high half.
    pub counter_cu_mask: u32,
    /// How often counters are sampled, from 1 (most often) to 32.
    pub counter_period: u32,
    /// Whether to record the rate of the constant-rate clock and, on gfx9, its value at start and stop.
    pub clock_markers: bool,
}

/// Raw values for three gfx9 registers. None may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LegacyMasks {
    /// `SQ_THREAD_TRACE_MASK`. Its low four bits are the target CU.
    pub mask: u32,
    /// `SQ_THREAD_TRACE_TOKEN_MASK`.
    pub token_mask: u32,
    /// `SQ_THREAD_TRACE_TOKEN_MASK2`.
    pub token_mask2: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target_cu: 1,
            engine_mask: 1,
            simd: 0xf,
            vmid: 0,
            legacy: None,
            concurrent: false,
            occupancy_only: false,
            buffer_size: 256 << 20,
            counters: Vec::new(),
            activity: false,
            counter_cu_mask: u32::MAX,
            counter_period: 8,
            clock_markers: false,
        }
    }
}

impl Options {
    /// Refuses what no GPU accepts. It is for callers that want to fail before they know the GPU.
    pub fn check(&self) -> Result<(), InvalidOption> {
        if self.target_cu >= MAX_TARGET_CUS {
            return Err(InvalidOption::new(
                "target CU",
                format!("0 to {}", MAX_TARGET_CUS - 1),
                self.target_cu,
            ));
        }
        if self.engine_mask == 0 {
            return Err(InvalidOption::new("shader engine mask", "0x1 or more, to select an engine", "0x0"));
        }
        if !(1..=MAX_COUNTER_PERIOD).contains(&self.counter_period) {
            let range = format!("1 to {MAX_COUNTER_PERIOD}");
            return Err(InvalidOption::new("counter period", range, self.counter_period));
        }
        if self.has_counters() && self.counter_cu_mask == 0 {
            return Err(InvalidOption::new("counter CU mask", "0x1 to 0xffffffff", "0x0"));
        }
        layout::check_minimum(self.buffer_size)?;
        counters::check(&self.counters)?;
        self.legacy.as_ref().map_or(Ok(()), LegacyMasks::check)
    }

    pub(crate) fn has_counters(&self) -> bool {
        self.activity || !self.counters.is_empty()
    }

    pub(crate) fn traced_cu(&self) -> u32 {
        self.legacy.map_or(self.target_cu, |legacy| legacy.mask % MAX_TARGET_CUS)
    }
}

impl LegacyMasks {
    fn check(&self) -> Result<(), InvalidOption> {
        let rules = [
            ("legacy mask", self.mask, 0x50, "non-zero, with bits 4 and 6 clear"),
            ("legacy token mask", self.token_mask, 0xff00_0000, "0x1 to 0xffffff"),
            ("legacy token mask 2", self.token_mask2, 0, "0x1 to 0xffffffff"),
        ];
        match rules.into_iter().find(|&(_, value, forbidden, _)| value == 0 || value & forbidden != 0) {
            Some((option, value, _, expected)) => {
                Err(InvalidOption::new(option, expected, format!("{value:#x}")))
            }
            None => Ok(()),
        }
    }
}
