use std::ffi::c_void;
use std::ptr;

use wavetap_sys::hsa::*;

use super::{Error, Gpu, Ring, Runtime, call};
use crate::packet::Packet;

/// The smallest size that the runtime accepts.
const SLOTS: u32 = 64;

/// A queue that the program knows nothing of. Dropping it destroys it, so one that is stuck must be leaked.
pub struct PrivateQueue {
    runtime: &'static Runtime,
    ring: Ring,
}

impl PrivateQueue {
    pub fn new(runtime: &'static Runtime, gpu: &Gpu) -> Result<Self, Error> {
        /// Without a callback the runtime would abort the program. An error shows as a time-out instead.
        extern "C" fn ignore(_: hsa_status_t, _: *mut hsa_queue_t, _: *mut c_void) {}

        let (mut raw, kind, no_data) = (ptr::null_mut(), HSA_QUEUE_TYPE_MULTI, ptr::null_mut());
        // SAFETY: the callback uses no data, and `raw` takes the result, which lives until this is dropped.
        unsafe {
            call!(
                runtime.core,
                hsa_queue_create_fn(gpu.agent, SLOTS, kind, Some(ignore), no_data, 0, 0, &mut raw)
            )?;
            let queue = Self { runtime, ring: Ring::new(runtime, raw)? };
            // Every queue that AMD's tools send these commands to has it on.
            call!(runtime.amd, hsa_amd_profiling_set_profiler_enabled_fn(raw, 1))?;
            Ok(queue)
        }
    }

    pub fn submit(&self, packet: Packet) -> Result<(), Error> {
        if self.ring.write(&[packet]) == 0 {
            Err(Error::Missing("room in wavetap's own queue"))
        } else {
            Ok(())
        }
    }
}

impl Drop for PrivateQueue {
    fn drop(&mut self) {
        // SAFETY: the queue is ours, and is not used again.
        let _ = unsafe { call!(self.runtime.core, hsa_queue_destroy_fn(self.ring.raw())) };
    }
}
