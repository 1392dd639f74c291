use wavetap_core::GpuAddress;
use wavetap_pm4::{AqlPacket, Opcode, Packet, Stream};

use crate::memory::Allocation;
use crate::{Buffer, Error, Gpu, Memory, Role};

/// From gfx11 on, one `DMA_DATA` moves less than 32 KiB.
const PIECE_BYTES: usize = 16 << 10;
const DMA_DWORDS: usize = 7;
const PRED_EXEC_DWORDS: usize = 2;

/// Fields of `DMA_DATA`'s first word.
const FROM_ADDRESS_THROUGH_L2: u32 = 3 << 29;
const TO_ADDRESS_THROUGH_L2: u32 = 3 << 20;
const WAIT_FOR_THE_END: u32 = 1 << 31;

/// Brings device memory to the host through the command processor of any queue.
///
/// The runtime's own copies share their queues with the program's, and so may wait behind a kernel that a
/// tool holds back. This needs neither those queues nor a kernel.
#[derive(Debug)]
pub struct Transfer<B> {
    gpu: Gpu,
    commands: Allocation<B>,
    landing: Allocation<B>,
}

impl<B: Buffer> Transfer<B> {
    /// The most bytes that one packet brings.
    pub const MAX: usize = 4 << 20;

    /// Allocates a command buffer, and [`Self::MAX`] bytes that the host can read.
    pub fn new(memory: &impl Memory<Buffer = B>, gpu: &Gpu) -> Result<Self, Error> {
        let dwords = PRED_EXEC_DWORDS + Self::MAX / PIECE_BYTES * DMA_DWORDS;
        Ok(Self {
            gpu: *gpu,
            commands: Allocation::new(memory, Role::Commands, (dwords * size_of::<u32>()) as u64)?,
            landing: Allocation::new(memory, Role::Control, Self::MAX as u64)?,
        })
    }

    /// The packet that brings `bytes` bytes, or [`Self::MAX`] if that is less. The last one must have completed.
    ///
    /// It needs fences of system scope, and a signal to tell when it has run.
    pub fn packet(&mut self, from: GpuAddress, bytes: usize) -> Result<AqlPacket, Error> {
        let (to, bytes) = (self.landing.address(), bytes.min(Self::MAX));
        let copy = |stream: &mut Stream| {
            for offset in (0..bytes).step_by(PIECE_BYTES) {
                let [from, to] = [from, to].map(|start| start.0.wrapping_add(offset as u64));
                stream.push(dma(from, to, PIECE_BYTES.min(bytes - offset), offset + PIECE_BYTES >= bytes));
            }
        };
        let mut stream = Stream::new(self.gpu.family());
        match self.gpu.shape().xccs {
            1 => copy(&mut stream),
            _ => stream.on_xccs(1, copy),
        }
        self.commands.store(0, self.gpu.family(), &stream.dwords())
    }

    /// Fills `bytes` with the start of what the last packet has brought.
    pub fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        let length = bytes.len().min(Self::MAX);
        self.landing.read(0, &mut bytes[..length])
    }
}

fn dma(from: u64, to: u64, bytes: usize, is_last: bool) -> Packet {
    const TYPE_3: u32 = 3 << 30;
    let header = TYPE_3 | (DMA_DWORDS as u32 - 2) << 16 | u32::from(Opcode::DMA_DATA.0) << 8;
    let control =
        FROM_ADDRESS_THROUGH_L2 | TO_ADDRESS_THROUGH_L2 | if is_last { WAIT_FOR_THE_END } else { 0 };
    Packet::Other(vec![
        header,
        control,
        from as u32,
        (from >> 32) as u32,
        to as u32,
        (to >> 32) as u32,
        bytes as u32,
    ])
}
