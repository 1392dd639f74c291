use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex};
use std::{process, slice};

use wavetap_streams::Kind;
use wavetap_sys::hsa::*;

use super::with_tool;
use crate::message::tell;
use crate::packet::Packet;
use crate::queue::Queue;
use crate::runtime::{call, status_of};
use crate::sync::{contained, lock};

type ErrorCallback = Option<unsafe extern "C" fn(hsa_status_t, *mut hsa_queue_t, *mut c_void)>;

/// What the runtime passes to [`on_packets`] and [`on_error`].
struct Context {
    queue: Arc<Queue>,
    callback: ErrorCallback,
    data: *mut c_void,
}

// SAFETY: `data` is only handed back to the program's callback, which the runtime calls on any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// Keeps each context alive as long as its queue, by the queue's address.
static CONTEXTS: Mutex<BTreeMap<usize, Arc<Context>>> = Mutex::new(BTreeMap::new());

pub unsafe extern "C" fn create(
    agent: hsa_agent_t,
    size: u32,
    kind: hsa_queue_type32_t,
    callback: ErrorCallback,
    data: *mut c_void,
    private_bytes: u32,
    group_bytes: u32,
    created: *mut *mut hsa_queue_t,
) -> hsa_status_t {
    with_tool(|tool| {
        let (core, amd) = (&tool.runtime.core, &tool.runtime.amd);
        // SAFETY: the program's arguments are passed on.
        let create_plain = || unsafe {
            status_of!(
                core,
                hsa_queue_create_fn(agent, size, kind, callback, data, private_bytes, group_bytes, created)
            )
        };
        let Some(gpu) = tool.gpu(agent).filter(|_| !created.is_null()) else { return create_plain() };

        let context = Arc::new(Context { queue: Arc::new(Queue::new(tool, gpu)), callback, data });
        let ours = Arc::as_ptr(&context).cast_mut().cast();
        // SAFETY: the program's arguments are passed on, and the context will live as long as the queue.
        let intercepted = unsafe {
            call!(
                amd,
                hsa_amd_queue_intercept_create_fn(
                    agent,
                    size,
                    kind,
                    Some(on_error),
                    ours,
                    private_bytes,
                    group_bytes,
                    created
                )
            )
            .map(|()| {
                context.queue.set_id((**created).id);
                lock(&CONTEXTS).insert((*created).addr(), Arc::clone(&context));
                lock(&tool.queues).insert((*created).addr(), Arc::clone(&context.queue));
                call!(amd, hsa_amd_queue_intercept_register_fn(*created, Some(on_packets), ours))
            })
        };
        let (status, error) = match intercepted {
            Ok(registered) => (HSA_STATUS_SUCCESS, registered.err()),
            Err(error) => (create_plain(), Some(error)),
        };
        match error {
            None => tool.events.queue(Kind::QueueCreate, &context.queue),
            Some(error) if status == HSA_STATUS_SUCCESS => {
                tool.problem(format!(
                    "the kernels of one queue on GPU {} will not be seen: {error}",
                    gpu.index
                ));
            }
            Some(_) => {}
        }
        status
    })
}

pub unsafe extern "C" fn destroy(raw: *mut hsa_queue_t) -> hsa_status_t {
    with_tool(|tool| {
        // Taken out first, since another thread may be given the address as soon as it is free.
        let _context = lock(&CONTEXTS).remove(&raw.addr());
        let queue = lock(&tool.queues).remove(&raw.addr());
        queue.inspect(|queue| tool.events.queue(Kind::QueueDestroy, queue));
        // SAFETY: the program's argument is passed on.
        unsafe { status_of!(tool.runtime.core, hsa_queue_destroy_fn(raw)) }
    })
}

/// The runtime expects exactly one call of `writer`.
unsafe extern "C" fn on_packets(
    packets: *const c_void,
    count: u64,
    _first_index: u64,
    context: *mut c_void,
    writer: hsa_amd_queue_intercept_packet_writer,
) {
    let Some(writer) = writer else { return };
    // SAFETY: the runtime passes `count` packets, and the context that it was given for a queue that is alive.
    let (packets, context) = unsafe {
        (slice::from_raw_parts(packets.cast::<Packet>(), count as usize), &*context.cast::<Context>())
    };
    let rewritten = contained(|| context.queue.rewrite(packets)).flatten();
    let packets = rewritten.as_deref().unwrap_or(packets);
    // SAFETY: the writer copies these packets before it returns.
    unsafe { writer(packets.as_ptr().cast(), packets.len() as u64) };
}

unsafe extern "C" fn on_error(status: hsa_status_t, source: *mut hsa_queue_t, context: *mut c_void) {
    // SAFETY: the runtime passes the context that it was given, for a queue that is alive.
    let Context { ref queue, callback, data } = *unsafe { &*context.cast::<Context>() };
    contained(|| queue.failed(status));
    let Some(callback) = callback else {
        // What the runtime does for a queue that has no callback.
        tell(format_args!("queue {} stopped with HSA status {status:#x}; aborting", queue.id()));
        process::abort();
    };
    // SAFETY: this is the call that the program asked for.
    unsafe { callback(status, source, data) };
}
