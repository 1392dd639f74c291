use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{mem, ptr};

use wavetap_core::GpuAddress;
use wavetap_sys::hsa::{self, hsa_amd_memory_pool_t};

use crate::call::{call, query};
use crate::{Agent, AgentKind, Error, Signal};

/// Device memory is copied through host memory, in pieces of this size.
const STAGING_BYTES: usize = 16 << 20;
/// A working GPU copies such a piece in milliseconds.
const COPY_TIMEOUT: Duration = Duration::from_secs(30);

/// A kind of memory from which buffers are allocated.
#[derive(Clone, Debug)]
pub struct Pool {
    owner: Agent,
    /// Is given access to every new buffer.
    guest: Option<Agent>,
    handle: hsa_amd_memory_pool_t,
    flags: u32,
    size: u64,
}

impl Pool {
    /// `None` for LDS, and whatever else cannot be allocated from.
    pub(crate) fn new(owner: &Agent, handle: hsa_amd_memory_pool_t) -> Result<Option<Self>, Error> {
        let runtime = &owner.runtime;
        // SAFETY: each attribute has the type that it is read as.
        unsafe {
            let segment = hsa::HSA_AMD_MEMORY_POOL_INFO_SEGMENT;
            let segment = query!(runtime, hsa_amd_memory_pool_get_info(handle, segment) -> u32)?;
            let allowed = hsa::HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED;
            if segment != hsa::HSA_AMD_SEGMENT_GLOBAL
                || !query!(runtime, hsa_amd_memory_pool_get_info(handle, allowed) -> bool)?
            {
                return Ok(None);
            }
            let (flags, size) =
                (hsa::HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, hsa::HSA_AMD_MEMORY_POOL_INFO_SIZE);
            let flags = query!(runtime, hsa_amd_memory_pool_get_info(handle, flags) -> u32)?;
            let size = query!(runtime, hsa_amd_memory_pool_get_info(handle, size) -> usize)? as u64;
            Ok(Some(Self { owner: owner.clone(), guest: None, handle, flags, size }))
        }
    }

    pub(crate) fn shared_with(self, guest: &Agent) -> Self {
        Self { guest: Some(guest.clone()), ..self }
    }

    /// How many bytes it has in all.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether writes are seen by other agents while a kernel still runs.
    pub fn is_fine_grained(&self) -> bool {
        self.flags & hsa::HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED != 0
    }

    /// Whether it is meant for the arguments of kernels.
    pub fn holds_arguments(&self) -> bool {
        self.flags & hsa::HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT != 0
    }

    /// A page-aligned buffer with unspecified contents, which the agent that gave this pool can reach.
    pub fn allocate(&self, bytes: u64) -> Result<Buffer, Error> {
        self.allocate_with(bytes, hsa::HSA_AMD_MEMORY_POOL_STANDARD_FLAG)
    }

    /// The same, for code or commands.
    pub fn allocate_executable(&self, bytes: u64) -> Result<Buffer, Error> {
        // Runtimes from before the flag refuse it, and make all memory executable.
        self.allocate_with(bytes, hsa::HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG).or_else(|_| self.allocate(bytes))
    }

    fn allocate_with(&self, size: u64, flags: u32) -> Result<Buffer, Error> {
        let length = usize::try_from(size.max(1)).unwrap_or(usize::MAX);
        // SAFETY: the function writes one pointer.
        let start = unsafe {
            query!(self.owner.runtime, hsa_amd_memory_pool_allocate(self.handle, length, flags) -> *mut u8)
        }?;
        let buffer = Buffer { owner: self.owner.clone(), start, size, is_abandoned: AtomicBool::new(false) };
        self.guest.iter().try_for_each(|guest| buffer.allow_access(guest))?;
        Ok(buffer)
    }
}

/// Memory that a GPU can reach. Dropping it frees it, so a kernel that still uses it will fault.
#[derive(Debug)]
pub struct Buffer {
    owner: Agent,
    start: *mut u8,
    size: u64,
    /// A copy did not finish, and may yet.
    is_abandoned: AtomicBool,
}

// SAFETY: it owns its memory, which any thread may copy to and from and free.
unsafe impl Send for Buffer {}
// SAFETY: a shared reference only reads.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// Where GPUs see it.
    pub fn address(&self) -> GpuAddress {
        GpuAddress(self.start as u64)
    }

    /// Its length in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Lets another agent reach it.
    pub fn allow_access(&self, agent: &Agent) -> Result<(), Error> {
        // SAFETY: one agent is passed, with a buffer of the runtime's.
        unsafe {
            call!(
                self.owner.runtime,
                hsa_amd_agents_allow_access(1, &agent.handle, ptr::null(), self.start.cast())
            )
        }
    }

    /// Fills `bytes` from it. Device memory is copied by its GPU, with a time-out.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let from = self.locate(offset, bytes.len())?;
        if self.owner.kind() == AgentKind::Cpu {
            // SAFETY: the range lies in our host memory, which no reference overlaps.
            unsafe { ptr::copy_nonoverlapping(from, bytes.as_mut_ptr(), bytes.len()) };
            return Ok(());
        }
        let staging = self.staging(bytes.len())?;
        for (piece, offset) in bytes.chunks_mut(STAGING_BYTES).zip((offset..).step_by(STAGING_BYTES)) {
            copy((self, offset), (&staging, 0), piece.len())?;
            staging.read(0, piece)?;
        }
        Ok(())
    }

    /// Copies `bytes` into it. Device memory is copied by its GPU, with a time-out.
    pub fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let to = self.locate(offset, bytes.len())?;
        if self.owner.kind() == AgentKind::Cpu {
            // SAFETY: the range lies in our host memory, which no reference overlaps.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len()) };
            return Ok(());
        }
        let mut staging = self.staging(bytes.len())?;
        for (piece, offset) in bytes.chunks(STAGING_BYTES).zip((offset..).step_by(STAGING_BYTES)) {
            staging.write(0, piece)?;
            copy((&staging, 0), (self, offset), piece.len())?;
        }
        Ok(())
    }

    fn staging(&self, length: usize) -> Result<Self, Error> {
        self.owner.check()?;
        self.owner.host_pool()?.allocate(length.min(STAGING_BYTES) as u64)
    }

    fn locate(&self, offset: u64, length: usize) -> Result<*mut u8, Error> {
        let (bytes, size) = (length as u64, self.size);
        if offset.checked_add(bytes).is_none_or(|end| end > size) {
            return Err(Error::OutOfBounds { offset, bytes, size });
        }
        Ok(self.start.wrapping_add(offset as usize))
    }
}

/// Copies between two buffers, each given with an offset.
fn copy(
    (from, from_offset): (&Buffer, u64),
    (to, to_offset): (&Buffer, u64),
    length: usize,
) -> Result<(), Error> {
    let source: *const c_void = from.locate(from_offset, length)?.cast();
    let (destination, runtime) = (to.locate(to_offset, length)?.cast(), &to.owner.runtime);
    let (sender, receiver, done) = (from.owner.handle, to.owner.handle, Signal::new(runtime, 1)?);
    // SAFETY: both ranges lie in buffers that the GPU can reach, and those outlive the copy or are leaked.
    unsafe {
        call!(
            runtime,
            hsa_amd_memory_async_copy(
                destination,
                receiver,
                source,
                sender,
                length,
                0,
                ptr::null(),
                done.handle
            )
        )
    }?;
    let outcome =
        done.wait_while_healthy(0, COPY_TIMEOUT, || from.owner.check().and_then(|()| to.owner.check()));
    if outcome.is_err() {
        [from, to].iter().for_each(|buffer| buffer.is_abandoned.store(true, Ordering::Relaxed));
        mem::forget(done);
    }
    outcome
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if !*self.is_abandoned.get_mut() {
            // SAFETY: we allocated it, and free it once.
            unsafe { self.owner.runtime.api().hsa_amd_memory_pool_free(self.start.cast()) };
        }
    }
}
