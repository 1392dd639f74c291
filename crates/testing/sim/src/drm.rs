//! The few functions of libdrm that the runtime calls. A device's token and handle are its render minor.

use std::ffi::{c_char, c_int};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicUsize, Ordering};

use wavetap_core::Generation;

use crate::chip::Gpu;
use crate::driver::{Driver, GPU_CLOCK_HZ};

/// libdrm's `amdgpu_gpu_info`, as 32-bit words.
type GpuInfo = [u32; 104];

/// The runtime asks about a GPU right after opening it by its minor.
static LAST_OPENED: AtomicUsize = AtomicUsize::new(1);

/// Gives a token for a render node.
#[cfg_attr(not(test), unsafe(export_name = "drmOpenRender"))]
pub extern "C" fn open_render(minor: c_int) -> c_int {
    LAST_OPENED.store(minor as usize, Ordering::Relaxed);
    minor
}

/// Does nothing, as a token is no descriptor.
#[cfg_attr(not(test), unsafe(export_name = "drmClose"))]
pub extern "C" fn close(_token: c_int) -> c_int {
    0
}

/// Gives a handle for a device.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_device_initialize(
    _token: c_int,
    major: &mut u32,
    minor: &mut u32,
    handle: &mut usize,
) -> c_int {
    (*major, *minor, *handle) = (3, 57, LAST_OPENED.load(Ordering::Relaxed));
    0
}

/// Does nothing.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_device_deinitialize(_handle: usize) -> c_int {
    0
}

/// The file through which the runtime maps device memory.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_device_get_fd(_handle: usize) -> c_int {
    let file = Driver::running().and_then(|driver| driver.memory_file.try_clone().ok());
    file.map_or(-1, IntoRawFd::into_raw_fd)
}

/// A name that nobody takes for a real product.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_get_marketing_name(_handle: usize) -> *const c_char {
    c"Simulated GPU".as_ptr()
}

/// Reports the family and the clock rate.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub extern "C" fn amdgpu_query_gpu_info(handle: usize, info: &mut GpuInfo) -> c_int {
    const FAMILY: usize = 3;
    const COUNTER_KHZ: usize = 18;
    let Some(Driver { config, .. }) = Driver::running() else { return -libc::ENODEV };
    let gpu = config.gpus().find(|gpu| gpu.render_minor() as usize == handle).unwrap_or(Gpu(0));
    info.fill(0);
    info[COUNTER_KHZ] = (GPU_CLOCK_HZ / 1000) as u32;
    info[FAMILY] = match config.chip(gpu).generation() {
        Generation::Gfx9 => 141,
        Generation::Gfx10 => 143,
        Generation::Gfx11 => 145,
        _ => 152,
    };
    0
}
