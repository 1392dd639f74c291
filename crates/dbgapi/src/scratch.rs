//! Where a queue's waves keep their private memory.

use wavetap_core::{Bits, GpuAddress};

use crate::memory::after;
use crate::{Architecture, WaveRecord};

/// A run of global memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// Its first byte.
    pub address: GpuAddress,
    /// Its length in bytes.
    pub size: u64,
}

impl Region {
    /// The address after its last byte.
    pub fn end(self) -> GpuAddress {
        after(self.address, self.size)
    }

    /// How far into the region an address lies, if it lies inside.
    pub fn offset_of(self, address: GpuAddress) -> Option<u64> {
        address.0.checked_sub(self.address.0).filter(|&offset| offset < self.size)
    }
}

/// The scratch memory of a queue, which is cut into one slot for each wave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScratchRing {
    /// Where it starts.
    pub address: GpuAddress,
    /// The queue's `COMPUTE_TMPRING_SIZE` register.
    pub tmpring_size: u32,
    /// Shader engines in each XCC.
    pub shader_engines: u32,
}

impl Architecture {
    /// The slot that a record names, or `None` if the ring does not divide among the engines.
    ///
    /// A wave whose scratch is not enabled still names a slot, which belongs to another.
    pub fn scratch_region(self, ring: ScratchRing, record: &WaveRecord) -> Option<Region> {
        let layout = &self.family.scratch;
        let engines = u64::from(ring.shader_engines);
        let waves = u64::from(Bits::range(0, 11).of_dword(ring.tmpring_size));
        let size = u64::from(layout.wave_size.of_dword(ring.tmpring_size)) * layout.wave_size_unit;
        let per_engine = if layout.counts_per_engine {
            waves
        } else {
            waves.checked_div(engines).filter(|share| share * engines == waves)?
        };
        let engine = u64::from(record.xcc()).checked_mul(engines)? + u64::from(record.shader_engine());
        let slot = engine.checked_mul(per_engine)?.checked_add(record.scratch_slot().into())?;
        Some(Region { address: after(ring.address, slot.checked_mul(size)?), size })
    }
}
