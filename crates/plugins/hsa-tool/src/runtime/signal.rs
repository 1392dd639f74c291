use std::time::Duration;

use wavetap_sys::hsa::*;

use super::{Error, Runtime, call};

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
        self.wait(HSA_SIGNAL_CONDITION_LT, value + 1, timeout) <= value
    }

    /// Whether it came to differ from `value` within about `timeout`. It may give up early.
    pub fn leaves(&self, value: i64, timeout: Duration) -> bool {
        self.wait(HSA_SIGNAL_CONDITION_NE, value, timeout) != value
    }

    fn wait(&self, condition: hsa_signal_condition_t, value: i64, timeout: Duration) -> i64 {
        let ticks = (timeout.as_secs_f64() * self.runtime.ticks_per_second as f64) as u64;
        // SAFETY: the signal is alive.
        self.runtime
            .core
            .hsa_signal_wait_scacquire_fn
            .map_or(value, |wait| unsafe { wait(self.raw, condition, value, ticks, HSA_WAIT_STATE_BLOCKED) })
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        // SAFETY: the signal is ours, and is not used again.
        let _ = unsafe { call!(self.runtime.core, hsa_signal_destroy_fn(self.raw)) };
    }
}
