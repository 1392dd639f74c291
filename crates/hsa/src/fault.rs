use std::ffi::c_void;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use wavetap_core::GpuAddress;
use wavetap_sys::hsa::{self, hsa_agent_t, hsa_amd_event_t, hsa_status_t};

use crate::call::call;
use crate::{Error, Runtime};

/// What stopped a whole GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// An access that the page tables refused.
    #[error("GPU memory fault at {address}: {reasons}")]
    Memory {
        /// The address, which the driver usually rounds down to its page.
        address: GpuAddress,
        /// Why it was refused.
        reasons: FaultReasons,
    },
    /// A hardware exception, after which the driver reset the GPU.
    #[error("the GPU was reset after {0}")]
    Reset(ResetCause),
}

bitflags::bitflags! {
    /// Why a memory access was refused.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FaultReasons: u32 {
        /// Nothing is mapped there.
        const NOT_PRESENT = hsa::HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT;
        /// A write to a read-only page.
        const READ_ONLY = hsa::HSA_AMD_MEMORY_FAULT_READ_ONLY;
        /// A jump to a page that holds no code.
        const NOT_EXECUTABLE = hsa::HSA_AMD_MEMORY_FAULT_NX;
        /// The page is for the host alone.
        const HOST_ONLY = hsa::HSA_AMD_MEMORY_FAULT_HOST_ONLY;
        /// An uncorrectable error in DRAM.
        const DRAM_ECC = hsa::HSA_AMD_MEMORY_FAULT_DRAMECC;
        /// The address may not be the exact one.
        const IMPRECISE = hsa::HSA_AMD_MEMORY_FAULT_IMPRECISE;
        /// An uncorrectable error in on-chip memory.
        const SRAM_ECC = hsa::HSA_AMD_MEMORY_FAULT_SRAMECC;
        /// The GPU hung.
        const HANG = hsa::HSA_AMD_MEMORY_FAULT_HANG;
    }
}

impl fmt::Display for FaultReasons {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> =
            self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " ")).collect();
        match words.as_slice() {
            [] => write!(formatter, "reason {:#x}", self.bits()),
            _ => formatter.write_str(&words.join(", ")),
        }
    }
}

/// Why a GPU was reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResetCause {
    /// It stopped responding.
    Hang,
    /// Its memory had an uncorrectable error.
    Ecc,
    /// A cause that is newer than this crate.
    Other(u32),
}

impl fmt::Display for ResetCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hang => formatter.write_str("a hang"),
            Self::Ecc => formatter.write_str("an ECC error"),
            Self::Other(cause) => write!(formatter, "cause {cause:#x}"),
        }
    }
}

type Handler = Arc<dyn Fn(hsa_agent_t, Fault) + Send + Sync>;

/// The faults so far, and who wants to hear of the next.
#[derive(Default)]
pub(crate) struct Faults {
    seen: Mutex<Vec<(hsa_agent_t, Fault)>>,
    handlers: Mutex<Vec<Handler>>,
}

impl Faults {
    pub fn listen(self: &Arc<Self>, runtime: &Runtime) -> Result<(), Error> {
        // A handler cannot be taken back, and others may keep the runtime open after we have gone.
        let data = Arc::downgrade(self).into_raw().cast_mut().cast();
        // SAFETY: the weak reference is never released, so the pointer stays valid for `deliver`.
        unsafe { call!(runtime, hsa_amd_register_system_event_handler(Some(deliver), data)) }
    }

    pub fn subscribe(&self, handler: Handler) {
        lock(&self.handlers).push(handler);
    }

    /// Fails with the first fault of this agent, or of any.
    pub fn check(&self, agent: Option<hsa_agent_t>) -> Result<(), Fault> {
        let concerns_us = |faulty: &hsa_agent_t| agent.is_none_or(|agent| agent.handle == faulty.handle);
        lock(&self.seen)
            .iter()
            .find(|(faulty, _)| concerns_us(faulty))
            .map_or(Ok(()), |&(_, fault)| Err(fault))
    }

    fn report(&self, agent: hsa_agent_t, fault: Fault) {
        lock(&self.seen).push((agent, fault));
        let handlers = lock(&self.handlers).clone();
        handlers.iter().for_each(|handler| handler(agent, fault));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Any status but success leaves the event to the runtime, which aborts.
unsafe extern "C" fn deliver(event: *const hsa_amd_event_t, data: *mut c_void) -> hsa_status_t {
    // SAFETY: the runtime passes a valid event, and the pointer that `listen` gave it.
    let (event, faults) = unsafe { (&*event, ManuallyDrop::new(Weak::<Faults>::from_raw(data.cast()))) };
    let (Some(faults), Some((agent, fault))) = (faults.upgrade(), describe(event)) else {
        return hsa::HSA_STATUS_ERROR;
    };
    faults.report(agent, fault);
    hsa::HSA_STATUS_SUCCESS
}

fn describe(event: &hsa_amd_event_t) -> Option<(hsa_agent_t, Fault)> {
    match event.event_type {
        hsa::HSA_AMD_GPU_MEMORY_FAULT_EVENT => {
            // SAFETY: the type selects this member.
            let info = unsafe { event.__bindgen_anon_1.memory_fault };
            let reasons = FaultReasons::from_bits_retain(info.fault_reason_mask);
            Some((info.agent, Fault::Memory { address: GpuAddress(info.virtual_address), reasons }))
        }
        hsa::HSA_AMD_GPU_HW_EXCEPTION_EVENT => {
            // SAFETY: the type selects this member.
            let info = unsafe { event.__bindgen_anon_1.hw_exception };
            let cause = match info.reset_cause {
                hsa::HSA_AMD_HW_EXCEPTION_CAUSE_GPU_HANG => ResetCause::Hang,
                hsa::HSA_AMD_HW_EXCEPTION_CAUSE_ECC => ResetCause::Ecc,
                other => ResetCause::Other(other),
            };
            Some((info.agent, Fault::Reset(cause)))
        }
        _ => None,
    }
}
