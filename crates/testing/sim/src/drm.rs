//! The few functions of libdrm that the runtime calls. A device's token and handle are its render minor.

use std::ffi::{c_char, c_int, c_void};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::chip::{Family, Gpu};
use crate::config::Config;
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
    info.fill(0);
    info[COUNTER_KHZ] = (GPU_CLOCK_HZ / 1000) as u32;
    info[FAMILY] = match config.chip(gpu_of(config, handle)).family() {
        Family::Gfx9 => 141,
        Family::Gfx10 => 143,
        Family::Gfx11 => 145,
        Family::Gfx12 => 152,
    };
    0
}

pub(crate) fn gpu_of(config: &Config, handle: usize) -> Gpu {
    config.gpus().find(|gpu| gpu.render_minor() as usize == handle).unwrap_or(Gpu(0))
}

/// Answers the one request that goes to a render node without libdrm: that for the map of working CUs.
///
/// # Safety
/// `argument` points to the structure that belongs to the request, and the pointer in that is valid.
pub(crate) unsafe fn ioctl(
    config: &Config,
    gpu: Gpu,
    number: u8,
    argument: *mut c_void,
) -> Result<(), c_int> {
    const INFO: u8 = 0x45;
    const DEVICE: u32 = 0x16;
    /// Four rows of four words, from this word of the answer on.
    const CU_BITMAP: usize = 14;
    type Answer = [u32; CU_BITMAP + 16];
    #[repr(C)]
    struct Query {
        answer: *mut Answer,
        bytes: u32,
        topic: u32,
    }

    // SAFETY: the caller's promise.
    let query = (number == INFO).then(|| unsafe { &*argument.cast::<Query>() });
    let query = query.filter(|query| query.topic == DEVICE && query.bytes as usize >= size_of::<Answer>());
    // SAFETY: the caller's promise, and it is large enough.
    let answer = unsafe { &mut *query.ok_or(libc::EINVAL)?.answer };
    answer.fill(0);
    let chip = config.chip(gpu);
    // Linux shows the first XCC alone.
    for engine in 0..chip.engines / chip.xccs {
        for array in 0..chip.arrays_per_engine() {
            let live = config.live_units(chip, engine, array);
            let cus =
                (0..chip.cus_per_array()).filter(|cu| live >> (cu / chip.cus_per_traced_unit()) & 1 == 1);
            let (row, column) = (engine % 4, array + engine / 4 * chip.arrays_per_engine());
            answer[CU_BITMAP + (4 * row + column) as usize] = cus.map(|cu| 1 << cu).sum();
        }
    }
    Ok(())
}
