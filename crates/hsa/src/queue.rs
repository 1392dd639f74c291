use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{fmt, ptr};

use wavetap_sys::hsa::{self, hsa_queue_t, hsa_status_t};

use crate::call::query;
use crate::dispatch::dwords;
use crate::{Agent, Buffer, Dispatch, Error, Kernel, QueueError, Signal};

const PACKETS: u32 = 1024;

type Packet = [u32; 16];

/// A compute queue of one GPU, which any thread may submit to.
///
/// Dropping it destroys it, unless it has failed or has packets that never finished.
pub struct Queue {
    gpu: Agent,
    raw: *mut hsa_queue_t,
    /// The runtime holds a pointer to this for as long as the queue exists.
    health: ManuallyDrop<Arc<Health>>,
    /// Held while a packet is written, so that the doorbell is rung in order.
    producer: Mutex<()>,
    /// How many packets have not been seen to finish.
    unfinished: AtomicUsize,
}

struct Health {
    error: OnceLock<QueueError>,
    callback: Box<dyn Fn(QueueError) + Send + Sync>,
}

// SAFETY: the runtime's queues belong to no thread.
unsafe impl Send for Queue {}
// SAFETY: the ring is only written under the lock.
unsafe impl Sync for Queue {}

impl Queue {
    /// A queue with room for 1024 packets. An error that stops it fails every wait on it.
    pub fn new(gpu: &Agent) -> Result<Self, Error> {
        Self::with_callback(gpu, |_| {})
    }

    /// The same, but `callback` hears of the error first, on a thread of the runtime. A panic there aborts.
    pub fn with_callback(
        gpu: &Agent,
        callback: impl Fn(QueueError) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        /// How much scratch and LDS its kernels will need.
        const UNKNOWN: u32 = u32::MAX;
        let health = Arc::new(Health { error: OnceLock::new(), callback: Box::new(callback) });
        let (agent, kind, data) =
            (gpu.handle, hsa::HSA_QUEUE_TYPE_MULTI, Arc::as_ptr(&health).cast_mut().cast());
        // SAFETY: `data` is what `deliver` expects, and outlives the queue. The function writes one pointer.
        let raw = unsafe {
            query!(gpu.runtime, hsa_queue_create(agent, PACKETS, kind, Some(deliver), data, UNKNOWN, UNKNOWN)
                -> *mut hsa_queue_t)
        }?;
        let health = ManuallyDrop::new(health);
        Ok(Self { gpu: gpu.clone(), raw, health, producer: Mutex::new(()), unfinished: AtomicUsize::new(0) })
    }

    /// Launches a kernel.
    pub fn dispatch(&self, dispatch: &Dispatch) -> Result<Pending<'_>, Error> {
        let (packet, arguments) = dispatch.prepare(&self.gpu)?;
        self.enqueue(packet, Some((dispatch.kernel.clone(), arguments)))
    }

    /// Submits any AQL packet, such as one that starts a thread trace, with a completion signal of ours.
    pub fn submit(&self, packet: [u32; 16]) -> Result<Pending<'_>, Error> {
        self.enqueue(packet, None)
    }

    /// Fails if the queue or its GPU has stopped.
    pub fn check(&self) -> Result<(), Error> {
        self.gpu.check()?;
        self.health.error.get().map_or(Ok(()), |&error| Err(error.into()))
    }

    fn enqueue(&self, mut packet: Packet, kernel: Option<(Kernel, Buffer)>) -> Result<Pending<'_>, Error> {
        self.check()?;
        let signal = Signal::new(&self.gpu.runtime, 1)?;
        packet[14..].copy_from_slice(&dwords(signal.handle()));
        self.write(packet)?;
        self.unfinished.fetch_add(1, Ordering::Relaxed);
        Ok(Pending { queue: self, in_use: ManuallyDrop::new(InUse { signal, _kernel: kernel }) })
    }

    fn write(&self, packet: Packet) -> Result<(), Error> {
        let api = self.gpu.runtime.api();
        let _producer = self.producer.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the queue is alive. Its ring has `size` aligned slots, and the one that we write is free,
        // since we are the only producer and the GPU has read past it.
        unsafe {
            let hsa_queue_t { base_address, doorbell_signal, size, .. } = *self.raw;
            let index = api.hsa_queue_load_write_index_relaxed(self.raw);
            if index - api.hsa_queue_load_read_index_scacquire(self.raw) >= size.into() {
                return Err(Error::QueueFull);
            }
            api.hsa_queue_add_write_index_scacq_screl(self.raw, 1);
            let slot = base_address.cast::<Packet>().add((index % u64::from(size)) as usize).cast::<u32>();
            ptr::copy_nonoverlapping(packet[1..].as_ptr(), slot.add(1), packet.len() - 1);
            // The header hands the slot to the GPU, so it comes last.
            AtomicU32::from_ptr(slot).store(packet[0], Ordering::Release);
            api.hsa_signal_store_screlease(doorbell_signal, index as i64);
        }
        Ok(())
    }
}

unsafe extern "C" fn deliver(status: hsa_status_t, _: *mut hsa_queue_t, data: *mut c_void) {
    // SAFETY: this is the pointer that `with_callback` passed, and the queue still exists.
    let health = unsafe { &*data.cast::<Health>() };
    let error = QueueError::of(status);
    (health.callback)(error);
    health.error.get_or_init(|| error);
}

impl Drop for Queue {
    fn drop(&mut self) {
        if *self.unfinished.get_mut() > 0 || self.check().is_err() {
            return self.gpu.runtime.keep_open();
        }
        // SAFETY: the queue is idle and is destroyed once, after which nothing calls `deliver` for it.
        unsafe {
            self.gpu.runtime.api().hsa_queue_destroy(self.raw);
            ManuallyDrop::drop(&mut self.health);
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Queue").field("gpu", &self.gpu).field("error", &self.health.error).finish()
    }
}

/// A packet that has been submitted.
///
/// It owns the packet's signal, code and arguments. If it is dropped before the packet has finished,
/// those are leaked, and so is the queue.
#[derive(Debug)]
#[must_use = "dropping an unfinished packet leaks it"]
pub struct Pending<'queue> {
    queue: &'queue Queue,
    in_use: ManuallyDrop<InUse>,
}

#[derive(Debug)]
struct InUse {
    signal: Signal,
    _kernel: Option<(Kernel, Buffer)>,
}

impl Pending<'_> {
    /// Whether its completion signal has fired. That of a kernel that trapped or faulted never does.
    pub fn is_finished(&self) -> bool {
        self.in_use.signal.load() == 0
    }

    /// Sleeps until it finishes, the time is up, or the queue or GPU fails.
    pub fn wait(&self, timeout: Duration) -> Result<(), Error> {
        self.in_use.signal.wait_while_healthy(0, timeout, || self.queue.check())
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if self.is_finished() {
            self.queue.unfinished.fetch_sub(1, Ordering::Relaxed);
            // SAFETY: it is dropped once, and not used afterwards.
            unsafe { ManuallyDrop::drop(&mut self.in_use) };
        }
    }
}
