//! The debug operations with which the runtime gathers the note of a core file.

use std::ffi::c_int;

use libc::EINVAL;

use super::{APERTURES, Reply, abi};
use crate::chip::{AMD_VENDOR_ID, Chip, FIRMWARE_VERSION, Gpu};
use crate::driver::Driver;
use crate::queue::Queue;

const ENABLE: u32 = 0;
const DISABLE: u32 = 1;
const SUSPEND_QUEUES: u32 = 6;
const QUEUE_SNAPSHOT: u32 = 13;
const DEVICE_SNAPSHOT: u32 = 14;

/// # Safety
/// `request.buffer` has room for what the operation returns.
pub unsafe fn operate(driver: &Driver, request: &mut abi::DebugTrap) -> Reply<c_int> {
    let (state, config) = (driver.lock(), driver.config);
    let runtime = abi::RuntimeInfo { r_debug: state.r_debug, state: 1, trap_registers_set_up: 0 };
    // SAFETY: the caller's promise.
    unsafe {
        match request.operation {
            ENABLE => request.buffer.cast::<abi::RuntimeInfo>().write(runtime),
            DISABLE => {}
            SUSPEND_QUEUES => return Ok(request.count as c_int),
            QUEUE_SNAPSHOT => snapshot(request, state.queues.values().map(queue))?,
            DEVICE_SNAPSHOT => snapshot(request, config.gpus().map(|gpu| device(gpu, config.chip(gpu))))?,
            _ => return Err(EINVAL),
        }
    }
    Ok(0)
}

/// # Safety
/// `request.buffer` has room for `request.count` entries, or for all if there are fewer.
unsafe fn snapshot<T>(request: &mut abi::DebugTrap, entries: impl ExactSizeIterator<Item = T>) -> Reply {
    if request.entry_bytes as usize != size_of::<T>() {
        return Err(EINVAL);
    }
    let total = entries.len();
    for (index, entry) in entries.take(request.count as usize).enumerate() {
        // SAFETY: the caller's promise.
        unsafe { request.buffer.cast::<T>().add(index).write(entry) };
    }
    request.count = total as u32;
    Ok(())
}

fn device(gpu: Gpu, chip: &Chip) -> abi::DeviceSnapshot {
    abi::DeviceSnapshot {
        exceptions: 0,
        apertures: APERTURES,
        gpu_id: gpu.id(),
        pci_location: gpu.pci_location(),
        vendor_id: AMD_VENDOR_ID,
        device_id: chip.device_id,
        revision_and_subsystem: [0; 3],
        firmware_version: FIRMWARE_VERSION,
        target_version: chip.target_version(),
        simds: chip.simds(),
        waves_per_simd: chip.waves_per_simd(),
        // Unlike sysfs, the snapshot counts the arrays of one XCC.
        arrays: chip.arrays() / chip.xccs,
        arrays_per_engine: chip.arrays_per_engine(),
        xccs: chip.xccs,
        capability: chip.capability(),
        debug_properties: 0,
    }
}

fn queue(queue: &Queue) -> abi::QueueSnapshot {
    let layout = &queue.layout;
    abi::QueueSnapshot {
        exceptions: queue.exceptions,
        ring: layout.ring,
        write_pointer: layout.write_pointer,
        read_pointer: layout.read_pointer,
        save_area: layout.save_area,
        queue_id: queue.id,
        gpu_id: queue.gpu.id(),
        ring_bytes: layout.ring_bytes,
        kind: layout.kind,
        save_area_bytes: layout.save_area_bytes,
        reserved: 0,
    }
}
