use serde::{Serialize, Serializer};
use wavetap_core::Target;

use super::{AgentId, Process, next_number};
use crate::Architecture;
use crate::corefile::{AgentEntry, Note};

/// The driver and the firmware support debugging.
const CAN_DEBUG: u32 = 1 << 15 | 1 << 29;
const ALWAYS_FILLS_TTMPS: u32 = 1 << 10;
/// The largest GPU has eight.
const MOST_XCCS: u32 = 64;

bitflags::bitflags! {
    /// What the driver saw go wrong on a queue or an agent. It serialises as a list of names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Exceptions: u64 {
        /// A wave aborted.
        const WAVE_ABORT = 1;
        /// A wave trapped.
        const WAVE_TRAP = 1 << 1;
        /// A wave raised an arithmetic exception.
        const WAVE_MATH_ERROR = 1 << 2;
        /// A wave met an illegal instruction.
        const WAVE_ILLEGAL_INSTRUCTION = 1 << 3;
        /// A wave touched a page that is not mapped, or not with that right.
        const WAVE_MEMORY_VIOLATION = 1 << 4;
        /// A wave used an address outside every aperture.
        const WAVE_ADDRESS_ERROR = 1 << 5;
        /// The GPU had a page fault.
        const DEVICE_MEMORY_VIOLATION = 1 << 32;
    }
}

impl Serialize for Exceptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter_names().map(|(name, _)| name))
    }
}

/// A GPU.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Agent {
    /// Its number.
    pub id: AgentId,
    /// The driver's id for it.
    pub os_id: u32,
    /// Its chip, such as `gfx942`, whether or not that is a known one.
    pub chip: String,
    /// Its architecture, if that is known.
    pub architecture: Option<Architecture>,
    /// Whether its driver and firmware support debugging.
    pub can_be_debugged: bool,
    /// Its PCI bus, device and function.
    pub pci_slot: u32,
    /// Its PCI vendor.
    pub pci_vendor_id: u32,
    /// Its PCI device.
    pub pci_device_id: u32,
    /// Its SIMDs.
    pub execution_unit_count: u32,
    /// How many waves fit on one.
    pub max_waves_per_execution_unit: u32,
    /// Its compute dies, each with a save area of its own.
    pub xcc_count: u32,
    /// The shader engines of each.
    pub shader_engines: u32,
    /// Whether its waves know their dispatch and workgroup.
    pub ttmp_setup: bool,
    /// What the driver saw go wrong.
    pub exceptions: Exceptions,
}

impl Process {
    pub(super) fn add_agents(&mut self, note: &Note) {
        for entry in &note.agents {
            self.agents.push(Agent::new(AgentId(next_number(&self.agents)), entry, note.ttmp_setup));
        }
    }
}

impl Agent {
    fn new(id: AgentId, entry: &AgentEntry, ttmp_setup: bool) -> Self {
        let version = entry.gfx_version;
        let (major, minor, stepping) = (version / 10_000, version / 100 % 100, version % 100);
        let target = major
            .try_into()
            .ok()
            .and_then(|major| Target::from_version((major, minor as u8, stepping as u8)));
        Self {
            id,
            os_id: entry.gpu_id,
            chip: format!("gfx{major}{minor:x}{stepping:x}"),
            architecture: target.and_then(Architecture::from_target),
            can_be_debugged: entry.capability & CAN_DEBUG == CAN_DEBUG,
            pci_slot: entry.pci_location,
            pci_vendor_id: entry.vendor_id,
            pci_device_id: entry.device_id,
            execution_unit_count: entry.simd_count,
            max_waves_per_execution_unit: entry.waves_per_simd,
            xcc_count: entry.xcc_count.clamp(1, MOST_XCCS),
            shader_engines: entry.arrays_per_xcc.checked_div(entry.arrays_per_engine).unwrap_or(0),
            ttmp_setup: ttmp_setup || entry.debug_properties & ALWAYS_FILLS_TTMPS != 0,
            exceptions: Exceptions::from_bits_truncate(entry.exceptions),
        }
    }
}

#[cfg(feature = "schema")]
wavetap_core::schema_like!(Exceptions, Vec<String>);
