use wavetap_core::GpuAddress;
use wavetap_sys::hsa;

use crate::{Agent, Buffer, Error, Kernel};

const MOST_WORK_ITEMS_PER_GROUP: u64 = 1024;

/// A kernel with its sizes and arguments. It starts once all earlier packets of its queue have finished.
#[derive(Clone, Debug)]
pub struct Dispatch {
    pub(crate) kernel: Kernel,
    grid: [u32; 3],
    workgroup: [u16; 3],
    dynamic_lds_bytes: u32,
    arguments: Vec<u8>,
}

impl Dispatch {
    /// Both sizes count work-items: unlike HIP's, the grid does not count workgroups.
    pub fn new(kernel: &Kernel, grid: [u32; 3], workgroup: [u16; 3]) -> Self {
        Self { kernel: kernel.clone(), grid, workgroup, dynamic_lds_bytes: 0, arguments: Vec::new() }
    }

    /// Appends a number, aligned to its size. What no argument fills, hidden ones included, is zero.
    ///
    /// For a number that the kernel takes as an address, use [`pointer_unchecked`](Self::pointer_unchecked).
    #[must_use]
    pub fn argument<const SIZE: usize>(mut self, bytes: [u8; SIZE]) -> Self {
        self.arguments.resize(self.arguments.len().next_multiple_of(SIZE.max(1)), 0);
        self.arguments.extend(bytes);
        self
    }

    /// Appends a pointer.
    ///
    /// # Safety
    ///
    /// Until each dispatch has finished, all that the kernel reaches through it is either not mapped for the
    /// GPU, or stays allocated and is not behind a Rust reference.
    #[must_use]
    pub unsafe fn pointer_unchecked(self, address: GpuAddress) -> Self {
        self.argument(address.0.to_le_bytes())
    }

    /// Appends a pointer.
    #[deprecated = "it lets safe code overwrite any memory; use `pointer_unchecked`"]
    #[must_use]
    pub fn pointer(self, address: GpuAddress) -> Self {
        self.argument(address.0.to_le_bytes())
    }

    /// Gives each workgroup this much LDS beyond what the kernel declares.
    #[must_use]
    pub fn dynamic_lds(self, bytes: u32) -> Self {
        Self { dynamic_lds_bytes: bytes, ..self }
    }

    /// The packet, without a completion signal, and the buffer of arguments that it points to.
    pub(crate) fn prepare(&self, gpu: &Agent) -> Result<([u32; 16], Buffer), Error> {
        self.check(gpu).map_err(Error::InvalidDispatch)?;
        let mut bytes = self.arguments.clone();
        bytes.resize(self.kernel.argument_bytes as usize, 0);
        let mut arguments = gpu.argument_pool()?.allocate(bytes.len() as u64)?;
        arguments.write(0, &bytes)?;
        Ok((self.packet(arguments.address()), arguments))
    }

    fn check(&self, gpu: &Agent) -> Result<(), String> {
        let work_items: u64 = self.workgroup.into_iter().map(u64::from).product();
        let (given, taken) = (self.arguments.len(), self.kernel.argument_bytes as usize);
        if self.kernel.gpu() != gpu {
            Err("the kernel is loaded on another GPU".to_owned())
        } else if self.grid.contains(&0) {
            Err(format!("the grid {:?} is empty", self.grid))
        } else if !(1..=MOST_WORK_ITEMS_PER_GROUP).contains(&work_items) {
            Err(format!("a workgroup has 1 to {MOST_WORK_ITEMS_PER_GROUP} work-items, not {work_items}"))
        } else if given > taken {
            Err(format!("the kernel takes {taken} bytes of arguments, not {given}"))
        } else {
            Ok(())
        }
    }

    fn packet(&self, arguments: GpuAddress) -> [u32; 16] {
        const THREE_DIMENSIONS: u32 = 3 << 16;
        const HEADER: u32 = hsa::HSA_PACKET_TYPE_KERNEL_DISPATCH
            | 1 << hsa::HSA_PACKET_HEADER_BARRIER
            | hsa::HSA_FENCE_SCOPE_SYSTEM << hsa::HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
            | hsa::HSA_FENCE_SCOPE_SYSTEM << hsa::HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
        let [x, y, z] = self.workgroup.map(u32::from);
        let mut packet = [0; 16];
        packet[..3].copy_from_slice(&[HEADER | THREE_DIMENSIONS, x | y << 16, z]);
        packet[3..6].copy_from_slice(&self.grid);
        packet[6] = self.kernel.scratch_bytes;
        packet[7] = self.kernel.lds_bytes.saturating_add(self.dynamic_lds_bytes);
        packet[8..10].copy_from_slice(&dwords(self.kernel.descriptor));
        packet[10..12].copy_from_slice(&dwords(arguments.0));
        packet
    }
}

pub(crate) fn dwords(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}
