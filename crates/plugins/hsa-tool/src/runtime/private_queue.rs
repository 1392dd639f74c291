use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use wavetap_sys::hsa::*;

use super::{Error, Gpu, Runtime, call};
use crate::packet::Packet;

/// The smallest size that the runtime accepts.
const SLOTS: u32 = 64;

/// A queue that the program knows nothing of. Dropping it destroys it, so one that is stuck must be leaked.
pub struct PrivateQueue {
    runtime: &'static Runtime,
    raw: *mut hsa_queue_t,
}

// SAFETY: HSA queues belong to no thread, and each submission reserves its own slot.
unsafe impl Send for PrivateQueue {}
// SAFETY: as above.
unsafe impl Sync for PrivateQueue {}

impl PrivateQueue {
    pub fn new(runtime: &'static Runtime, gpu: &Gpu) -> Result<Self, Error> {
        /// Without a callback the runtime would abort the program. An error shows as a time-out instead.
        extern "C" fn ignore(_: hsa_status_t, _: *mut hsa_queue_t, _: *mut c_void) {}

        let (mut raw, kind, no_data) = (ptr::null_mut(), HSA_QUEUE_TYPE_MULTI, ptr::null_mut());
        // SAFETY: the callback uses no data, and `raw` takes the result.
        unsafe {
            call!(
                runtime.core,
                hsa_queue_create_fn(gpu.agent, SLOTS, kind, Some(ignore), no_data, 0, 0, &mut raw)
            )
        }?;
        Ok(Self { runtime, raw })
    }

    /// Submits one packet. The one before it must have completed.
    pub fn submit(&self, Packet([header, body @ ..]): Packet) -> Result<(), Error> {
        let core = &self.runtime.core;
        let entries = core.hsa_queue_add_write_index_relaxed_fn.zip(core.hsa_signal_store_screlease_fn);
        let (reserve, ring) = entries.ok_or(Error::Missing("way to submit packets"))?;
        // SAFETY: the queue is alive, and the slot is free and ours. The GPU reads none of it until the
        // header is stored.
        unsafe {
            let index = reserve(self.raw, 1);
            let slot =
                (*self.raw).base_address.cast::<Packet>().add((index % u64::from((*self.raw).size)) as usize);
            slot.cast::<u32>().add(1).cast::<[u32; 15]>().write(body);
            AtomicU32::from_ptr(slot.cast()).store(header, Ordering::Release);
            ring((*self.raw).doorbell_signal, index as i64);
        }
        Ok(())
    }
}

impl Drop for PrivateQueue {
    fn drop(&mut self) {
        // SAFETY: the queue is ours, and is not used again.
        let _ = unsafe { call!(self.runtime.core, hsa_queue_destroy_fn(self.raw)) };
    }
}
