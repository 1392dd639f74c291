//! The state of one saved wave, read and written through a [`Memory`].

mod registers;
mod segments;
mod state;
mod ttmps;

use wavetap_core::GpuAddress;

pub(crate) use registers::{EXEC_IS_ZERO, VCC_IS_ZERO};
pub use segments::Converted;
pub use state::{StopReasons, Traps, WaveState};
pub use ttmps::LaunchInfo;

use crate::field::Field;
use crate::memory::ReadValue;
use crate::{Architecture, Error, Memory, MemoryMut, Region, Register, ScratchRing, WaveRecord};

/// What a wave's state depends on, besides its own record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaveContext {
    /// The version of the runtime's debugger interface: `r_debug::r_version`.
    pub abi_version: u32,
    /// Whether the hardware fills the ttmp registers of the waves that it launches.
    pub ttmp_setup: bool,
    /// The LDS of the workgroup, which [`WaveRecord::lds`] of its first wave gives.
    pub lds: Option<Region>,
    /// The scratch memory of the queue.
    pub scratch: Option<ScratchRing>,
    /// Where a parked wave is to wait. A live debugger puts a harmless instruction there.
    pub park_address: GpuAddress,
}

impl WaveContext {
    /// A context with no LDS and no scratch.
    pub fn new(abi_version: u32, ttmp_setup: bool) -> Self {
        Self { abi_version, ttmp_setup, lds: None, scratch: None, park_address: GpuAddress(0) }
    }
}

/// A wave in a save area. It keeps no state of its own: all of that is in the memory behind it.
#[derive(Clone, Debug)]
pub struct Wave<M> {
    record: WaveRecord,
    context: WaveContext,
    memory: M,
}

impl<M> Wave<M> {
    /// The wave that `record` locates in `memory`.
    pub fn new(record: WaveRecord, context: WaveContext, memory: M) -> Self {
        Self { record, context, memory }
    }

    /// Its record.
    pub fn record(&self) -> &WaveRecord {
        &self.record
    }

    /// The memory behind it.
    pub fn memory(&self) -> &M {
        &self.memory
    }

    /// The architecture of its GPU.
    pub fn architecture(&self) -> Architecture {
        self.record.architecture()
    }

    /// 32 or 64.
    pub fn lane_count(&self) -> u32 {
        self.record.lane_count()
    }

    fn address_of(&self, register: Register) -> Result<GpuAddress, Error> {
        self.record.register_address(register).ok_or(Error::UnavailableRegister(register))
    }
}

// The saved bytes as they are, without pseudo registers, parking or read-only bits.
impl<M: Memory> Wave<M> {
    pub(crate) fn word(&self, register: Register) -> Result<u32, Error> {
        self.memory.u32(self.address_of(register)?)
    }

    pub(crate) fn field(&self, field: Field) -> Result<u32, Error> {
        Ok(field.bits.of_dword(self.word(field.register)?))
    }

    /// A flag that the architecture lacks is never set.
    pub(crate) fn is_set(&self, flag: impl Into<Option<Field>>) -> Result<bool, Error> {
        flag.into().map_or(Ok(false), |flag| Ok(self.field(flag)? != 0))
    }
}

impl<M: MemoryMut> Wave<M> {
    pub(crate) fn set_word(&mut self, register: Register, value: u32) -> Result<(), Error> {
        self.memory.write(self.address_of(register)?, &value.to_le_bytes())
    }

    /// A field that the architecture lacks is left out.
    pub(crate) fn set(
        &mut self,
        field: impl Into<Option<Field>>,
        value: impl Into<u32>,
    ) -> Result<(), Error> {
        let Some(field @ Field { register, .. }) = field.into() else { return Ok(()) };
        let old = self.word(register)?;
        let new = field.replace(old, value.into());
        if new == old { Ok(()) } else { self.set_word(register, new) }
    }
}
