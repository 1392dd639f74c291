//! The ways to make a queue. The program's own call makes it, with all its settings and in sight of any other
//! tool, and the program then gets a relay's queue in its place.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{process, ptr, slice};

use wavetap_capture::fault::Cause;
use wavetap_sys::hsa::*;
use wavetap_sys::recent::{ErrorCallback, QueueDescriptor};

use super::with_tool;
use crate::message::tell;
use crate::runtime::{Gpu, status_of};
use crate::sync::contained;
use crate::tool::Tool;

/// What [`on_error`] needs. It is leaked, as nothing says when the runtime has made its last call.
struct Listener {
    tool: &'static Tool,
    gpu: &'static Gpu,
    callback: ErrorCallback,
    data: *mut c_void,
}

impl Listener {
    /// The callback and data that take the place of the program's.
    fn install(self) -> (ErrorCallback, *mut c_void) {
        (Some(on_error), Box::into_raw(Box::new(self)).cast())
    }
}

pub unsafe extern "C" fn one(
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
        let gpu = tool.gpu(agent);
        let (callback, data) =
            gpu.map_or((callback, data), |gpu| Listener { tool, gpu, callback, data }.install());
        // SAFETY: the program's arguments are passed on, and on success `created` holds a new queue.
        unsafe {
            let status = status_of!(
                tool.runtime.core,
                hsa_queue_create_fn(agent, size, kind, callback, data, private_bytes, group_bytes, created)
            );
            if let (Some(gpu), HSA_STATUS_SUCCESS) = (gpu, status) {
                contained(|| *created = tool.adopt(gpu, *created));
            }
            status
        }
    })
}

/// One call may ask for copy engines' queues too, and may succeed in part.
pub unsafe extern "C" fn several(
    agent: hsa_agent_t,
    descriptors: *mut QueueDescriptor,
    count: u32,
) -> hsa_status_t {
    with_tool(|tool| {
        // SAFETY: the program's arguments, or copies of them, are passed on.
        let create = |descriptors| unsafe {
            status_of!(tool.runtime.recent, hsa_amd_queue_create_fn(agent, descriptors, count))
        };
        let Some(gpu) = tool.gpu(agent).filter(|_| !descriptors.is_null() && count > 0) else {
            return create(descriptors);
        };
        // SAFETY: every version starts with its number.
        let version = unsafe { (*descriptors).version };
        if version != QueueDescriptor::VERSION {
            let status = create(descriptors);
            if status == HSA_STATUS_SUCCESS {
                left_alone(tool, gpu, &format!("queues from descriptors of version {version}"));
            }
            return status;
        }

        // SAFETY: the program passes `count` descriptors, of the version that we know.
        let theirs = unsafe { slice::from_raw_parts_mut(descriptors, count as usize) };
        let is_compute = |descriptor: &QueueDescriptor| descriptor.engine_type == QueueDescriptor::COMPUTE;
        let mut ours = theirs.to_vec();
        for descriptor in &mut ours {
            // A call that fails early leaves this as it was, and it must not be taken for a new queue.
            descriptor.queue = ptr::null_mut();
            if is_compute(descriptor) {
                let (callback, data) = (descriptor.callback, descriptor.callback_data);
                (descriptor.callback, descriptor.callback_data) =
                    Listener { tool, gpu, callback, data }.install();
            }
        }
        let status = create(ours.as_mut_ptr());
        for (theirs, ours) in theirs.iter_mut().zip(ours) {
            theirs.queue = ours.queue;
            if is_compute(&ours) && !ours.queue.is_null() {
                // SAFETY: it is a new compute queue.
                contained(|| theirs.queue = unsafe { tool.adopt(gpu, ours.queue) });
            }
        }
        status
    })
}

/// The runtime shares these among their users and goes by their addresses, so the program gets the real one.
pub unsafe extern "C" fn counted(
    agent: hsa_agent_t,
    kind: u32,
    priority: u32,
    callback: ErrorCallback,
    data: *mut c_void,
    flags: u64,
    acquired: *mut *mut hsa_queue_t,
) -> hsa_status_t {
    with_tool(|tool| {
        // SAFETY: the program's arguments are passed on.
        let status = unsafe {
            status_of!(
                tool.runtime.recent,
                hsa_amd_counted_queue_acquire_fn(agent, kind, priority, callback, data, flags, acquired)
            )
        };
        static IS_TOLD: AtomicBool = AtomicBool::new(false);
        if let (Some(gpu), HSA_STATUS_SUCCESS) = (tool.gpu(agent), status)
            && !IS_TOLD.swap(true, Ordering::Relaxed)
        {
            left_alone(tool, gpu, "counted queues");
        }
        status
    })
}

fn left_alone(tool: &Tool, gpu: &Gpu, queues: &str) {
    let message =
        format!("the kernels of {queues} on GPU {} were not seen, as wavetap leaves those alone", gpu.index);
    contained(|| tool.launchers.problem(message));
}

unsafe extern "C" fn on_error(status: hsa_status_t, source: *mut hsa_queue_t, listener: *mut c_void) {
    // SAFETY: the runtime passes the data that it was given, which is never freed.
    let Listener { tool, gpu, callback, data } = *unsafe { &*listener.cast::<Listener>() };
    // SAFETY: the runtime passes a queue that is alive.
    let queue = unsafe { source.as_ref() }.map_or(0, |source| source.id);
    contained(|| tool.faulted(Some(gpu), Cause::Queue { queue, status }));
    let Some(callback) = callback else {
        // What the runtime does for a queue that has no callback.
        tell(format_args!("queue {queue} stopped with HSA status {status:#x}; aborting"));
        process::abort();
    };
    let known_as = tool.relay_of(source).map_or(source, |relay| relay.front.raw());
    // SAFETY: this is the call that the program asked for, with the queue as it knows it.
    unsafe { callback(status, known_as, data) };
}
