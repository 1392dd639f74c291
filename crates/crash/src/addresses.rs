//! The address of an access in each lane, from the saved registers.

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{AddressSpace, Core, Mapping, MappingKind, Memory, Region, Register, Wave};
use wavetap_isa::{AddressBase, MemoryOperands};

use super::Standing;

/// The driver reports only the page of a fault.
pub(super) const PAGE_SIZE: u64 = 4096;
/// An address below this is a null pointer with an index, unless something is mapped there. Linux keeps only
/// the first 64 KiB empty, but nothing asks for memory below a fixed-address program, which starts here.
pub(super) const NULL_REACH: u64 = 4 << 20;

/// Where the lanes of one wave go.
pub(super) struct Addresses {
    /// `None` for a lane that stays in LDS, or that a buffer's range check drops.
    pub lanes: Vec<Option<GpuAddress>>,
    /// The pointer that all of them start from, if there is one.
    pub base: Option<GpuAddress>,
    pub is_scratch: bool,
    pub bytes: u32,
}

/// `None` if the wave lacks one of the registers.
pub(super) fn work_out(wave: &Wave<impl Memory>, operands: &MemoryOperands) -> Option<Addresses> {
    let lane_count = wave.lane_count() as usize;
    let vector = |index: Option<u8>| {
        index.map_or(Some(vec![0; lane_count]), |index| wave.lanes(wave.vgpr(index)).ok())
    };
    let scalar = |operand: u8, word: u32| {
        wave.scalar(wave.architecture().scalar_operand(u32::from(operand) + word)?).ok()
    };
    let pair = |operand| Some(scalar(operand, 1)? << 32 | scalar(operand, 0)?);
    let in_scratch = |base: u64, lane: usize, offset: u64| {
        let offset = offset & u64::from(u32::MAX);
        base.wrapping_add((offset / 4 * lane_count as u64 + lane as u64) * 4 + offset % 4)
    };

    let per_lane = vector(operands.vector_offset)?;
    let uniform = operands.scalar_offset.map_or(Some(0), |operand| scalar(operand, 0))?;
    let offset = |lane: usize| u64::from(per_lane[lane]).wrapping_add_signed(operands.offset.into());
    let each = |address: &dyn Fn(usize) -> Option<u64>| {
        (0..lane_count).map(|lane| address(lane).map(GpuAddress)).collect()
    };
    let (lanes, base, is_scratch) = match operands.base {
        AddressBase::ScalarPair(first) => {
            let base = pair(first)?;
            (each(&|lane| Some(base.wrapping_add(uniform).wrapping_add(offset(lane)))), Some(base), false)
        }
        AddressBase::VectorPair(first) | AddressBase::GenericPair(first) => {
            let (low, high) = (vector(Some(first))?, vector(Some(first.checked_add(1)?))?);
            let is_generic = matches!(operands.base, AddressBase::GenericPair(_));
            let space = if is_generic { AddressSpace::Generic } else { AddressSpace::Global };
            let scratch = wave.scalar(Register::FLAT_SCRATCH).ok()?;
            let address = |lane: usize| match space
                .resolve((u64::from(high[lane]) << 32 | u64::from(low[lane])).wrapping_add(offset(lane)))
            {
                (AddressSpace::Local, _) => None,
                (AddressSpace::PrivateLane, private) => Some(in_scratch(scratch, lane, private)),
                (_, global) => Some(global),
            };
            (each(&address), None, false)
        }
        AddressBase::Scratch => {
            let base = wave.scalar(Register::FLAT_SCRATCH).ok()?;
            (each(&|lane| Some(in_scratch(base, lane, offset(lane).wrapping_add(uniform)))), None, true)
        }
        AddressBase::Buffer { descriptor, index } => {
            let buffer = Buffer::new(pair(descriptor)?, pair(descriptor.checked_add(2)?)?);
            let (start, indices) = (buffer.base + uniform, vector(index)?);
            let address = |lane: usize| {
                let index = index.map(|_| u64::from(indices[lane]));
                if buffer.is_scratch {
                    Some(in_scratch(start, lane, offset(lane)))
                } else {
                    Some(start + buffer.checked(index, offset(lane))?)
                }
            };
            (each(&address), (!buffer.is_scratch).then_some(buffer.base), buffer.is_scratch)
        }
        _ => return None,
    };
    Some(Addresses { lanes, base: base.map(GpuAddress), is_scratch, bytes: operands.bytes })
}

/// A buffer descriptor.
struct Buffer {
    base: u64,
    stride: u64,
    records: u64,
    /// It adds the lane number, which compilers use only to interleave scratch.
    is_scratch: bool,
}

impl Buffer {
    fn new(low: u64, high: u64) -> Self {
        Self {
            base: low & ((1 << 48) - 1),
            stride: low >> 48 & 0x3fff,
            records: high & u64::from(u32::MAX),
            is_scratch: high >> 55 & 1 != 0,
        }
    }

    /// The offset from the base, unless it is out of range: such an access is dropped, and cannot fault.
    fn checked(&self, index: Option<u64>, offset: u64) -> Option<u64> {
        let offset = offset & u64::from(u32::MAX);
        match index {
            Some(index) if self.stride > 0 => (index < self.records).then_some(index * self.stride + offset),
            _ => (offset < self.records * self.stride.max(1)).then_some(offset),
        }
    }
}

pub(super) fn accessible_mapping(core: &Core, address: GpuAddress) -> Option<Mapping> {
    core.mapping_at(address).filter(|mapping| mapping.kind != MappingKind::Reserved)
}

/// Tells which accesses can have faulted.
pub(super) struct AddressChecker<'a> {
    core: &'a Core,
    fault_addresses: &'a [GpuAddress],
    /// Neighbouring lanes mostly share a mapping.
    last_mapping: Region,
}

impl<'a> AddressChecker<'a> {
    pub fn new(core: &'a Core, fault_addresses: &'a [GpuAddress]) -> Self {
        Self { core, fault_addresses, last_mapping: Region::default() }
    }

    /// The fault addresses that an access touches.
    pub fn faults_at(&self, address: GpuAddress, bytes: u32) -> impl Iterator<Item = GpuAddress> + use<'a> {
        let access = Region { address, size: bytes.into() };
        self.fault_addresses.iter().copied().filter(move |&fault| {
            let size = if fault.0.is_multiple_of(PAGE_SIZE) { PAGE_SIZE } else { 1 };
            Region { address: fault, size }.offset_of(address).or(access.offset_of(fault)).is_some()
        })
    }

    pub fn standing(&mut self, address: GpuAddress, bytes: u32) -> Standing {
        let access = Region { address, size: bytes.into() };
        let last = GpuAddress(access.end().0.wrapping_sub(1));
        if self.faults_at(address, bytes).next().is_some() {
            Standing::OnFaultAddress
        } else if self.is_mapped(address) && self.is_mapped(last) {
            Standing::Mapped
        } else if self.core.is_unmapped(address) || self.core.is_unmapped(last) {
            Standing::Unmapped
        } else {
            Standing::Unknown
        }
    }

    fn is_mapped(&mut self, address: GpuAddress) -> bool {
        self.last_mapping.offset_of(address).is_some()
            || accessible_mapping(self.core, address)
                .map(|mapping| self.last_mapping = mapping.region)
                .is_some()
    }
}
