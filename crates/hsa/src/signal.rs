use std::ptr;
use std::time::{Duration, Instant};

use wavetap_sys::hsa::{self, hsa_signal_t};

use crate::call::query;
use crate::{Error, Runtime};

/// A failed GPU fires no signal, so a wait looks this often for a reason to give up.
const HEALTH_CHECK_PERIOD: Duration = Duration::from_millis(20);

/// A number that the host and GPUs can change and wait on.
#[derive(Debug)]
pub struct Signal {
    runtime: Runtime,
    pub(crate) handle: hsa_signal_t,
}

impl Signal {
    /// A signal with this value.
    pub fn new(runtime: &Runtime, value: i64) -> Result<Self, Error> {
        // SAFETY: no consumers are listed, and the function writes one signal.
        let handle = unsafe { query!(runtime, hsa_signal_create(value, 0, ptr::null()) -> hsa_signal_t) }?;
        Ok(Self { runtime: runtime.clone(), handle })
    }

    /// What a packet calls it.
    pub fn handle(&self) -> u64 {
        self.handle.handle
    }

    /// Its value.
    pub fn load(&self) -> i64 {
        // SAFETY: the signal is ours, and alive.
        unsafe { self.runtime.api().hsa_signal_load_scacquire(self.handle) }
    }

    /// Sets its value, and wakes those who wait.
    pub fn store(&self, value: i64) {
        // SAFETY: the signal is ours, and alive.
        unsafe { self.runtime.api().hsa_signal_store_screlease(self.handle, value) }
    }

    /// Sleeps until it has this value, the time is up, or any GPU faults.
    pub fn wait_for(&self, value: i64, timeout: Duration) -> Result<(), Error> {
        self.wait_while_healthy(value, timeout, || Ok(self.runtime.faults().check(None)?))
    }

    pub(crate) fn wait_while_healthy(
        &self,
        value: i64,
        timeout: Duration,
        check_health: impl Fn() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let began = Instant::now();
        // SAFETY: the attribute has this type.
        let ticks_per_second = unsafe {
            query!(self.runtime, hsa_system_get_info(hsa::HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY) -> u64)
        }?;
        while self.load() != value {
            check_health()?;
            let left = timeout.checked_sub(began.elapsed()).ok_or(Error::TimedOut(timeout))?;
            let ticks = (left.min(HEALTH_CHECK_PERIOD).as_secs_f64() * ticks_per_second as f64) as u64;
            let (equal, asleep) = (hsa::HSA_SIGNAL_CONDITION_EQ, hsa::HSA_WAIT_STATE_BLOCKED);
            // SAFETY: the signal is ours, and alive.
            if unsafe {
                self.runtime.api().hsa_signal_wait_scacquire(self.handle, equal, value, ticks, asleep)
            } == value
            {
                break;
            }
        }
        Ok(())
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        // SAFETY: we created it, and destroy it once.
        unsafe { self.runtime.api().hsa_signal_destroy(self.handle) };
    }
}
