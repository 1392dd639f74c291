use std::ffi::{c_int, c_void};

use wavetap_capture::fault::Home;
use wavetap_streams::{Handle, Span, detail};
use wavetap_sys::hsa::*;

use super::with_tool;
use crate::runtime::{Runtime, status_of};
use crate::sync::contained;
use crate::tool::Tool;

/// How memory becomes visible to the GPU.
#[derive(Clone, Copy)]
enum Origin {
    Pool(u64),
    /// The program's own memory at this address, by which it is later unlocked.
    Locked(*mut c_void),
    Mapped,
}

/// # Safety
///
/// If `allocate` succeeds, `result` points to the GPU's address for the memory.
unsafe fn acquire(
    function: &str,
    origin: Origin,
    size: usize,
    result: *const *mut c_void,
    allocate: impl FnOnce(&Runtime) -> hsa_status_t,
) -> hsa_status_t {
    with_tool(|tool| {
        let owner = if let Origin::Pool(pool) = origin { Handle(pool) } else { Handle(0) };
        let memory = detail::Memory { size: size as u64, owner, ..Default::default() };
        let mut scope = tool.events.memory(Span::Allocate, function, &memory);
        if let Origin::Pool(pool) = origin {
            prepare_owner(tool, pool);
        }
        let status = allocate(tool.runtime);
        if status != HSA_STATUS_SUCCESS {
            return status;
        }
        // SAFETY: as the caller promises.
        let address = unsafe { *result }.addr() as u64;
        let (key, home) = match origin {
            Origin::Pool(pool) => (address, tool.home(pool)),
            Origin::Locked(host) => (host.addr() as u64, Home::Host),
            Origin::Mapped => (address, Home::Mapped),
        };
        if let Some(catcher) = tool.launchers.catcher {
            catcher.buffers().add(key, address, memory.size, home);
        }
        scope.set_detail(|| detail::Memory { address: Handle(key), ..memory });
        status
    })
}

fn prepare_owner(tool: &Tool, pool: u64) {
    if let Home::Gpu(gpu) = tool.home(pool) {
        contained(|| tool.prepare(gpu));
    }
}

/// A program that asks how much memory is free may go on to take just that much.
pub unsafe extern "C" fn agent_info(
    agent: hsa_agent_t,
    attribute: hsa_agent_info_t,
    value: *mut c_void,
) -> hsa_status_t {
    with_tool(|tool| {
        if attribute == HSA_AMD_AGENT_INFO_MEMORY_AVAIL
            && let Some(gpu) = tool.gpu(agent)
        {
            contained(|| tool.prepare(gpu.index));
        }
        // SAFETY: the program's arguments are passed on.
        unsafe { status_of!(tool.runtime.core, hsa_agent_get_info_fn(agent, attribute, value)) }
    })
}

pub unsafe extern "C" fn create_handle(
    pool: hsa_amd_memory_pool_t,
    size: usize,
    kind: hsa_amd_memory_type_t,
    flags: u64,
    result: *mut hsa_amd_vmem_alloc_handle_t,
) -> hsa_status_t {
    with_tool(|tool| {
        prepare_owner(tool, pool.handle);
        // SAFETY: the program's arguments are passed on.
        unsafe {
            status_of!(tool.runtime.amd, hsa_amd_vmem_handle_create_fn(pool, size, kind, flags, result))
        }
    })
}

fn release(
    function: &str,
    start: *mut c_void,
    size: usize,
    free: impl FnOnce(&Runtime) -> hsa_status_t,
) -> hsa_status_t {
    with_tool(|tool| {
        let memory =
            detail::Memory { address: Handle(start.addr() as u64), size: size as u64, ..Default::default() };
        let _scope = tool.events.memory(Span::Release, function, &memory);
        // First, since another thread may be given the address as soon as it is free.
        if let Some(catcher) = tool.launchers.catcher {
            catcher.buffers().remove(memory.address.0, memory.size);
        }
        free(tool.runtime)
    })
}

pub unsafe extern "C" fn region_allocate(
    region: hsa_region_t,
    size: usize,
    result: *mut *mut c_void,
) -> hsa_status_t {
    // SAFETY: the program's arguments are passed on.
    unsafe {
        acquire("hsa_memory_allocate", Origin::Pool(region.handle), size, result, |runtime| {
            status_of!(runtime.core, hsa_memory_allocate_fn(region, size, result))
        })
    }
}

pub unsafe extern "C" fn pool_allocate(
    pool: hsa_amd_memory_pool_t,
    size: usize,
    flags: u32,
    result: *mut *mut c_void,
) -> hsa_status_t {
    // SAFETY: the program's arguments are passed on.
    unsafe {
        acquire("hsa_amd_memory_pool_allocate", Origin::Pool(pool.handle), size, result, |runtime| {
            status_of!(runtime.amd, hsa_amd_memory_pool_allocate_fn(pool, size, flags, result))
        })
    }
}

pub unsafe extern "C" fn lock(
    host: *mut c_void,
    size: usize,
    agents: *mut hsa_agent_t,
    count: c_int,
    result: *mut *mut c_void,
) -> hsa_status_t {
    // SAFETY: the program's arguments are passed on.
    unsafe {
        acquire("hsa_amd_memory_lock", Origin::Locked(host), size, result, |runtime| {
            status_of!(runtime.amd, hsa_amd_memory_lock_fn(host, size, agents, count, result))
        })
    }
}

pub unsafe extern "C" fn lock_to_pool(
    host: *mut c_void,
    size: usize,
    agents: *mut hsa_agent_t,
    count: c_int,
    pool: hsa_amd_memory_pool_t,
    flags: u32,
    result: *mut *mut c_void,
) -> hsa_status_t {
    // SAFETY: the program's arguments are passed on.
    unsafe {
        acquire("hsa_amd_memory_lock_to_pool", Origin::Locked(host), size, result, |runtime| {
            status_of!(
                runtime.amd,
                hsa_amd_memory_lock_to_pool_fn(host, size, agents, count, pool, flags, result)
            )
        })
    }
}

pub unsafe extern "C" fn attach(
    handle: *const hsa_amd_ipc_memory_t,
    size: usize,
    count: u32,
    agents: *const hsa_agent_t,
    result: *mut *mut c_void,
) -> hsa_status_t {
    // SAFETY: the program's arguments are passed on.
    unsafe {
        acquire("hsa_amd_ipc_memory_attach", Origin::Mapped, size, result, |runtime| {
            status_of!(runtime.amd, hsa_amd_ipc_memory_attach_fn(handle, size, count, agents, result))
        })
    }
}

pub unsafe extern "C" fn map(
    start: *mut c_void,
    size: usize,
    offset: usize,
    handle: hsa_amd_vmem_alloc_handle_t,
    flags: u64,
) -> hsa_status_t {
    // SAFETY: the program's arguments are passed on, and it chose the address itself.
    unsafe {
        acquire("hsa_amd_vmem_map", Origin::Mapped, size, &start, |runtime| {
            status_of!(runtime.amd, hsa_amd_vmem_map_fn(start, size, offset, handle, flags))
        })
    }
}

pub unsafe extern "C" fn region_free(start: *mut c_void) -> hsa_status_t {
    // SAFETY: the program's argument is passed on.
    release("hsa_memory_free", start, 0, |runtime| unsafe {
        status_of!(runtime.core, hsa_memory_free_fn(start))
    })
}

pub unsafe extern "C" fn pool_free(start: *mut c_void) -> hsa_status_t {
    // SAFETY: the program's argument is passed on.
    release("hsa_amd_memory_pool_free", start, 0, |runtime| unsafe {
        status_of!(runtime.amd, hsa_amd_memory_pool_free_fn(start))
    })
}

pub unsafe extern "C" fn unlock(host: *mut c_void) -> hsa_status_t {
    // SAFETY: the program's argument is passed on.
    release("hsa_amd_memory_unlock", host, 0, |runtime| unsafe {
        status_of!(runtime.amd, hsa_amd_memory_unlock_fn(host))
    })
}

pub unsafe extern "C" fn detach(start: *mut c_void) -> hsa_status_t {
    // SAFETY: the program's argument is passed on.
    release("hsa_amd_ipc_memory_detach", start, 0, |runtime| unsafe {
        status_of!(runtime.amd, hsa_amd_ipc_memory_detach_fn(start))
    })
}

pub unsafe extern "C" fn unmap(start: *mut c_void, size: usize) -> hsa_status_t {
    // SAFETY: the program's arguments are passed on.
    release("hsa_amd_vmem_unmap", start, size, |runtime| unsafe {
        status_of!(runtime.amd, hsa_amd_vmem_unmap_fn(start, size))
    })
}
