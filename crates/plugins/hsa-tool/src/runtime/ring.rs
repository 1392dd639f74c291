use std::sync::atomic::{self, AtomicU32, Ordering};

use wavetap_sys::hsa::*;

use super::{Error, Runtime};
use crate::packet::Packet;

type LoadIndex = unsafe extern "C" fn(*const hsa_queue_t) -> u64;

/// A producer's end of a queue that a GPU reads. There may be others, as on a GPU's one cooperative queue.
///
/// It goes through the runtime's functions alone, so a tool that was loaded before us sees every packet.
pub struct Ring {
    raw: *mut hsa_queue_t,
    read_index: LoadIndex,
    write_index: LoadIndex,
    exchange_write_index: unsafe extern "C" fn(*const hsa_queue_t, u64, u64) -> u64,
    store_signal: unsafe extern "C" fn(hsa_signal_t, hsa_signal_value_t),
}

// SAFETY: HSA queues belong to no thread, and each submission reserves its own slots.
unsafe impl Send for Ring {}
// SAFETY: as above.
unsafe impl Sync for Ring {}

impl Ring {
    /// # Safety
    ///
    /// `raw` is a queue of AQL packets, which lives for as long as packets are written.
    pub unsafe fn new(runtime: &Runtime, raw: *mut hsa_queue_t) -> Result<Self, Error> {
        let (core, missing) = (&runtime.core, || Error::Missing("way to submit packets"));
        Ok(Self {
            raw,
            read_index: core.hsa_queue_load_read_index_scacquire_fn.ok_or_else(missing)?,
            write_index: core.hsa_queue_load_write_index_relaxed_fn.ok_or_else(missing)?,
            exchange_write_index: core.hsa_queue_cas_write_index_scacq_screl_fn.ok_or_else(missing)?,
            store_signal: core.hsa_signal_store_screlease_fn.ok_or_else(missing)?,
        })
    }

    pub fn raw(&self) -> *mut hsa_queue_t {
        self.raw
    }

    /// How many packets it can take now.
    pub fn room(&self) -> usize {
        self.position().1
    }

    /// Submits as many of the packets as there is room for, and says how many that was.
    pub fn write(&self, packets: &[Packet]) -> usize {
        let Some((first, count)) = self.reserve(packets.len()) else { return 0 };
        // SAFETY: the queue is alive, and the slots are free and ours. The GPU reads nothing of one until its
        // header is stored.
        unsafe {
            let hsa_queue_t { base_address, doorbell_signal, size, .. } = *self.raw;
            let slot = |index: u64| {
                base_address.cast::<Packet>().add((index % u64::from(size)) as usize).cast::<u32>()
            };
            for (index, Packet([_, body @ ..])) in (first..).zip(&packets[..count]) {
                slot(index).add(1).cast::<[u32; 15]>().write(*body);
            }
            // A ring in device memory is write-combined, where a release alone keeps no order.
            atomic::fence(Ordering::SeqCst);
            for (index, Packet([header, ..])) in (first..).zip(&packets[..count]) {
                AtomicU32::from_ptr(slot(index)).store(*header, Ordering::Release);
            }
            (self.store_signal)(doorbell_signal, (first + count as u64 - 1) as i64);
        }
        count
    }

    /// The first index and the number of the slots, unless there is none to be had.
    fn reserve(&self, wanted: usize) -> Option<(u64, usize)> {
        loop {
            let (first, room) = self.position();
            let count = Some(room.min(wanted)).filter(|&count| count > 0)?;
            // SAFETY: the queue is alive.
            if unsafe { (self.exchange_write_index)(self.raw, first, first + count as u64) } == first {
                return Some((first, count));
            }
        }
    }

    /// The write index, and the room after it. One slot stays free, as HIP keeps it.
    fn position(&self) -> (u64, usize) {
        // SAFETY: the queue is alive.
        let (read, write, size) =
            unsafe { ((self.read_index)(self.raw), (self.write_index)(self.raw), (*self.raw).size) };
        (write, (read + u64::from(size)).saturating_sub(write + 1) as usize)
    }
}
