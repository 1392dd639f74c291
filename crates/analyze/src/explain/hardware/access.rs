//! What a memory instruction moves, and how long it holds the address path or LDS if nothing conflicts.

use wavetap_isa::{Access, Class};
use wavetap_store::{Operation, Program};

use super::Gpu;

pub const DWORD: u32 = 4;
pub const WIDEST_ACCESS: u32 = 16;
/// The size of a compute unit's vector cache, and about what bandwidth carries in one latency (15 B for 2,000
/// cycles). With this much in flight, further loads only queue.
pub const ENOUGH_IN_FLIGHT: f64 = 32.0 * 1024.0;
/// Saturated streams stall 140 to 1,030 cycles for each access, and latency-bound loops 0 to 42.
pub const QUEUED_STALL: f64 = 100.0;

/// How the pace of the vector memory address path is set.
#[derive(Clone, Copy, Debug)]
pub enum AddressPath {
    /// Sixteen lanes a cycle up to a dword each, and four of any wider access. Measured on gfx942.
    ByLanes,
    /// One cache line of 128 bytes a cycle.
    ByBytes,
}

/// Where an instruction's data goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Traffic {
    #[default]
    None,
    Load,
    LoadToLds,
    /// A store or an atomic.
    Store,
    Scratch,
    LdsRead,
    /// A write or an atomic.
    LdsWrite,
    /// An exchange between lanes, which passes through LDS's crossbar.
    Shuffle,
}

impl Traffic {
    pub fn of(operation: &Operation) -> Self {
        let mnemonic = &*operation.mnemonic;
        match (operation.class, operation.access) {
            (Class::Lds, _) if mnemonic.contains("permute") || mnemonic.contains("swizzle") => Self::Shuffle,
            (_, None) => Self::None,
            (Class::Lds, Some(Access::Load)) => Self::LdsRead,
            (Class::Lds, _) => Self::LdsWrite,
            (Class::VectorMemory | Class::Flat, _) if mnemonic.starts_with("scratch_") => Self::Scratch,
            (Class::VectorMemory | Class::Flat, Some(Access::Load)) => Self::Load,
            (Class::VectorMemory | Class::Flat, Some(Access::LoadToLds)) => Self::LoadToLds,
            (Class::VectorMemory | Class::Flat, _) => Self::Store,
            _ => Self::None,
        }
    }

    pub fn is_load(self) -> bool {
        matches!(self, Self::Load | Self::LoadToLds)
    }

    /// Whether it reads or writes the kernel's data in memory.
    pub fn is_global(self) -> bool {
        self.is_load() || self == Self::Store
    }

    pub fn uses_address_path(self) -> bool {
        self.is_global() || self == Self::Scratch
    }

    pub fn uses_lds(self) -> bool {
        matches!(self, Self::LdsRead | Self::LdsWrite | Self::Shuffle)
    }
}

/// The cycles for which a full wave's access to adjoining addresses holds the address path.
pub fn address_cycles(gpu: &Gpu, bytes_per_lane: u32) -> f64 {
    let lanes = f64::from(gpu.lanes);
    match gpu.family.address_path {
        AddressPath::ByLanes if bytes_per_lane <= DWORD => lanes / 16.0,
        AddressPath::ByLanes => lanes / 4.0,
        AddressPath::ByBytes => lanes * f64::from(bytes_per_lane.max(DWORD)) / 128.0,
    }
}

/// The cycles for which a full wave's access without conflicts holds an LDS that reads `width` bytes a cycle.
pub fn lds_cycles(gpu: &Gpu, width: u32, traffic: Traffic, bytes_per_lane: u32) -> f64 {
    /// Addresses and written data reach LDS at a dword for each of this many lanes a cycle.
    const LANES_PER_CYCLE: f64 = 32.0;
    let (lanes, dwords) = (f64::from(gpu.lanes), f64::from(bytes_per_lane.div_ceil(DWORD)));
    let sent = if traffic == Traffic::LdsRead { 1.0 } else { 1.0 + dwords };
    (lanes * sent / LANES_PER_CYCLE).max(lanes * dwords * f64::from(DWORD) / f64::from(width))
}

/// The bytes that each lane moves, from the instruction's bits or else from its text.
pub fn bytes_per_lane(program: &Program, operation: &Operation) -> Option<u32> {
    match operation.encoded {
        Some(instruction) => instruction.bytes_per_lane(),
        None => wavetap_isa::bytes_per_lane_of_text(&program.text(operation.pc)?),
    }
}
