//! What HSA runtimes after ROCm 7.2 add for queues, up to version 1.33 of AMD's interface.
//!
//! The generated bindings end at ROCm 6.3, so these are written by hand from `hsa_ext_amd.h` and
//! `hsa_api_trace.h`.

use std::ffi::c_void;
use std::ptr;

use crate::Library;
use crate::hsa::*;

/// What the runtime calls when a queue fails.
pub type ErrorCallback = Option<unsafe extern "C" fn(hsa_status_t, *mut hsa_queue_t, *mut c_void)>;
/// `hsa_amd_queue_create`. Each descriptor's queue is null if that one failed.
pub type CreateQueues = unsafe extern "C" fn(hsa_agent_t, *mut QueueDescriptor, u32) -> hsa_status_t;
/// `hsa_amd_counted_queue_acquire`: agent, type, priority, callback, its data, flags and the result.
pub type AcquireCountedQueue = unsafe extern "C" fn(
    hsa_agent_t,
    u32,
    u32,
    ErrorCallback,
    *mut c_void,
    u64,
    *mut *mut hsa_queue_t,
) -> hsa_status_t;
/// The functions that have a queue signal or await an external semaphore: queue, handle and value.
pub type UseSemaphore = unsafe extern "C" fn(*mut hsa_queue_t, u64, u64) -> hsa_status_t;

/// The attributes of `hsa_amd_queue_get_info` that let a program go round the runtime to the hardware: the
/// doorbell, the ring of metadata, and the read and write pointers.
pub const HARDWARE_ATTRIBUTES: [hsa_queue_info_attribute_t; 4] = [1, 8, 15, 16];

/// AMD's table, as far as its 89th function. A runtime's may be shorter, as its minor version says.
#[repr(C)]
#[allow(missing_docs, reason = "the fields have AMD's names")]
pub struct LongAmdExtTable {
    pub start: AmdExtTable,
    _functions_72_to_76: [usize; 5],
    pub hsa_amd_counted_queue_acquire_fn: Option<AcquireCountedQueue>,
    _functions_78_to_86: [usize; 9],
    pub hsa_amd_queue_create_fn: Option<CreateQueues>,
    pub hsa_amd_queue_signal_external_semaphore_fn: Option<UseSemaphore>,
    pub hsa_amd_queue_wait_external_semaphore_fn: Option<UseSemaphore>,
}

/// `hsa_amd_queue_create_desc_t`, with the members of a compute queue in place of its union.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields have AMD's names")]
pub struct QueueDescriptor {
    pub version: u16,
    pub flags: u16,
    pub engine_type: u8,
    _reserved_header: [u8; 3],
    pub queue_size_bytes: u32,
    pub priority: hsa_amd_queue_priority_t,
    pub callback: ErrorCallback,
    pub callback_data: *mut c_void,
    pub queue: *mut hsa_queue_t,
    pub cu_mask: *const u32,
    pub type_: hsa_queue_type32_t,
    pub private_segment_size: u32,
    pub cu_mask_count: u32,
    _reserved_compute: [u32; 3],
    _traffic_class: u32,
    _reserved: [u8; 20],
}

impl QueueDescriptor {
    /// The one version whose layout this is.
    pub const VERSION: u16 = 1;
    /// The engine that takes AQL packets.
    pub const COMPUTE: u8 = 0;

    /// An ordinary compute queue with room for this many packets.
    pub fn compute(packets: u32, callback: ErrorCallback, callback_data: *mut c_void) -> Self {
        Self {
            version: Self::VERSION,
            flags: 0,
            engine_type: Self::COMPUTE,
            _reserved_header: [0; 3],
            queue_size_bytes: packets.saturating_mul(size_of::<hsa_kernel_dispatch_packet_t>() as u32),
            priority: HSA_AMD_QUEUE_PRIORITY_NORMAL,
            callback,
            callback_data,
            queue: ptr::null_mut(),
            cu_mask: ptr::null(),
            type_: HSA_QUEUE_TYPE_MULTI,
            private_segment_size: u32::MAX,
            cu_mask_count: 0,
            _reserved_compute: [0; 3],
            _traffic_class: 0,
            _reserved: [0; 20],
        }
    }
}

impl Library<Hsa> {
    /// `hsa_amd_queue_create`, if this runtime has it.
    pub fn create_queues(&self) -> Option<CreateQueues> {
        // SAFETY: the library is open already and stays so, and the function has this type.
        let found = unsafe {
            libloading::Library::new(self.path()).and_then(|again| Ok(*again.get(b"hsa_amd_queue_create")?))
        };
        found.inspect_err(|error| tracing::debug!(%error, "the runtime has no hsa_amd_queue_create")).ok()
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use std::mem::offset_of;

    use super::*;

    #[test]
    fn the_layouts_are_those_of_amds_headers() {
        assert_eq!(offset_of!(LongAmdExtTable, hsa_amd_counted_queue_acquire_fn), 624);
        assert_eq!(offset_of!(LongAmdExtTable, hsa_amd_queue_create_fn), 704);
        assert_eq!((offset_of!(QueueDescriptor, queue), size_of::<QueueDescriptor>()), (32, 96));
    }
}
