//! What a manifest says of GPUs, code and dispatches.

use std::fmt;

use serde::{Deserialize, Serialize};
use wavetap_core::{GpuAddress, Target};

/// A GPU that the process could use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gpu {
    /// Its place among the GPUs that the process sees, from 0. Trace files carry it as their agent.
    pub index: u32,
    /// Its architecture.
    pub target: Target,
    /// Its product name.
    #[serde(default)]
    pub name: String,
    /// How many shader engines it has.
    #[serde(default)]
    pub shader_engines: u32,
    /// How many compute units it has.
    #[serde(default)]
    pub compute_units: u32,
}

impl Gpu {
    /// A GPU of which no more is known yet.
    pub fn new(index: u32, target: Target) -> Self {
        Self { index, target, name: String::new(), shader_engines: 0, compute_units: 0 }
    }
}

/// A kernel that was dispatched at least once, traced or not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// Its name, demangled.
    pub name: String,
    /// The index of the GPU that ran it.
    pub gpu: u32,
    /// Whether the selection's patterns accept its name.
    pub matched: bool,
}

/// A saved code object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CodeObject {
    /// The id in its load marker and file name, unique within the process.
    pub id: u64,
    /// The index of the GPU that it was loaded on.
    pub gpu: u32,
    /// The architecture of that GPU.
    pub target: Target,
    /// What is added to an ELF address to get the loaded one.
    pub load_address: GpuAddress,
    /// Its loaded size in bytes.
    pub load_size: u64,
    /// Where the runtime loaded it from.
    #[serde(default)]
    pub uri: String,
    /// Its file in the folder. The recorder names it.
    pub file: String,
}

impl CodeObject {
    /// A code object that is yet to be saved.
    pub fn new(id: u64, gpu: &Gpu, load_address: GpuAddress, load_size: u64) -> Self {
        let (uri, file) = Default::default();
        Self { id, gpu: gpu.index, target: gpu.target, load_address, load_size, uri, file }
    }
}

/// A dispatch that was chosen for tracing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dispatch {
    /// Its number among all dispatches of the process, from 1.
    pub id: u64,
    /// The index of its GPU.
    pub gpu: u32,
    /// The kernel's name, demangled.
    pub kernel: String,
    /// Which launch of that kernel it is, from 1 at the start and after each resume.
    #[serde(default)]
    pub iteration: u64,
    /// The runtime's number for its queue.
    #[serde(default)]
    pub queue: u64,
    /// Work-items in all, along x, y and z.
    #[serde(default)]
    pub grid: [u32; 3],
    /// Work-items in one workgroup.
    #[serde(default)]
    pub workgroup: [u32; 3],
    /// The ids of the code objects that were loaded on its GPU at the time.
    #[serde(default)]
    pub code_objects: Vec<u64>,
    /// The hardware counters that were sampled, in order. A trace does not name them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counters: Vec<String>,
    /// One trace per engine. There is none if it failed, or the program ended before the kernel did.
    #[serde(default)]
    pub engines: Vec<Engine>,
    /// Why the trace, or part of it, could not be taken or saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

impl Dispatch {
    /// A dispatch of which no more is known yet.
    pub fn new(id: u64, gpu: &Gpu, kernel: impl Into<String>) -> Self {
        Self { id, gpu: gpu.index, kernel: kernel.into(), ..Self::default() }
    }
}

/// One shader engine's trace of a dispatch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Engine {
    /// The shader engine.
    pub index: u32,
    /// How its trace ended.
    pub status: EngineStatus,
    /// The size of the trace.
    pub bytes: u64,
    /// Its file in the folder, unless the status is [`EngineStatus::NotSaved`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// How one engine's trace ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EngineStatus {
    /// It ran to the end of the dispatch.
    Complete,
    /// The buffer filled, so the end is missing.
    BufferFull,
    /// The engine could not write to its buffer.
    MemoryError,
    /// The engine did not stop in time.
    Hung,
    /// The file could not be written.
    NotSaved,
    /// A status from a later version.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for EngineStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Complete => "complete",
            Self::BufferFull => "buffer full",
            Self::MemoryError => "memory error",
            Self::Hung => "hung",
            Self::NotSaved => "not saved",
            Self::Unknown => "unknown status",
        })
    }
}
