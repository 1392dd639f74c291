use std::ffi::c_char;

use wavetap_sys::hsa::*;

use super::with_tool;
use crate::runtime::status_of;
use crate::sync::contained;

pub unsafe extern "C" fn freeze(executable: hsa_executable_t, options: *const c_char) -> hsa_status_t {
    with_tool(|tool| {
        // SAFETY: the program's arguments are passed on.
        let status = unsafe { status_of!(tool.runtime.core, hsa_executable_freeze_fn(executable, options)) };
        if status == HSA_STATUS_SUCCESS
            // SAFETY: it has just been frozen.
            && let Some(Err(error)) = contained(|| unsafe { tool.executable_frozen(executable) })
        {
            tool.launchers
                .problem(format!("cannot list a code object, so its kernels have no names or code: {error}"));
        }
        status
    })
}

pub unsafe extern "C" fn destroy(executable: hsa_executable_t) -> hsa_status_t {
    with_tool(|tool| {
        // First, since another thread may be given its addresses as soon as it is gone.
        contained(|| tool.executable_destroyed(executable));
        // SAFETY: the program's argument is passed on.
        unsafe { status_of!(tool.runtime.core, hsa_executable_destroy_fn(executable)) }
    })
}
