use serde::Serialize;
use wavetap_core::{Bits, GpuAddress};

use crate::family::SaveAreaLayout;
use crate::memory::after;
use crate::register::Bank;
use crate::{Architecture, Region, Register};

/// The hardware registers and the ttmps take 16 dwords each.
const BLOCK_BYTES: u32 = 64;
const SHARED_VGPR_BYTES: u32 = 128;

/// The registers and LDS that a wave was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Allocation {
    /// 32 or 64.
    pub lanes: u32,
    /// Vector registers.
    pub vgprs: u32,
    /// Accumulation registers.
    pub agprs: u32,
    /// Vector registers that the two halves of a wave64 share.
    pub shared_vgprs: u32,
    /// Scalar registers, with the slots that hold `vcc` and its like.
    pub sgpr_slots: u32,
    /// The LDS of its workgroup.
    pub lds_bytes: u32,
}

/// Where one wave's state lies in a save area, and what the control stack says of it.
///
/// Its id, workgroup and packet are in its registers: see [`Wave`](crate::Wave).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaveRecord {
    architecture: Architecture,
    xcc: u32,
    allocation: Allocation,
    word: u32,
    /// Where the record before it in the control stack starts.
    limit: GpuAddress,
}

impl WaveRecord {
    pub(super) fn new(
        architecture: Architecture,
        xcc: u32,
        allocation: Allocation,
        word: u32,
        limit: GpuAddress,
    ) -> Self {
        Self { architecture, xcc, allocation, word, limit }
    }

    /// The architecture of its GPU.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// What it was given.
    pub fn allocation(&self) -> Allocation {
        self.allocation
    }

    /// 32 or 64.
    pub fn lane_count(&self) -> u32 {
        self.allocation.lanes
    }

    /// The XCC that it ran on.
    pub fn xcc(&self) -> u32 {
        self.xcc
    }

    /// The shader engine of that XCC.
    pub fn shader_engine(&self) -> u32 {
        self.field(|layout| layout.shader_engine)
    }

    /// Its slot in that engine's share of scratch memory.
    pub fn scratch_slot(&self) -> u32 {
        self.field(|layout| layout.scratch_slot)
    }

    /// Whether it has scratch memory.
    pub fn is_scratch_enabled(&self) -> bool {
        self.field(|layout| layout.scratch_enabled) != 0
    }

    /// Whether it is the first saved wave of its workgroup, and so holds the LDS.
    pub fn is_first_wave(&self) -> bool {
        self.field(|layout| layout.first_wave) != 0
    }

    /// Whether it is the last saved wave of its workgroup.
    pub fn is_last_wave(&self) -> bool {
        self.field(|layout| layout.last_wave) != 0
    }

    /// The bytes of the record.
    pub fn bounds(&self) -> Region {
        let address = GpuAddress(self.limit.0.wrapping_sub(self.stride()));
        Region { address, size: (self.lds_offset() + self.own_lds_bytes()).into() }
    }

    /// The workgroup's LDS, if this is its first wave.
    pub fn lds(&self) -> Option<Region> {
        let size = self.allocation.lds_bytes.into();
        self.is_first_wave().then(|| Region { address: self.at(self.lds_offset()), size })
    }

    /// Where a register is saved, unless it is a pseudo register or the wave does not have it.
    pub fn register_address(&self, register: Register) -> Option<GpuAddress> {
        let is_raw_status = matches!(register, Register::SAVED_STATUS | Register::SAVED_STATE_PRIV);
        if !is_raw_status && !self.architecture.has_register(register) {
            return None;
        }
        self.register_offset(register).map(|offset| self.at(offset))
    }

    /// The distance to the next record.
    pub(super) fn stride(&self) -> u64 {
        (self.lds_offset() + self.own_lds_bytes() + self.layout().padding).into()
    }

    fn register_offset(&self, register: Register) -> Option<u32> {
        let Allocation { lanes, vgprs, agprs, shared_vgprs, .. } = self.allocation;
        let first_alias = self.scalar_end() - u32::from(self.architecture.family.registers.aliased_scalars);
        match register.bank() {
            Bank::Vector64(index) if lanes == 64 && index < vgprs => Some(index * 256),
            Bank::Vector32(index) if lanes == 32 && index < vgprs => Some(index * 128),
            Bank::Vector32(index) if (vgprs..vgprs + shared_vgprs).contains(&index) => {
                Some(self.vgpr_bytes() + (index - vgprs) * SHARED_VGPR_BYTES)
            }
            Bank::Accumulator(index) if index < agprs => Some(self.vgpr_bytes() + index * 256),
            Bank::Scalar(index) if index < first_alias => Some(self.sgpr_offset() + index * 4),
            Bank::AliasedScalar(index) if (first_alias..self.scalar_end()).contains(&index) => {
                match self.scalar_end() - index {
                    4 => self.special_offset(Register::XNACK_MASK_LO),
                    3 => self.special_offset(Register::XNACK_MASK_HI),
                    _ => Some(self.sgpr_offset() + index * 4),
                }
            }
            Bank::Trap(index) => Some(self.hardware_offset() + BLOCK_BYTES + index * 4),
            Bank::Special => self.special_offset(register),
            _ => None,
        }
    }

    fn special_offset(&self, register: Register) -> Option<u32> {
        let hardware = |slot: u32| Some(self.hardware_offset() + slot * 4);
        let from_scalar_end = |slots: u32| Some(self.sgpr_offset() + (self.scalar_end() - slots) * 4);
        if let Some((_, slot)) = self.layout().hardware_slots.iter().find(|(saved, _)| *saved == register) {
            return hardware(*slot);
        }
        match register {
            Register::M0 => hardware(0),
            Register::PC => hardware(1),
            Register::EXEC_LO => hardware(3),
            Register::EXEC_HI => hardware(4),
            Register::VCC_LO => from_scalar_end(2),
            Register::VCC_HI => from_scalar_end(1),
            Register::FLAT_SCRATCH_LO => from_scalar_end(6),
            Register::FLAT_SCRATCH_HI => from_scalar_end(5),
            Register::FLAT_SCRATCH => self.special_offset(Register::FLAT_SCRATCH_LO),
            Register::XNACK_MASK_32 if self.lane_count() != 32 => None,
            Register::XNACK_MASK_32 | Register::XNACK_MASK_64 => self.special_offset(Register::XNACK_MASK_LO),
            _ => None,
        }
    }

    /// How many SGPR slots are in use, with the aliased ones.
    fn scalar_end(&self) -> u32 {
        let file = &self.architecture.family.registers;
        self.allocation.sgpr_slots.min((file.scalars + file.aliased_scalars).into())
    }

    fn vgpr_bytes(&self) -> u32 {
        self.allocation.vgprs * self.allocation.lanes * 4
    }

    fn sgpr_offset(&self) -> u32 {
        self.vgpr_bytes() + self.allocation.agprs * 256 + self.allocation.shared_vgprs * SHARED_VGPR_BYTES
    }

    fn hardware_offset(&self) -> u32 {
        self.sgpr_offset() + self.allocation.sgpr_slots * 4
    }

    fn lds_offset(&self) -> u32 {
        self.hardware_offset() + 2 * BLOCK_BYTES
    }

    fn own_lds_bytes(&self) -> u32 {
        if self.is_first_wave() { self.allocation.lds_bytes } else { 0 }
    }

    fn at(&self, offset: u32) -> GpuAddress {
        after(self.bounds().address, offset.into())
    }

    fn layout(&self) -> &'static SaveAreaLayout {
        &self.architecture.family.save_area
    }

    fn field(&self, bits: impl Fn(&SaveAreaLayout) -> Bits) -> u32 {
        bits(self.layout()).of_dword(self.word)
    }
}
