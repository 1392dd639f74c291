//! The ioctls that manage memory.

use std::slice;

use libc::{EINVAL, ENOMEM};

use super::{APERTURES, Reply, abi, gpu};
use crate::driver::Driver;
use crate::memory::{Allocation, Backing};

const VRAM: u32 = 1;
const GTT: u32 = 1 << 1;
const USER_POINTER: u32 = 1 << 2;
const MMIO: u32 = 1 << 4;
const WRITABLE: u32 = 1 << 31;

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
    memory.insert(address, Allocation { bytes, backing, writable, vram_of, mapped_on: Vec::new() });
    request.handle = address;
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
