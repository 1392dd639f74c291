use std::ffi::c_void;

use wavetap_capture::fault::Cause;
use wavetap_core::GpuAddress;
use wavetap_sys::hsa::*;

use crate::sync::contained;
use crate::tool::Tool;

/// Never claims to have handled the event, so that the runtime still writes its core file and aborts.
pub unsafe extern "C" fn event(event: *const hsa_amd_event_t, _: *mut c_void) -> hsa_status_t {
    // SAFETY: the runtime passes an event, whose type says which member of the union it holds.
    let (agent, cause) = unsafe {
        let details = &(*event).__bindgen_anon_1;
        match (*event).event_type {
            HSA_AMD_GPU_MEMORY_FAULT_EVENT => {
                let fault = details.memory_fault;
                (
                    fault.agent,
                    Cause::Memory {
                        address: GpuAddress(fault.virtual_address),
                        reasons: fault.fault_reason_mask,
                    },
                )
            }
            HSA_AMD_GPU_HW_EXCEPTION_EVENT => {
                (details.hw_exception.agent, Cause::Reset { causes: details.hw_exception.reset_cause })
            }
            _ => return HSA_STATUS_ERROR,
        }
    };
    contained(|| Tool::current().inspect(|tool| tool.faulted(tool.gpu(agent), cause)));
    HSA_STATUS_ERROR
}
