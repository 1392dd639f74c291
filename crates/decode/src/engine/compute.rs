//! The registers that describe a dispatch.

use wavetap_core::{Generation, GpuAddress, Target};

use crate::token::Bits;
use crate::{Dispatch, Header};

/// Addresses, as tokens give them.
pub mod register {
    pub const INITIATOR: u64 = 0x00;
    pub const THREADS: [u64; 3] = [0x07, 0x08, 0x09];
    pub const PROGRAM: [u64; 2] = [0x0c, 0x0d];
    pub const PACKET: [u64; 2] = [0x0e, 0x0f];
    pub const RESOURCES_1: u64 = 0x12;
    pub const RESOURCES_2: u64 = 0x13;
    /// gfx9 reports pipeline events as writes to this one.
    pub const EVENT: u64 = 0x7f;
    /// Software writes markers here.
    pub const MARKER: u64 = 0xc342;
    /// On gfx9, software writes the constant-rate clock here.
    pub const REALTIME: u64 = 0xc343;
}

const VGPR_BLOCKS: Bits = Bits::range(0, 5);
const SGPR_BLOCKS: Bits = Bits::range(7, 9);
const SCRATCH: Bits = Bits::range(0, 0);
const USER_SGPRS: Bits = Bits::range(1, 5);
const LDS_BLOCKS: Bits = Bits::range(15, 23);
const INVALIDATE_SCALAR: Bits = Bits::range(10, 10);
const INVALIDATE_VECTOR: Bits = Bits::range(11, 11);
const RESTORE: Bits = Bits::range(14, 14);

/// Only a header that was made by hand can have a version of no chip.
const USUAL_LDS_GRANULE: u32 = 512;

/// The units in which the registers count.
struct Blocks {
    vgprs: u32,
    /// Later GPUs give every wave 128.
    sgprs: Option<u32>,
    lds_bytes: u32,
}

impl Blocks {
    fn of(header: Header) -> Self {
        // AMD's decoder counts for the first gfx10 format as it does for MI350.
        let (generation, version) = match (header.generation, header.version) {
            (Generation::Gfx10, 1) => (Generation::Gfx9, 6),
            other => other,
        };
        let chip = Target::from_trace_version(generation, version);
        Self {
            vgprs: if generation == Generation::Gfx1250 { 16 } else { 8 },
            sgprs: (generation == Generation::Gfx9).then_some(16),
            lds_bytes: chip.map_or(USUAL_LDS_GRANULE, |chip| chip.capacity().lds_granule),
        }
    }
}

/// One pipe's copy.
#[derive(Clone, Copy, Default)]
pub struct ComputeRegisters([u32; register::RESOURCES_2 as usize + 1]);

impl ComputeRegisters {
    pub fn write(&mut self, address: u64, value: u32) {
        if let Some(register) = self.0.get_mut(address as usize) {
            *register = value;
        }
    }

    /// Each address that holds something, with its value.
    pub fn written(&self) -> impl Iterator<Item = (u64, u32)> {
        (0..).zip(self.0).filter(|&(_, value)| value != 0)
    }

    fn read(&self, address: u64) -> u64 {
        self.0[address as usize].into()
    }

    fn read_pair(&self, [low, high]: [u64; 2]) -> u64 {
        self.read(high) << 32 | self.read(low)
    }

    pub fn program_address(&self) -> GpuAddress {
        GpuAddress(Bits::range(0, 47).of(self.read_pair(register::PROGRAM) << 8))
    }

    /// All of a dispatch but its time, pipe and entry.
    pub fn describe(&self, header: Header, initiator: u32) -> Dispatch {
        let (first, second) = (self.read(register::RESOURCES_1), self.read(register::RESOURCES_2));
        let (blocks, initiator) = (Blocks::of(header), u64::from(initiator));
        Dispatch {
            threads: register::THREADS.map(|address| self.read(address) as u32),
            vgprs: (VGPR_BLOCKS.of(first) as u32 + 1) * blocks.vgprs,
            sgprs: blocks.sgprs.map_or(128, |block| (SGPR_BLOCKS.of(first) as u32 + 1) * block),
            user_sgprs: USER_SGPRS.of(second) as u8,
            lds_bytes: LDS_BLOCKS.of(second) as u32 * blocks.lds_bytes,
            lds_blocks: LDS_BLOCKS.of(second) as u16,
            uses_scratch: SCRATCH.of(second) != 0,
            invalidates_scalar_cache: INVALIDATE_SCALAR.of(initiator) != 0,
            invalidates_vector_cache: INVALIDATE_VECTOR.of(initiator) != 0,
            restores_context: RESTORE.of(initiator) != 0,
            packet: GpuAddress(self.read_pair(register::PACKET)),
            ..Dispatch::default()
        }
    }
}

impl Dispatch {
    /// The register writes that launch this dispatch, the initiator last. Sizes are rounded up to blocks.
    pub(crate) fn register_writes(&self, header: Header, entry: GpuAddress) -> Vec<(u64, u32)> {
        let blocks = Blocks::of(header);
        let extra_blocks = |count: u32, block: u32| u64::from(count.div_ceil(block).saturating_sub(1));
        let first = VGPR_BLOCKS.place(extra_blocks(self.vgprs, blocks.vgprs))
            | SGPR_BLOCKS.place(blocks.sgprs.map_or(0, |block| extra_blocks(self.sgprs, block)));
        let second = SCRATCH.place(self.uses_scratch.into())
            | USER_SGPRS.place(self.user_sgprs.into())
            | LDS_BLOCKS.place(self.lds_bytes.div_ceil(blocks.lds_bytes).into());
        let initiator = 1
            | INVALIDATE_SCALAR.place(self.invalidates_scalar_cache.into())
            | INVALIDATE_VECTOR.place(self.invalidates_vector_cache.into())
            | RESTORE.place(self.restores_context.into());
        let halves = |value: u64| [value as u32, (value >> 32) as u32];
        (register::THREADS.into_iter().zip(self.threads))
            .chain(register::PROGRAM.into_iter().zip(halves(entry.0 >> 8)))
            .chain(register::PACKET.into_iter().zip(halves(self.packet.0)))
            .chain([(register::RESOURCES_1, first as u32), (register::RESOURCES_2, second as u32)])
            .chain([(register::INITIATOR, initiator as u32)])
            .collect()
    }
}
