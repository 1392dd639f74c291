//! The facts that findings are drawn from, for one loop or for the whole kernel.

use std::fmt;

use serde::Serialize;

use crate::explain::Distribution;

/// How a loop, with those inside it, or the kernel used the GPU. A *pass* is one wave's iteration of the loop,
/// or one whole wave.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Measures {
    /// What bounds it, if its instructions are known.
    pub bound: Option<Bound>,
    /// Its traffic, if it has vector loads or stores.
    pub memory: Option<MemoryUse>,
    /// The path that takes the addresses of vector memory instructions, scratch included.
    pub address_path: Option<PortUse>,
    /// LDS, if it is used.
    pub lds: Option<PortUse>,
    /// How waves that share a SIMD and a workgroup keep step, if they meet at barriers.
    pub phase: Option<Phase>,
}

/// How near each limit is. Every figure but the cycles is a share from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Bound {
    /// The limit that decides the pace.
    pub limit: Limiter,
    /// Its share, which is one of the five below.
    pub share: f64,
    /// The time in which the matrix unit is busy.
    pub matrix: f64,
    /// The time that issuing takes: for a SIMD's vector ALU, for one wave, or beside the matrix unit, whichever is most.
    pub issue: f64,
    /// The use of memory bandwidth if that is saturated, and otherwise of the address path.
    pub memory: f64,
    /// The time for which LDS would be busy without conflicts.
    pub lds: f64,
    /// The exposed share of the wave cycles, in which the SIMD did nothing.
    pub latency: f64,
    /// The mean cycles of a pass.
    pub cycles: f64,
    /// The cycles that a pass would take with the same work and the same waves, if the busiest unit never paused.
    pub least_cycles: f64,
}

impl Bound {
    /// The share of the busiest unit, which leaves latency aside.
    pub fn busiest(&self) -> f64 {
        self.matrix.max(self.issue).max(self.memory).max(self.lds)
    }
}

/// What can bound a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limiter {
    /// The matrix unit.
    Matrix,
    /// The pace at which instructions issue.
    Issue,
    /// Memory bandwidth, or the address path.
    Memory,
    /// The local data share.
    Lds,
    /// No unit is near its limit, and waves wait.
    Latency,
}

impl fmt::Display for Limiter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Matrix => "the matrix unit",
            Self::Issue => "instruction issue",
            Self::Memory => "memory",
            Self::Lds => "LDS",
            Self::Latency => "latency",
        })
    }
}

/// Vector loads and stores, scratch aside. A trace has no execution masks, so bytes assume full waves.
///
/// A load is *in flight* from its issue to the end of the wait that retires it, which may be longer than it took.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MemoryUse {
    /// The bytes that a pass requests.
    pub bytes_per_pass: f64,
    /// The part of those that it loads.
    pub loaded_bytes_per_pass: f64,
    /// The bytes that a compute unit requests in a cycle.
    pub bytes_per_cycle: f64,
    /// A compute unit's even share of the GPU's peak bandwidth, in the same unit. Cache hits can exceed it.
    pub bandwidth_share: Option<f64>,
    /// Whether that bandwidth is the limit that applies.
    pub saturated: bool,
    /// Whether it is, or requests queue although caches serve some. Hiding latency then only moves the wait.
    pub backed_up: bool,
    /// The mean bytes that a compute unit has in flight.
    pub bytes_in_flight: f64,
    /// The share of the time in which no traced wave of the compute unit has a load in flight.
    pub no_load_in_flight: f64,
    /// The same for a single wave. For the kernel, it counts only the time between one load and the next.
    pub wave_without_load: f64,
    /// How often in a pass a wave waits until it has none.
    pub round_trips: f64,
    /// The mean cycles for which a load or store stalls at issue.
    pub stall_per_access: f64,
    /// Operations for each byte: one for each lane of a vector ALU instruction, and two for each product of a matrix one.
    pub operations_per_byte: f64,
}

/// The use of a port that a compute unit's waves share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PortUse {
    /// The share of the time for which it would be busy without conflicts.
    pub busy: f64,
    /// Its pace while accesses queue, if enough do and all SIMDs are traced.
    pub pace: Option<Pace>,
}

/// The mean cycles from one access to the next while they queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Pace {
    /// As measured.
    pub cycles: f64,
    /// As their widths need.
    pub conflict_free_cycles: f64,
}

/// The phase between the waves of a workgroup that share a SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Phase {
    /// What `lockstep` amounts to.
    pub kind: PhaseKind,
    /// The share of their meetings at which they were at the same barrier instruction.
    pub lockstep: f64,
}

/// The sorts of [`Phase`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PhaseKind {
    /// They run the same part of the code at the same time.
    Lockstep,
    /// They run different parts.
    Staggered,
}

/// How much the waves did, and how the grid filled the GPU.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Work {
    /// The instructions of each traced wave that was seen to end.
    pub instructions_per_wave: Distribution,
    /// The instructions that branches can reach from the kernel's entry, if the code is known.
    pub code_instructions: Option<u64>,
    /// The share of those that any traced wave ran.
    pub code_run: Option<f64>,
    /// The share of a workgroup's lanes that have a thread, if its size is known.
    pub lanes_in_use: Option<f64>,
    /// The grid, if any wave was seen to start.
    pub grid: Option<Grid>,
}

/// The grid against the traced shader engines. From gfx10 on, a unit is a WGP.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Grid {
    /// The compute units that ran a wave.
    pub units_used: u64,
    /// The compute units that those engines have on the usual product, if that is known.
    pub units: Option<u64>,
    /// The waves over the most that were resident at once.
    pub rounds: f64,
}

impl Grid {
    /// The share of the compute units that ran a wave.
    pub fn fill(&self) -> Option<f64> {
        self.units.map(|units| crate::explain::ratio(self.units_used, units))
    }
}
