use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{fmt, ptr};

use wavetap_sys::hsa::{self, hsa_queue_t, hsa_status_t};
use wavetap_sys::recent::QueueDescriptor;

use crate::call::{call, check, query};
use crate::dispatch::dwords;
use crate::{Agent, Buffer, Dispatch, Error, Kernel, QueueError, QueueFailure, Signal};

const PACKETS: u32 = 1024;
const HIP_PACKETS: u32 = 16_384;

type Packet = [u32; 16];
type Handler = Box<dyn Fn(QueueFailure) + Send + Sync>;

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
    failure: OnceLock<QueueFailure>,
    handler: Handler,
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
        Self::with_handler(gpu, move |failure| callback(failure.error))
    }

    /// The same, but `handler` also hears which queue it was, so that one can serve several.
    pub fn with_handler(
        gpu: &Agent,
        handler: impl Fn(QueueFailure) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        Self::create(gpu, Box::new(handler), |data| create_plain(gpu, PACKETS, data))
    }

    /// A queue made as the HIP of this runtime's release makes its own, to try out tools that watch queues.
    ///
    /// That is with `hsa_amd_queue_create` if the runtime has it, with HIP's size, and with profiling on.
    pub fn like_hips(gpu: &Agent) -> Result<Self, Error> {
        let queue = Self::create(gpu, Box::new(|_| {}), |data| {
            let Some(create) = gpu.runtime.create_queues() else {
                return create_plain(gpu, HIP_PACKETS, data);
            };
            let mut descriptor = QueueDescriptor::compute(HIP_PACKETS, Some(deliver), data);
            // SAFETY: one descriptor is given, whose data is what `deliver` expects and outlives the queue.
            check("hsa_amd_queue_create", unsafe { create(gpu.handle, &mut descriptor, 1) })?;
            Ok(descriptor.queue)
        })?;
        // SAFETY: the queue is alive.
        unsafe { call!(gpu.runtime, hsa_amd_profiling_set_profiler_enabled(queue.raw, 1)) }?;
        Ok(queue)
    }

    fn create(
        gpu: &Agent,
        handler: Handler,
        create: impl FnOnce(*mut c_void) -> Result<*mut hsa_queue_t, Error>,
    ) -> Result<Self, Error> {
        let health = Arc::new(Health { failure: OnceLock::new(), handler });
        let raw = create(Arc::as_ptr(&health).cast_mut().cast())?;
        let health = ManuallyDrop::new(health);
        Ok(Self { gpu: gpu.clone(), raw, health, producer: Mutex::new(()), unfinished: AtomicUsize::new(0) })
    }

    /// The runtime's number for it, which no other queue of the process has.
    pub fn id(&self) -> u64 {
        // SAFETY: the queue is alive.
        unsafe { (*self.raw).id }
    }

    /// What has stopped it, if anything.
    pub fn failure(&self) -> Option<QueueFailure> {
        self.health.failure.get().copied()
    }

    /// Launches a kernel.
    pub fn dispatch(&self, dispatch: &Dispatch) -> Result<Pending<'_>, Error> {
        let (packet, arguments) = dispatch.prepare(&self.gpu)?;
        self.enqueue(packet, Some((dispatch.kernel.clone(), arguments)))
    }

    /// Submits any AQL packet, such as one that starts a thread trace, with a completion signal of ours.
    ///
    /// # Safety
    ///
    /// Until the packet has finished, all that it names or makes the GPU touch is either not mapped for the
    /// GPU, or stays allocated and is not behind a Rust reference.
    pub unsafe fn submit_unchecked(&self, packet: [u32; 16]) -> Result<Pending<'_>, Error> {
        self.enqueue(packet, None)
    }

    /// Submits any AQL packet.
    #[deprecated = "it lets safe code overwrite any memory; use `submit_unchecked`"]
    pub fn submit(&self, packet: [u32; 16]) -> Result<Pending<'_>, Error> {
        self.enqueue(packet, None)
    }

    /// Fails if the queue or its GPU has stopped.
    pub fn check(&self) -> Result<(), Error> {
        self.gpu.check()?;
        self.failure().map_or(Ok(()), |failure| Err(failure.error.into()))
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

/// `data` is what `deliver` expects, and outlives the queue.
fn create_plain(gpu: &Agent, packets: u32, data: *mut c_void) -> Result<*mut hsa_queue_t, Error> {
    /// How much scratch and LDS its kernels will need.
    const UNKNOWN: u32 = u32::MAX;
    let (agent, kind) = (gpu.handle, hsa::HSA_QUEUE_TYPE_MULTI);
    // SAFETY: the runtime only hands `data` back. The function writes one pointer.
    unsafe {
        query!(gpu.runtime, hsa_queue_create(agent, packets, kind, Some(deliver), data, UNKNOWN, UNKNOWN)
            -> *mut hsa_queue_t)
    }
}

unsafe extern "C" fn deliver(status: hsa_status_t, source: *mut hsa_queue_t, data: *mut c_void) {
    // SAFETY: this is the pointer that `create` passed, and the queue still exists.
    let (health, queue) = unsafe { (&*data.cast::<Health>(), (*source).id) };
    let failure = QueueFailure { queue, error: QueueError::of(status) };
    (health.handler)(failure);
    health.failure.get_or_init(|| failure);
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
        formatter.debug_struct("Queue").field("gpu", &self.gpu).field("failure", &self.failure()).finish()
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
    /// The queue that it went to, and so the one that an error of [`wait`](Self::wait) comes from.
    pub fn queue(&self) -> &Queue {
        self.queue
    }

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
