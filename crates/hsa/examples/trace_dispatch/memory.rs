//! Gives `wavetap-att` its buffers from the pools of an HSA agent.

use wavetap_att::{MemoryError, Role};
use wavetap_core::GpuAddress;
use wavetap_hsa::Agent;

pub struct Pools<'a>(pub &'a Agent);

pub struct Buffer(wavetap_hsa::Buffer);

impl wavetap_att::Memory for Pools<'_> {
    type Buffer = Buffer;

    fn allocate(&self, role: Role, bytes: u64) -> Result<Buffer, MemoryError> {
        let pool = if role == Role::Data { self.0.device_pool() } else { self.0.host_pool() };
        Ok(Buffer(pool?.allocate_executable(bytes)?))
    }
}

impl wavetap_att::Buffer for Buffer {
    fn address(&self) -> GpuAddress {
        self.0.address()
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        Ok(self.0.write(offset, bytes)?)
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        Ok(self.0.read(offset, bytes)?)
    }
}
