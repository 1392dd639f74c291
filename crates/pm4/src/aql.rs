use wavetap_core::GpuAddress;

use crate::packet::{BUFFER_DWORDS, high, low};
use crate::{CachePolicy, Family, Packet};

/// The vendor packet format that holds a PM4 indirect buffer, beside a header of type 0.
const INDIRECT_BUFFER_FORMAT: u32 = 1 << 16;
const BARRIER_BIT: u32 = 1 << 8;
/// How many dwords of the packet follow the one that holds this number.
const DWORDS_REMAINING: u32 = 10;

/// The 64-byte AQL packet that makes an HSA queue run a PM4 stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AqlPacket([u32; 16]);

/// A stream that an indirect buffer cannot point at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BufferError {
    /// The address is not one that the command processor can fetch from.
    #[error("a command stream must start at a multiple of 4 below 2^48, found {0}")]
    Address(GpuAddress),
    /// The length does not fit its field.
    #[error("a command stream must have 1 to {max} dwords, found {0}", max = BUFFER_DWORDS.mask())]
    Length(usize),
}

impl AqlPacket {
    /// Wraps the stream of `dwords` dwords at `address`. It has no barrier bit and no signal.
    pub fn indirect_buffer(family: Family, address: GpuAddress, dwords: usize) -> Result<Self, BufferError> {
        if !address.0.is_multiple_of(4) || address.0 >> 48 != 0 {
            return Err(BufferError::Address(address));
        }
        if !(1..=BUFFER_DWORDS.mask() as usize).contains(&dwords) {
            return Err(BufferError::Length(dwords));
        }
        let policy = CachePolicy(if family == Family::Gfx12 { 3 } else { 1 });
        let jump = Packet::IndirectBuffer { address, dwords: dwords as u32, valid: true, policy };
        let mut packet = [0; 16];
        packet[0] = INDIRECT_BUFFER_FORMAT;
        packet[1..5].copy_from_slice(&jump.dwords());
        packet[5] = DWORDS_REMAINING;
        Ok(Self(packet))
    }

    /// Makes it wait until all earlier packets of its queue have completed.
    #[must_use]
    pub fn with_barrier(mut self) -> Self {
        self.0[0] |= BARRIER_BIT;
        self
    }

    /// Makes it decrement the HSA signal with this handle when the stream has run.
    #[must_use]
    pub fn with_signal(mut self, handle: u64) -> Self {
        self.0[14..].copy_from_slice(&[low(handle), high(handle)]);
        self
    }

    /// The packet as it goes into a queue.
    pub fn dwords(self) -> [u32; 16] {
        self.0
    }
}
