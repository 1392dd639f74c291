use std::ffi::c_void;
use std::time::Duration;

use wavetap_sys::hsa::*;

use super::{Error, Runtime, call};
use crate::sync::contained;

/// An HSA signal. Dropping it destroys it, so it must outlive the packets that name it.
pub struct Signal {
    runtime: &'static Runtime,
    raw: hsa_signal_t,
}

impl Signal {
    /// A signal that the host can sleep on.
    pub fn new(runtime: &'static Runtime, value: i64) -> Result<Self, Error> {
        Self::create(runtime, value, &[])
    }

    /// A signal that only `gpu` waits for, so that it takes none of the driver's limited interrupt events.
    pub fn without_interrupt(runtime: &'static Runtime, value: i64, gpu: hsa_agent_t) -> Result<Self, Error> {
        Self::create(runtime, value, &[gpu])
    }

    fn create(runtime: &'static Runtime, value: i64, consumers: &[hsa_agent_t]) -> Result<Self, Error> {
        let mut raw = hsa_signal_t::default();
        let (count, agents) = (consumers.len() as u32, consumers.as_ptr());
        // SAFETY: `agents` holds `count` agents, and `raw` takes the result.
        unsafe { call!(runtime.core, hsa_signal_create_fn(value, count, agents, &mut raw)) }?;
        Ok(Self { runtime, raw })
    }

    pub fn handle(&self) -> u64 {
        self.raw.handle
    }

    pub fn load(&self) -> i64 {
        // SAFETY: the signal is alive.
        self.runtime.core.hsa_signal_load_scacquire_fn.map_or(0, |load| unsafe { load(self.raw) })
    }

    pub fn store(&self, value: i64) {
        if let Some(store) = self.runtime.core.hsa_signal_store_screlease_fn {
            // SAFETY: the signal is alive.
            unsafe { store(self.raw, value) };
        }
    }

    /// Whether it fell to `value` or below within about `timeout`. It may give up early.
    pub fn falls_to(&self, value: i64, timeout: Duration) -> bool {
        let ticks = (timeout.as_secs_f64() * self.runtime.ticks_per_second as f64) as u64;
        self.runtime.core.hsa_signal_wait_scacquire_fn.is_some_and(|wait| {
            // SAFETY: the signal is alive.
            unsafe {
                wait(self.raw, HSA_SIGNAL_CONDITION_LT, value + 1, ticks, HSA_WAIT_STATE_BLOCKED) <= value
            }
        })
    }

    /// Has the runtime's event thread run `then` once the signal falls to `value`. It must not block.
    pub fn when_fallen_to<F: FnOnce() + Send + 'static>(&self, value: i64, then: F) -> Result<(), Error> {
        unsafe extern "C" fn run<F: FnOnce()>(_: hsa_signal_value_t, then: *mut c_void) -> bool {
            // SAFETY: this is the box made below, and returning false ends the calls.
            contained(unsafe { Box::from_raw(then.cast::<F>()) });
            false
        }

        let then = Box::into_raw(Box::new(then));
        // SAFETY: the runtime keeps the signal alive for the handler. If it refuses, the box is still ours.
        unsafe {
            let (amd, condition) = (&self.runtime.amd, HSA_SIGNAL_CONDITION_LT);
            call!(
                amd,
                hsa_amd_signal_async_handler_fn(self.raw, condition, value + 1, Some(run::<F>), then.cast())
            )
            .inspect_err(|_| drop(Box::from_raw(then)))
        }
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        // SAFETY: the signal is ours, and is not used again.
        let _ = unsafe { call!(self.runtime.core, hsa_signal_destroy_fn(self.raw)) };
    }
}
