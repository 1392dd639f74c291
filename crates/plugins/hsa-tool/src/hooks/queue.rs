//! What a program does with a queue. Its doorbell goes to the relay, and its settings to the hardware's queue.

use std::ffi::{c_int, c_void};

use wavetap_sys::hsa::*;
use wavetap_sys::recent::HARDWARE_ATTRIBUTES;

use super::with_tool;
use crate::runtime::status_of;
use crate::sync::contained;
use crate::tool::Tool;

macro_rules! doorbell_hooks {
    ($($name:ident => $slot:ident,)+) => {$(
        pub unsafe extern "C" fn $name(signal: hsa_signal_t, value: hsa_signal_value_t) {
            let Some(tool) = Tool::current() else { return };
            if let Some(relay) = tool.relay_with_doorbell(signal) {
                relay.rung();
            } else if let Some(store) = tool.runtime.core.$slot {
                // SAFETY: the program's arguments are passed on.
                unsafe { store(signal, value) };
            }
        }
    )+};
}

doorbell_hooks! {
    store_relaxed => hsa_signal_store_relaxed_fn,
    store_release => hsa_signal_store_screlease_fn,
}

macro_rules! hardware_hooks {
    ($($name:ident($queue:ty $(, $argument:ident: $type:ty)*) => $table:ident.$slot:ident,)+) => {$(
        pub unsafe extern "C" fn $name(queue: $queue $(, $argument: $type)*) -> hsa_status_t {
            with_tool(|tool| {
                let queue = tool.relay_of(queue).map_or(queue, |relay| relay.hardware.raw());
                // SAFETY: the program's arguments are passed on, with the queue that its own call made.
                unsafe { status_of!(tool.runtime.$table, $slot(queue $(, $argument)*)) }
            })
        }
    )+};
}

hardware_hooks! {
    inactivate(*mut hsa_queue_t) => core.hsa_queue_inactivate_fn,
    set_profiling(*mut hsa_queue_t, enable: c_int) => amd.hsa_amd_profiling_set_profiler_enabled_fn,
    set_priority(*mut hsa_queue_t, priority: hsa_amd_queue_priority_t) => amd.hsa_amd_queue_set_priority_fn,
    set_cu_mask(*const hsa_queue_t, bits: u32, mask: *const u32) => amd.hsa_amd_queue_cu_set_mask_fn,
    cu_mask(*const hsa_queue_t, bits: u32, mask: *mut u32) => amd.hsa_amd_queue_cu_get_mask_fn,
    signal_semaphore(*mut hsa_queue_t, semaphore: u64, value: u64) => recent.hsa_amd_queue_signal_external_semaphore_fn,
    await_semaphore(*mut hsa_queue_t, semaphore: u64, value: u64) => recent.hsa_amd_queue_wait_external_semaphore_fn,
}

/// A program that rang the hardware's doorbell itself would wait for packets that never went there. HIP takes
/// a refusal to mean that it must go through the runtime.
pub unsafe extern "C" fn info(
    queue: *mut hsa_queue_t,
    attribute: hsa_queue_info_attribute_t,
    value: *mut c_void,
) -> hsa_status_t {
    with_tool(|tool| {
        let queue = match tool.relay_of(queue) {
            Some(_) if HARDWARE_ATTRIBUTES.contains(&attribute) => return HSA_STATUS_ERROR_INVALID_ARGUMENT,
            Some(relay) => relay.hardware.raw(),
            None => queue,
        };
        // SAFETY: the program's arguments are passed on, with the queue that its own call made.
        unsafe { status_of!(tool.runtime.amd, hsa_amd_queue_get_info_fn(queue, attribute, value)) }
    })
}

pub unsafe extern "C" fn destroy(queue: *mut hsa_queue_t) -> hsa_status_t {
    with_tool(|tool| {
        // It is kept until the hardware's queue is gone, whose packets may name its signals.
        let relay = tool.relay_of(queue).filter(|relay| relay.front.raw() == queue);
        contained(|| relay.iter().for_each(|relay| tool.abandon(relay)));
        let queue = relay.as_ref().map_or(queue, |relay| relay.hardware.raw());
        // SAFETY: this is the queue that the program's own call made.
        unsafe { status_of!(tool.runtime.core, hsa_queue_destroy_fn(queue)) }
    })
}
