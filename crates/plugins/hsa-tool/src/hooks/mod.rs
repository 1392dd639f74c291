//! The functions that take the runtime's place in its API table. Each passes the program's call on.

mod create;
mod executable;
mod memory;
mod queue;
mod system;

use std::ptr;

use wavetap_sys::hsa::*;
use wavetap_sys::recent::LongAmdExtTable;

use crate::runtime::{Error, Runtime, call};
use crate::tool::Tool;

pub fn are_installed(runtime: &Runtime) -> bool {
    let ours: unsafe extern "C" fn(_) -> _ = queue::destroy;
    runtime.core.hsa_queue_destroy_fn.is_some_and(|current| ptr::fn_addr_eq(current, ours))
}

/// # Safety
///
/// `table` is the runtime's live API table, which no other thread uses yet, and `runtime` is a copy of it.
pub unsafe fn install(table: *mut HsaApiTable, runtime: &Runtime) -> Result<(), Error> {
    macro_rules! replace {
        ($live:expr, $copy:ident: $($slot:ident => $hook:path,)+) => {$(
            if runtime.$copy.$slot.is_some() {
                // SAFETY: the entry was copied, so it lies within the live table, however old that is.
                unsafe { (*$live).$slot = Some($hook) };
            }
        )+};
    }

    // SAFETY: the handler uses no data.
    unsafe {
        call!(runtime.amd, hsa_amd_register_system_event_handler_fn(Some(system::event), ptr::null_mut()))
    }?;
    // SAFETY: as the caller promises.
    let (core, amd) = unsafe { ((*table).core_, (*table).amd_ext_) };
    replace! { core, core:
        hsa_agent_get_info_fn => memory::agent_info,
        hsa_signal_store_relaxed_fn => queue::store_relaxed,
        hsa_signal_store_screlease_fn => queue::store_release,
        hsa_queue_create_fn => create::one,
        hsa_queue_inactivate_fn => queue::inactivate,
        hsa_queue_destroy_fn => queue::destroy,
        hsa_executable_freeze_fn => executable::freeze,
        hsa_executable_destroy_fn => executable::destroy,
        hsa_memory_allocate_fn => memory::region_allocate,
        hsa_memory_free_fn => memory::region_free,
    }
    replace! { amd.cast::<LongAmdExtTable>(), recent:
        hsa_amd_queue_create_fn => create::several,
        hsa_amd_counted_queue_acquire_fn => create::counted,
        hsa_amd_queue_signal_external_semaphore_fn => queue::signal_semaphore,
        hsa_amd_queue_wait_external_semaphore_fn => queue::await_semaphore,
    }
    replace! { amd, amd:
        hsa_amd_profiling_set_profiler_enabled_fn => queue::set_profiling,
        hsa_amd_queue_set_priority_fn => queue::set_priority,
        hsa_amd_queue_cu_set_mask_fn => queue::set_cu_mask,
        hsa_amd_queue_cu_get_mask_fn => queue::cu_mask,
        hsa_amd_queue_get_info_fn => queue::info,
        hsa_amd_vmem_handle_create_fn => memory::create_handle,
        hsa_amd_memory_pool_allocate_fn => memory::pool_allocate,
        hsa_amd_memory_pool_free_fn => memory::pool_free,
        hsa_amd_memory_lock_fn => memory::lock,
        hsa_amd_memory_lock_to_pool_fn => memory::lock_to_pool,
        hsa_amd_memory_unlock_fn => memory::unlock,
        hsa_amd_ipc_memory_attach_fn => memory::attach,
        hsa_amd_ipc_memory_detach_fn => memory::detach,
        hsa_amd_vmem_map_fn => memory::map,
        hsa_amd_vmem_unmap_fn => memory::unmap,
    }
    Ok(())
}

/// Runs a hook's body. Hooks are installed only once there is a tool.
fn with_tool(body: impl FnOnce(&'static Tool) -> hsa_status_t) -> hsa_status_t {
    Tool::current().map_or(HSA_STATUS_ERROR_NOT_INITIALIZED, body)
}
