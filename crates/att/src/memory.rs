use std::fmt;

use wavetap_core::GpuAddress;
use wavetap_pm4::{AqlPacket, Family};

use crate::Error;

/// Whatever a [`Memory`] or a [`Buffer`] has to say about a failure.
pub type MemoryError = Box<dyn std::error::Error + Send + Sync>;

/// What a buffer is for, which decides where it has to lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Each engine's status, or a piece of a trace: written by the GPU and read by the host. Aligned to 8 bytes.
    Control,
    /// The trace itself: large, best in device memory. Aligned to 4096 bytes.
    Data,
    /// Command streams: written by the host, and executable for the GPU. Aligned to 256 bytes.
    Commands,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Control => "control",
            Self::Data => "data",
            Self::Commands => "command",
        })
    }
}

/// A source of memory that one GPU can reach.
pub trait Memory {
    /// An allocation, which frees itself when dropped.
    type Buffer: Buffer;

    /// Allocates `bytes` bytes. Their contents do not matter.
    fn allocate(&self, role: Role, bytes: u64) -> Result<Self::Buffer, MemoryError>;
}

/// An allocation of a [`Memory`]. Accesses stay within the size that was asked for.
pub trait Buffer {
    /// Where the GPU sees it.
    fn address(&self) -> GpuAddress;

    /// Copies `bytes` into it. A data buffer is never written.
    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), MemoryError>;

    /// Fills `bytes` from it.
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), MemoryError>;
}

/// A buffer that knows its role, so that its errors can name it.
#[derive(Debug)]
pub(crate) struct Allocation<B> {
    role: Role,
    buffer: B,
}

impl<B: Buffer> Allocation<B> {
    pub fn new(memory: &impl Memory<Buffer = B>, role: Role, bytes: u64) -> Result<Self, Error> {
        let buffer =
            memory.allocate(role, bytes).map_err(|source| Error::Allocate { role, bytes, source })?;
        Ok(Self { role, buffer })
    }

    pub fn address(&self) -> GpuAddress {
        self.buffer.address()
    }

    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let result = self.buffer.read(offset, bytes);
        result.map_err(|source| Error::Access { role: self.role, offset, bytes: bytes.len(), source })
    }

    pub fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let result = self.buffer.write(offset, bytes);
        result.map_err(|source| Error::Access { role: self.role, offset, bytes: bytes.len(), source })
    }

    /// The packet that runs the `dwords` dwords at byte `offset`.
    pub fn packet(&self, offset: u64, family: Family, dwords: usize) -> Result<AqlPacket, Error> {
        Ok(AqlPacket::indirect_buffer(family, GpuAddress(self.address().0.saturating_add(offset)), dwords)?)
    }

    /// Stores a stream, and gives the packet that runs it.
    pub fn store(&mut self, offset: u64, family: Family, dwords: &[u32]) -> Result<AqlPacket, Error> {
        let packet = self.packet(offset, family, dwords.len())?;
        let bytes: Vec<u8> = dwords.iter().flat_map(|dword| dword.to_le_bytes()).collect();
        self.write(offset, &bytes).map(|()| packet)
    }
}
