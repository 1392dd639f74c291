//! The functions of libdrm through which the runtime maps memory at addresses of the program's choice.
//!
//! The runtime exports an allocation as a file, imports that for a GPU, and maps the result.

use std::ffi::{c_int, c_ulong};
use std::fs;

use crate::chip::Gpu;
use crate::driver::Driver;
use crate::drm::gpu_of;
use crate::memory::PAGE_BYTES;

/// An allocation, as one GPU has imported it.
pub struct BufferObject {
    gpu: Gpu,
    /// Where it lies in the memory file.
    offset: u64,
}

/// libdrm's `amdgpu_bo_import_result`.
#[repr(C)]
pub struct Import {
    object: *mut BufferObject,
    bytes: u64,
}

/// Imports what the driver has exported: a file that holds an offset and a size.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_bo_import(device: usize, _kind: u32, file: u32, result: &mut Import) -> c_int {
    let Some(driver) = Driver::running() else { return -libc::ENODEV };
    let contents = fs::read(format!("/proc/self/fd/{file}")).unwrap_or_default();
    let ([offset, bytes], []) = contents.as_chunks() else { return -libc::EINVAL };
    let object = BufferObject { gpu: gpu_of(driver.config, device), offset: u64::from_ne_bytes(*offset) };
    *result = Import { object: Box::into_raw(Box::new(object)), bytes: u64::from_ne_bytes(*bytes) };
    0
}

/// Gives the handle by which the host's offset is asked for. It is the object's first page.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_bo_export(object: &BufferObject, _kind: u32, handle: &mut u32) -> c_int {
    *handle = (object.offset / PAGE_BYTES) as u32;
    0
}

/// Turns such a handle into the offset at which the host maps the object.
#[cfg_attr(not(test), unsafe(export_name = "drmCommandWriteRead"))]
pub extern "C" fn command(_node: c_int, command: c_ulong, argument: &mut u64, _bytes: c_ulong) -> c_int {
    const OFFSET_FOR_HOST: c_ulong = 1;
    if command != OFFSET_FOR_HOST {
        return -libc::EINVAL;
    }
    *argument = u64::from(*argument as u32) * PAGE_BYTES;
    0
}

/// Maps or unmaps a part of the object for its GPU.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_bo_va_op(
    object: &BufferObject,
    offset: u64,
    bytes: u64,
    address: u64,
    _flags: u64,
    operation: u32,
) -> c_int {
    const MAP: u32 = 1;
    const UNMAP: u32 = 2;
    let Some(driver) = Driver::running() else { return -libc::ENODEV };
    match operation {
        MAP => driver.lock().memory.add_alias(object.gpu, address, bytes, object.offset + offset),
        UNMAP => driver.lock().memory.remove_alias(object.gpu, address),
        _ => return -libc::EINVAL,
    }
    0
}

/// Frees an imported object.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_bo_free(_object: Option<Box<BufferObject>>) -> c_int {
    0
}
