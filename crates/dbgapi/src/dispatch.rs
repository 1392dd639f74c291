//! AQL dispatch packets, and the kernel descriptors that they point at.

use serde::Serialize;
use wavetap_core::{Bits, GpuAddress};

use crate::memory::{Fields, ReadValue, after};
use crate::{Error, Memory};

/// How far a dispatch's memory fence reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum FenceScope {
    /// No fence.
    None,
    /// The GPU.
    Agent,
    /// All GPUs and the host.
    System,
}

impl FenceScope {
    fn decode(field: u32) -> Self {
        match field {
            0 => Self::None,
            1 => Self::Agent,
            _ => Self::System,
        }
    }
}

/// The packet that launches a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DispatchPacket {
    /// Whether it waits for the packets before it.
    pub barrier: bool,
    /// The fence before the kernel.
    pub acquire_fence: FenceScope,
    /// The fence after the kernel.
    pub release_fence: FenceScope,
    /// 1, 2 or 3.
    pub grid_dimensions: u32,
    /// Work-items in a workgroup.
    pub workgroup_sizes: [u32; 3],
    /// Work-items in the grid.
    pub grid_sizes: [u32; 3],
    /// Scratch bytes per work-item.
    pub private_segment_size: u32,
    /// LDS bytes per workgroup.
    pub group_segment_size: u32,
    /// Where the kernel's descriptor is.
    pub kernel_descriptor_address: GpuAddress,
    /// Where its arguments are.
    pub kernarg_address: GpuAddress,
    /// The signal to decrement at the end, or 0.
    pub completion_address: GpuAddress,
}

impl DispatchPacket {
    /// The size of every AQL packet.
    pub const SIZE: u64 = 64;

    /// Reads the packet at an address. Its type is not checked, as the GPU may have invalidated it.
    pub fn read(memory: &(impl Memory + ?Sized), address: GpuAddress) -> Result<Self, Error> {
        let bytes: [u8; Self::SIZE as usize] = memory.array(address)?;
        let mut fields = Fields(&bytes);
        let header = fields.u32();
        Ok(Self {
            barrier: Bits::at(8, 1).of_dword(header) != 0,
            acquire_fence: FenceScope::decode(Bits::range(9, 10).of_dword(header)),
            release_fence: FenceScope::decode(Bits::range(11, 12).of_dword(header)),
            grid_dimensions: Bits::range(16, 17).of_dword(header),
            workgroup_sizes: [fields.u16(), fields.u16(), fields.u16()].map(u32::from),
            grid_sizes: [fields.skip(2).u32(), fields.u32(), fields.u32()],
            private_segment_size: fields.u32(),
            group_segment_size: fields.u32(),
            kernel_descriptor_address: fields.address(),
            kernarg_address: fields.address(),
            completion_address: fields.skip(8).address(),
        })
    }
}

/// What the compiler recorded about a kernel for the hardware that launches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelDescriptor {
    /// Where the descriptor is.
    pub address: GpuAddress,
    /// The LDS bytes that are known at compile time.
    pub group_segment_size: u32,
    /// The scratch bytes per work-item that are known at compile time.
    pub private_segment_size: u32,
    /// The size of the arguments.
    pub kernarg_size: u32,
    /// The kernel's first instruction.
    pub entry_address: GpuAddress,
}

impl KernelDescriptor {
    /// Reads the descriptor at an address.
    pub fn read(memory: &(impl Memory + ?Sized), address: GpuAddress) -> Result<Self, Error> {
        let bytes: [u8; 24] = memory.array(address)?;
        let mut fields = Fields(&bytes);
        Ok(Self {
            address,
            group_segment_size: fields.u32(),
            private_segment_size: fields.u32(),
            kernarg_size: fields.u32(),
            entry_address: after(address, fields.skip(4).u64()),
        })
    }
}
