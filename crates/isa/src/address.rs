//! The operands from which a memory instruction forms its address.

use wavetap_core::Generation::{Gfx9, Gfx10, Gfx11, Gfx12, Gfx1250};
use wavetap_core::Target;

use crate::family::Family;
use crate::{Encoding, Instruction, RegisterSet};

/// An address is the sum of a base and all the offsets. Scalar registers go by their operand numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryOperands {
    /// What the offsets are added to.
    pub base: AddressBase,
    /// A VGPR with an unsigned 32-bit offset for each lane.
    pub vector_offset: Option<u8>,
    /// A scalar register with an unsigned 32-bit offset.
    pub scalar_offset: Option<u8>,
    /// A constant.
    pub offset: i32,
    /// How many bytes each lane accesses; for formatted accesses, at most.
    pub bytes: u32,
}

/// Where an address starts from. Pairs and descriptors are named by their first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AddressBase {
    /// A global address in two scalar registers.
    ScalarPair(u8),
    /// A global address for each lane in two VGPRs.
    VectorPair(u8),
    /// The same, but the address may lie in the windows on LDS and scratch.
    GenericPair(u8),
    /// The lane's scratch memory.
    Scratch,
    /// A range-checked buffer.
    Buffer {
        /// The four scalar registers that describe it.
        descriptor: u8,
        /// A VGPR with each lane's index, which counts in strides.
        index: Option<u8>,
    },
}

impl MemoryOperands {
    /// The registers that the address depends on.
    pub fn registers(&self) -> RegisterSet {
        let one = |register: Option<u8>, set: fn(u32, u32) -> RegisterSet| {
            register.map_or(RegisterSet::NONE, |register| set(register.into(), 1))
        };
        let base = match self.base {
            AddressBase::ScalarPair(first) => RegisterSet::scalars(first.into(), 2),
            AddressBase::VectorPair(first) | AddressBase::GenericPair(first) => {
                RegisterSet::vectors(first.into(), 2)
            }
            AddressBase::Scratch => RegisterSet::NONE,
            AddressBase::Buffer { descriptor, index } => {
                RegisterSet::scalars(descriptor.into(), 4) | one(index, RegisterSet::vectors)
            }
        };
        base | one(self.vector_offset, RegisterSet::vectors) | one(self.scalar_offset, RegisterSet::scalars)
    }
}

impl Instruction {
    /// How a scalar, flat, global, scratch or buffer access forms its address on the target that it
    /// was decoded for, up to gfx12.
    ///
    /// `None` for all else, which includes LDS and image accesses, and those that add the lane number.
    pub fn memory_operands(&self, target: Target) -> Option<MemoryOperands> {
        self.access()?;
        let is_unusual = ["addtid", "time", "s_get", "s_scratch", "_block"]
            .iter()
            .any(|part| self.mnemonic().contains(part));
        match self.encoding() {
            _ if is_unusual || self.generation() == Gfx1250 => None,
            Encoding::Smem => Some(self.scalar_operands()),
            Encoding::Flat | Encoding::Global | Encoding::Scratch => Some(self.flat_operands(target)),
            Encoding::Buffer | Encoding::TypedBuffer => self.buffer_operands(),
            _ => None,
        }
    }

    fn scalar_operands(&self) -> MemoryOperands {
        let first = self.bits(0, 6) as u8 * 2;
        let soffset = self.scalar_register(self.bits(57, 7));
        let (scalar_offset, offset) = match (self.generation(), self.is_set(17), self.is_set(14)) {
            (Gfx9, true, adds_register) => (soffset.filter(|_| adds_register), self.signed(32, 21)),
            (Gfx9, false, true) => (soffset, 0),
            (Gfx9, false, false) => (self.scalar_register(self.bits(32, 7)), 0),
            (Gfx10 | Gfx11, ..) => (soffset, self.signed(32, 21)),
            _ => (soffset, self.signed(32, 24)),
        };
        let base = if self.mnemonic().starts_with("s_buffer") {
            AddressBase::Buffer { descriptor: first, index: None }
        } else {
            AddressBase::ScalarPair(first)
        };
        MemoryOperands { base, vector_offset: None, scalar_offset, offset, bytes: self.data_bytes() }
    }

    fn flat_operands(&self, target: Target) -> MemoryOperands {
        const OFF_BEFORE_GFX11: u32 = 0x7f;
        let generation = self.generation();
        let (saddr, vaddr) = if generation == Gfx12 {
            (self.bits(0, 7), self.bits(64, 8) as u8)
        } else {
            (self.bits(48, 7), self.bits(32, 8) as u8)
        };
        let scalar = self.scalar_register(saddr).filter(|_| saddr != OFF_BEFORE_GFX11);
        let (base, vector_offset, scalar_offset) = match (self.encoding(), scalar) {
            (Encoding::Flat, _) => (AddressBase::GenericPair(vaddr), None, None),
            (Encoding::Global, None) => (AddressBase::VectorPair(vaddr), None, None),
            (Encoding::Global, Some(first)) => (AddressBase::ScalarPair(first), Some(vaddr), None),
            _ => {
                let uses_vaddr = match generation {
                    Gfx9 if target.version() >= (9, 4, 0) => self.is_set(13),
                    Gfx9 => scalar.is_none(),
                    Gfx10 => scalar.is_none() && saddr != OFF_BEFORE_GFX11,
                    Gfx11 => self.is_set(55),
                    _ => self.is_set(49),
                };
                (AddressBase::Scratch, uses_vaddr.then_some(vaddr), scalar)
            }
        };
        let offset = match (generation, self.encoding() == Encoding::Flat) {
            (Gfx9 | Gfx11, true) => self.bits(0, 12) as i32,
            (Gfx9 | Gfx11, false) => self.signed(0, 13),
            (Gfx10, true) => self.bits(0, 11) as i32,
            (Gfx10, false) => self.signed(0, 12),
            _ => self.signed(72, 24),
        };
        MemoryOperands { base, vector_offset, scalar_offset, offset, bytes: self.data_bytes() }
    }

    fn buffer_operands(&self) -> Option<MemoryOperands> {
        const ZERO: u32 = 128;
        let (offen, idxen) = match self.generation() {
            Gfx9 | Gfx10 => (self.is_set(12), self.is_set(13)),
            Gfx11 => (self.is_set(54), self.is_set(55)),
            _ => (self.is_set(62), self.is_set(63)),
        };
        let (descriptor, vaddr, soffset, offset) = if self.generation() == Gfx12 {
            (self.bits(41, 7), self.bits(64, 8) as u8, self.bits(0, 7), self.signed(72, 24))
        } else {
            (self.bits(48, 5) * 4, self.bits(32, 8) as u8, self.bits(56, 8), self.bits(0, 12) as i32)
        };
        let (scalar_offset, constant) = match soffset {
            ..ZERO => (self.scalar_register(soffset), 0),
            ZERO..=192 => (None, (soffset - ZERO) as i32),
            _ => return None,
        };
        Some(MemoryOperands {
            base: AddressBase::Buffer { descriptor: descriptor as u8, index: idxen.then_some(vaddr) },
            vector_offset: offen.then_some(vaddr.wrapping_add(idxen.into())),
            scalar_offset,
            offset: offset + constant,
            bytes: self.data_bytes(),
        })
    }

    fn data_bytes(&self) -> u32 {
        self.bytes_per_lane().unwrap_or_default()
    }

    /// An operand number, unless it is `null`.
    fn scalar_register(&self, operand: u32) -> Option<u8> {
        (Some(operand) != Family::of(self.generation())?.null).then_some(operand as u8)
    }

    fn is_set(&self, bit: u32) -> bool {
        self.bits(bit, 1) != 0
    }

    fn signed(&self, low: u32, width: u32) -> i32 {
        (self.bits(low, width) << (32 - width)) as i32 >> (32 - width)
    }
}
