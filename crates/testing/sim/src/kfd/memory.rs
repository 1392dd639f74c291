//! The ioctls that manage memory.

use std::io::Write;
use std::os::fd::IntoRawFd;
use std::slice;

use libc::{EINVAL, ENOMEM};

use super::{APERTURES, Reply, abi, gpu};
use crate::driver::{Driver, memory_file};
use crate::memory::{Allocation, Backing};

const VRAM: u32 = 1;
const GTT: u32 = 1 << 1;
const USER_POINTER: u32 = 1 << 2;
const MMIO: u32 = 1 << 4;
const WRITABLE: u32 = 1 << 31;
/// Memory that is mapped later is kept beyond all addresses.
const WITHOUT_ADDRESS: u64 = 1 << 62;

/// # Safety
/// `request.entries` has room for `request.count` entries.
pub unsafe fn apertures(driver: &Driver, request: &mut abi::GetApertures) {
    for gpu in driver.config.gpus().take(request.count as usize) {
        let entry = abi::GpuApertures { apertures: APERTURES, gpu_id: gpu.id() };
        // SAFETY: the index is below the count.
        unsafe { request.entries.add(gpu.0).write(entry) };
    }
    request.count = driver.config.gpus().len() as u32;
}

pub fn available(driver: &Driver, request: &mut abi::AvailableMemory) -> Reply {
    request.bytes = driver.lock().memory.free_vram(gpu(driver, request.gpu_id)?);
    Ok(())
}

pub fn allocate(driver: &Driver, request: &mut abi::Allocate) -> Reply {
    let abi::Allocate { address, bytes, flags, .. } = *request;
    let vram_of = Some(gpu(driver, request.gpu_id)?).filter(|_| flags & VRAM != 0);
    let memory = &mut driver.lock().memory;
    if let Some(gpu) = vram_of {
        if bytes > memory.free_vram(gpu) {
            return Err(ENOMEM);
        }
        driver.journal.note(format_args!("vram {} {bytes}", gpu.0));
    }
    let backing = if flags & (VRAM | GTT) != 0 {
        request.mmap_offset = memory.reserve(bytes).ok_or(ENOMEM)?;
        Backing::File { offset: request.mmap_offset }
    } else if flags & USER_POINTER != 0 {
        Backing::Host { address: request.mmap_offset }
    } else {
        if flags & MMIO != 0 {
            request.mmap_offset = Driver::mmio_offset(driver.config);
        }
        Backing::None
    };
    let writable = flags & WRITABLE != 0;
    request.handle = if address == 0 { WITHOUT_ADDRESS + request.mmap_offset } else { address };
    memory.insert(request.handle, Allocation { bytes, backing, writable, vram_of, mapped_on: Vec::new() });
    Ok(())
}

/// Gives a file that [`amdgpu_bo_import`](crate::buffer_objects::amdgpu_bo_import) understands.
pub fn export(driver: &Driver, request: &mut abi::Export) -> Reply {
    let Some(&mut Allocation { backing: Backing::File { offset }, bytes, .. }) =
        driver.lock().memory.get_mut(request.handle)
    else {
        return Err(EINVAL);
    };
    let mut file = memory_file(c"wavetap-export").map_err(|_| ENOMEM)?;
    file.write_all([offset, bytes].map(u64::to_ne_bytes).as_flattened()).map_err(|_| ENOMEM)?;
    request.file = file.into_raw_fd();
    Ok(())
}

pub fn free(driver: &Driver, handle: u64) -> Reply {
    driver.lock().memory.remove(handle).map(drop).ok_or(EINVAL)
}

/// # Safety
/// `request.gpu_ids` points to `request.count` ids.
pub unsafe fn map(driver: &Driver, request: &mut abi::Map, mapped: bool) -> Reply {
    let memory = &mut driver.lock().memory;
    let allocation = memory.get_mut(request.handle).ok_or(EINVAL)?;
    // SAFETY: the caller's promise.
    for &id in unsafe { slice::from_raw_parts(request.gpu_ids, request.count as usize) } {
        let gpu = gpu(driver, id)?;
        allocation.mapped_on.retain(|&other| other != gpu);
        allocation.mapped_on.extend(mapped.then_some(gpu));
    }
    request.done = request.count;
    Ok(())
}
