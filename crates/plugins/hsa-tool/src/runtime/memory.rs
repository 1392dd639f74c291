use std::ffi::c_void;
use std::ptr;

use wavetap_att::{Buffer, Memory, MemoryError, Role};
use wavetap_core::GpuAddress;
use wavetap_sys::hsa::*;

use super::{Error, Gpu, Runtime, call, query};

/// The pools that a GPU's trace buffers come from: the same that rocprofiler-sdk uses.
pub struct GpuMemory {
    runtime: &'static Runtime,
    agent: hsa_agent_t,
    host_pool: hsa_amd_memory_pool_t,
    device_pool: hsa_amd_memory_pool_t,
}

impl GpuMemory {
    pub fn new(runtime: &'static Runtime, gpu: &Gpu) -> Result<Self, Error> {
        let device_pool = runtime.first_general(&gpu.pools).ok_or(Error::Missing("pool of device memory"))?;
        Ok(Self { runtime, agent: gpu.agent, host_pool: runtime.host_pool(gpu)?, device_pool })
    }
}

impl Runtime {
    pub(super) fn host_pool(&self, gpu: &Gpu) -> Result<hsa_amd_memory_pool_t, Error> {
        self.first_general(&self.pools(self.nearest_cpu(gpu)?)?).ok_or(Error::Missing("pool of host memory"))
    }

    fn first_general(&self, pools: &[hsa_amd_memory_pool_t]) -> Option<hsa_amd_memory_pool_t> {
        pools.iter().copied().find(|&pool| self.is_general(pool))
    }

    /// Whether a pool is global memory that is not meant for kernel arguments.
    fn is_general(&self, pool: hsa_amd_memory_pool_t) -> bool {
        // SAFETY: both attributes are 32 bits.
        let info = |attribute| unsafe {
            query::<u32>(|out| call!(self.amd, hsa_amd_memory_pool_get_info_fn(pool, attribute, out)))
        };
        info(HSA_AMD_MEMORY_POOL_INFO_SEGMENT).is_ok_and(|segment| segment == HSA_AMD_SEGMENT_GLOBAL)
            && info(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)
                .is_ok_and(|flags| flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT == 0)
    }
}

impl Memory for GpuMemory {
    type Buffer = Allocation;

    fn allocate(&self, role: Role, bytes: u64) -> Result<Allocation, MemoryError> {
        let (amd, on_host, size) = (&self.runtime.amd, role != Role::Data, usize::try_from(bytes)?);
        let pool = if on_host { self.host_pool } else { self.device_pool };
        let mut start = ptr::null_mut();
        // SAFETY: `start` takes the result.
        let mut allocate =
            |flags| unsafe { call!(amd, hsa_amd_memory_pool_allocate_fn(pool, size, flags, &mut start)) };
        match allocate(HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG) {
            // Older runtimes do not know the flag, and make all memory executable.
            Err(Error::Call { status: HSA_STATUS_ERROR_INVALID_ARGUMENT, .. }) => allocate(0),
            result => result,
        }?;
        let allocation = Allocation { runtime: self.runtime, start, size, on_host };
        if on_host {
            // SAFETY: one agent is given, and `start` was just allocated.
            unsafe { call!(amd, hsa_amd_agents_allow_access_fn(1, &self.agent, ptr::null(), start)) }?;
        }
        Ok(allocation)
    }
}

/// Whole pages of a pool, freed on drop.
pub struct Allocation {
    runtime: &'static Runtime,
    start: *mut c_void,
    size: usize,
    on_host: bool,
}

// SAFETY: the memory belongs to no thread, and the host writes to it only through `&mut self`.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    fn range(&self, offset: u64, length: usize) -> Result<*mut u8, MemoryError> {
        let offset = usize::try_from(offset)?;
        // The runtime's copy would wait behind the program's own, which may wait for a kernel that we hold.
        if !self.on_host {
            return Err("only a transfer reaches device memory".into());
        }
        if offset.saturating_add(length) > self.size {
            return Err(format!("the buffer has only {} bytes", self.size).into());
        }
        Ok(self.start.wrapping_byte_add(offset).cast())
    }
}

impl Buffer for Allocation {
    fn address(&self) -> GpuAddress {
        GpuAddress(self.start.addr() as u64)
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        // SAFETY: `range` checks our side, and the other is a slice.
        unsafe { self.range(offset, bytes.len())?.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        // SAFETY: `range` checks our side, and the other is a slice.
        unsafe { self.range(offset, bytes.len())?.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and is not used again.
        let _ = unsafe { call!(self.runtime.amd, hsa_amd_memory_pool_free_fn(self.start)) };
    }
}
