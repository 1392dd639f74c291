use std::ptr;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::Duration;

use wavetap_sys::hsa::*;

use super::{Error, Gpu, Ring, Runtime, Signal, call};
use crate::packet::Packet;

/// No packet has this index.
const SILENT: i64 = -1;

/// A queue whose packets we read ourselves. To a program it looks like the hardware queue that it stands for.
pub struct SoftQueue {
    runtime: &'static Runtime,
    raw: *mut amd_queue_t,
    doorbell: Signal,
}

// SAFETY: HSA queues belong to no thread, and all that changes in one is reached through atomics.
unsafe impl Send for SoftQueue {}
// SAFETY: as above.
unsafe impl Sync for SoftQueue {}

impl SoftQueue {
    pub fn standing_for(runtime: &'static Runtime, gpu: &Gpu, hardware: &Ring) -> Result<Self, Error> {
        let region = hsa_region_t { handle: runtime.host_pool(gpu)?.handle };
        let (doorbell, mut raw) = (Signal::new(runtime, SILENT)?, ptr::null_mut());
        let (model, signal) =
            (hardware.raw().cast::<amd_queue_t>(), hsa_signal_t { handle: doorbell.handle() });
        // SAFETY: every queue of this runtime starts as an `amd_queue_t` does, and nobody has seen the new one.
        unsafe {
            let hsa_queue_t { type_, features, size, id, .. } = (*model).hsa_queue;
            call!(
                runtime.core,
                hsa_soft_queue_create_fn(region, size, HSA_QUEUE_TYPE_MULTI, features, signal, &mut raw)
            )?;
            let raw = raw.cast::<amd_queue_t>();
            ((*raw).hsa_queue.type_, (*raw).hsa_queue.id) = (type_, id);
            // HIP passes these on to kernels, or the queue's address for them to read.
            (*raw).group_segment_aperture_base_hi = (*model).group_segment_aperture_base_hi;
            (*raw).private_segment_aperture_base_hi = (*model).private_segment_aperture_base_hi;
            ((*raw).max_cu_id, (*raw).max_wave_id) = ((*model).max_cu_id, (*model).max_wave_id);
            Ok(Self { runtime, raw, doorbell })
        }
    }

    /// What the program holds.
    pub fn raw(&self) -> *mut hsa_queue_t {
        self.raw.cast()
    }

    pub fn doorbell(&self) -> u64 {
        self.doorbell.handle()
    }

    /// Wakes [`Self::await_ring`].
    pub fn ring(&self) {
        self.doorbell.store(0);
    }

    /// Sleeps until the doorbell's signal is set, or about this long.
    pub fn await_ring(&self, timeout: Duration) {
        if self.doorbell.leaves(SILENT, timeout) {
            self.doorbell.store(SILENT);
            // A ring that this has wiped out must have its packet seen by whatever is read next.
            std::sync::atomic::fence(Ordering::SeqCst);
        }
    }

    /// The packet with this index, once the program has submitted it. Each can be taken once, in order.
    pub fn take(&self, index: u64) -> Option<Packet> {
        // SAFETY: the queue is alive, and the slot lies in its ring. Its producer does not touch it between
        // storing the header and seeing the read index pass.
        unsafe {
            if index >= AtomicU64::from_ptr(&raw mut (*self.raw).write_dispatch_id).load(Ordering::Acquire) {
                return None;
            }
            let hsa_queue_t { base_address, size, .. } = (*self.raw).hsa_queue;
            let slot = base_address.cast::<Packet>().add((index % u64::from(size)) as usize);
            let header = AtomicU32::from_ptr(slot.cast());
            let packet = Packet::begins_with(header.load(Ordering::Acquire)).then(|| slot.read())?;
            header.store(Packet::EMPTY_SLOT, Ordering::Relaxed);
            Some(packet)
        }
    }

    /// Gives the slots of all packets before this index back to the program.
    pub fn free_before(&self, index: u64) {
        // SAFETY: the queue is alive.
        unsafe { AtomicU64::from_ptr(&raw mut (*self.raw).read_dispatch_id) }.store(index, Ordering::Release);
    }
}

impl Drop for SoftQueue {
    fn drop(&mut self) {
        // SAFETY: the queue is ours, and is not used again.
        let _ = unsafe { call!(self.runtime.core, hsa_queue_destroy_fn(self.raw())) };
    }
}
