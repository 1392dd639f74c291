//! The AMDGPU note: the driver's snapshot of a process's runtime, agents and queues.

use wavetap_core::GpuAddress;

use crate::memory::Fields;

const VERSION: u64 = 1;
const HEADER_SIZE: usize = 40;
/// Entries may grow, but are never smaller than these.
const RUNTIME_SIZE: u64 = 16;
const AGENT_SIZE: u64 = 120;
const QUEUE_SIZE: u64 = 64;
/// The driver allows a process 1,024 queues on each GPU.
const MOST_ENTRIES: u32 = 1 << 16;

/// Why an AMDGPU note cannot be understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum NoteError {
    /// It has another format.
    #[error("expected note version {VERSION}, found {found}")]
    Version { found: u64 },
    /// It comes from a driver with another debugger interface.
    #[error("expected a driver interface from 1.13 to below 2.0, found {major}.{minor}")]
    Driver { major: u32, minor: u32 },
    /// An entry has an impossible size.
    #[error("expected {entry} entries of at least {least} bytes and a multiple of 8, found {found}")]
    EntrySize { entry: &'static str, least: u64, found: u64 },
    /// There are impossibly many entries.
    #[error("expected at most {MOST_ENTRIES} {entry} entries, found {found}")]
    EntryCount { entry: &'static str, found: u32 },
    /// Its entries do not add up to its size.
    #[error("expected {expected} bytes from its header, found {found}")]
    Size { expected: u64, found: usize },
}

pub(crate) struct Note {
    pub r_debug: GpuAddress,
    pub runtime_state: u32,
    pub ttmp_setup: bool,
    pub agents: Vec<AgentEntry>,
    pub queues: Vec<QueueEntry>,
}

pub(crate) struct AgentEntry {
    pub exceptions: u64,
    pub gpu_id: u32,
    pub pci_location: u32,
    pub vendor_id: u32,
    pub device_id: u32,
    pub gfx_version: u32,
    pub simd_count: u32,
    pub waves_per_simd: u32,
    pub arrays_per_xcc: u32,
    pub arrays_per_engine: u32,
    pub xcc_count: u32,
    pub capability: u32,
    pub debug_properties: u32,
}

pub(crate) struct QueueEntry {
    pub exceptions: u64,
    pub ring: GpuAddress,
    pub write_index: GpuAddress,
    pub read_index: GpuAddress,
    pub save_area: GpuAddress,
    pub queue_id: u32,
    pub gpu_id: u32,
    pub ring_size: u32,
    pub queue_type: u32,
    pub save_area_size: u32,
}

impl Note {
    pub fn parse(bytes: &[u8]) -> Result<Self, NoteError> {
        let mut fields = Fields(bytes);
        match (fields.u64(), fields.u32(), fields.u32()) {
            _ if bytes.len() < HEADER_SIZE => {
                return Err(NoteError::Size { expected: HEADER_SIZE as u64, found: bytes.len() });
            }
            (VERSION, 1, 13..) => {}
            (VERSION, major, minor) => return Err(NoteError::Driver { major, minor }),
            (found, ..) => return Err(NoteError::Version { found }),
        }
        let runtime = Table::new("runtime", 1, fields.u64(), RUNTIME_SIZE)?;
        let agents = Table::new("agent", fields.u32(), fields.u32().into(), AGENT_SIZE)?;
        let queues = Table::new("queue", fields.u32(), fields.u32().into(), QUEUE_SIZE)?;
        let expected = runtime.bytes().saturating_add(agents.bytes() + queues.bytes() + HEADER_SIZE as u64);
        if expected != bytes.len() as u64 {
            return Err(NoteError::Size { expected, found: bytes.len() });
        }
        let (runtime_bytes, rest) = fields.0.split_at(runtime.bytes() as usize);
        let (agent_bytes, queue_bytes) = rest.split_at(agents.bytes() as usize);
        let mut runtime = Fields(runtime_bytes);
        Ok(Self {
            r_debug: runtime.address(),
            runtime_state: runtime.u32(),
            ttmp_setup: runtime.u32() != 0,
            agents: agents.entries(agent_bytes).map(AgentEntry::parse).collect(),
            queues: queues.entries(queue_bytes).map(QueueEntry::parse).collect(),
        })
    }
}

struct Table {
    count: u32,
    entry_size: u64,
}

impl Table {
    fn new(entry: &'static str, count: u32, entry_size: u64, least: u64) -> Result<Self, NoteError> {
        if count > MOST_ENTRIES {
            return Err(NoteError::EntryCount { entry, found: count });
        }
        if count > 0 && (entry_size < least || !entry_size.is_multiple_of(8)) {
            return Err(NoteError::EntrySize { entry, least, found: entry_size });
        }
        Ok(Self { count, entry_size })
    }

    fn bytes(&self) -> u64 {
        u64::from(self.count) * self.entry_size
    }

    fn entries<'a>(&self, bytes: &'a [u8]) -> impl Iterator<Item = Fields<'a>> {
        bytes.chunks(self.entry_size.max(1) as usize).map(Fields)
    }
}

impl AgentEntry {
    fn parse(mut fields: Fields<'_>) -> Self {
        Self {
            exceptions: fields.u64(),
            // After the bounds of the LDS, scratch and virtual memory apertures.
            gpu_id: fields.skip(48).u32(),
            pci_location: fields.u32(),
            vendor_id: fields.u32(),
            device_id: fields.u32(),
            // After the revision, the subsystem ids and the firmware version.
            gfx_version: fields.skip(16).u32(),
            simd_count: fields.u32(),
            waves_per_simd: fields.u32(),
            arrays_per_xcc: fields.u32(),
            arrays_per_engine: fields.u32(),
            xcc_count: fields.u32(),
            capability: fields.u32(),
            debug_properties: fields.u32(),
        }
    }
}

impl QueueEntry {
    fn parse(mut fields: Fields<'_>) -> Self {
        Self {
            exceptions: fields.u64(),
            ring: fields.address(),
            write_index: fields.address(),
            read_index: fields.address(),
            save_area: fields.address(),
            queue_id: fields.u32(),
            gpu_id: fields.u32(),
            ring_size: fields.u32(),
            queue_type: fields.u32(),
            save_area_size: fields.u32(),
        }
    }
}
