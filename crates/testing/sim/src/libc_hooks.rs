//! The C library's functions through which a runtime finds and drives the GPU.
//!
//! The variadic ones are defined with their one optional argument, which the C ABIs of x86-64 and
//! AArch64 Linux pass in the same way.

use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::fs::{self, File};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStringExt;
use std::sync::OnceLock;
use std::{mem, process};

use libc::{DIR, FILE, mode_t};

use crate::config::Config;
use crate::driver::Driver;
use crate::memory::MEMORY_FILE;
use crate::{drm, kfd, sysfs};

/// The function that we stand in front of.
macro_rules! next {
    ($name:literal: $type:ty) => {{
        static FUNCTION: OnceLock<$type> = OnceLock::new();
        // SAFETY: the C library defines the symbol, with this type.
        *FUNCTION.get_or_init(|| unsafe {
            mem::transmute::<*mut c_void, $type>(libc::dlsym(libc::RTLD_NEXT, $name.as_ptr()))
        })
    }};
}

/// Opens the simulated devices and sysfs, and passes on all else.
///
/// # Safety
/// As for `open(2)`.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn open64(path: *const c_char, flags: c_int, mode: mode_t) -> c_int {
    let real = next!(c"open64": unsafe extern "C" fn(*const c_char, c_int, ...) -> c_int);
    // SAFETY: the caller passes a C string.
    let name = unsafe { text(path) };
    match device(name) {
        Some(device) => device.map_or_else(fail, IntoRawFd::into_raw_fd),
        // SAFETY: the caller's arguments, or another C string.
        None => unsafe { real(stand_in(name).as_deref().map_or(path, CStr::as_ptr), flags, mode) },
    }
}

/// The same as [`open64`].
///
/// # Safety
/// As for `open(2)`.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: mode_t) -> c_int {
    // SAFETY: the caller's arguments.
    unsafe { open64(path, flags, mode) }
}

/// Opens the simulated sysfs and memory map, and passes on all else.
///
/// # Safety
/// As for `fopen(3)`.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn fopen64(path: *const c_char, mode: *const c_char) -> *mut FILE {
    let real = next!(c"fopen64": unsafe extern "C" fn(*const c_char, *const c_char) -> *mut FILE);
    // SAFETY: the caller passes a C string.
    let name = unsafe { text(path) };
    let other = if name == "/proc/self/maps" { memory_map() } else { stand_in(name) };
    // SAFETY: the caller's arguments, or another C string.
    unsafe { real(other.as_deref().map_or(path, CStr::as_ptr), mode) }
}

/// The same as [`fopen64`].
///
/// # Safety
/// As for `fopen(3)`.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: the caller's arguments.
    unsafe { fopen64(path, mode) }
}

/// Opens folders of the simulated sysfs, and passes on all else.
///
/// # Safety
/// As for `opendir(3)`.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn opendir(path: *const c_char) -> *mut DIR {
    let real = next!(c"opendir": unsafe extern "C" fn(*const c_char) -> *mut DIR);
    // SAFETY: the caller passes a C string, and we pass that or another.
    unsafe { real(stand_in(text(path)).as_deref().map_or(path, CStr::as_ptr)) }
}

/// Answers requests to the simulated `/dev/kfd` and render nodes, and passes on all else.
///
/// # Safety
/// As for `ioctl(2)`.
#[cfg_attr(not(test), unsafe(no_mangle))]
pub unsafe extern "C" fn ioctl(descriptor: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    let real = next!(c"ioctl": unsafe extern "C" fn(c_int, c_ulong, ...) -> c_int);
    let [number, kind, ..] = request.to_le_bytes();
    // SAFETY: the caller passes the structure that belongs to the request.
    unsafe {
        match (kind, Driver::running()) {
            (b'K', Some(driver)) if driver.is_kfd(descriptor) => {
                kfd::ioctl(driver, number, argument).unwrap_or_else(fail)
            }
            (b'd', Some(driver)) if let Some(gpu) = driver.render_node(descriptor) => {
                drm::ioctl(driver.config, gpu, number, argument).map_or_else(fail, |()| 0)
            }
            _ => real(descriptor, request, argument),
        }
    }
}

/// # Safety
/// `path` is null or a C string that outlives `'a`.
unsafe fn text<'a>(path: *const c_char) -> &'a str {
    // SAFETY: the caller's promise.
    (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) }.to_str().ok()).flatten().unwrap_or_default()
}

fn device(path: &str) -> Option<Result<File, c_int>> {
    if !["/dev/kfd", "/dev/dri/renderD", "/dev/accel/"].iter().any(|device| path.starts_with(device)) {
        return None;
    }
    let config = Config::get()?;
    let opened = if path == "/dev/kfd" {
        Driver::start(config).kfd_file.try_clone()
    } else if let Some(gpu) =
        config.gpus().find(|gpu| path == format!("/dev/dri/renderD{}", gpu.render_minor()))
    {
        Driver::start(config).open_render_node(gpu)
    } else {
        return Some(Err(libc::ENOENT));
    };
    Some(opened.map_err(|_| libc::EMFILE))
}

fn stand_in(path: &str) -> Option<CString> {
    CString::new(sysfs::redirect(path)?.into_os_string().into_vec()).ok()
}

/// The runtime puts into its core file the mappings that this file attributes to a render node.
fn memory_map() -> Option<CString> {
    let driver = Driver::running()?;
    let our_own = format!("{:x}-", driver.memory_window);
    let real = fs::read_to_string("/proc/self/maps").ok()?;
    let lines = real.split_inclusive('\n').filter(|line| !line.starts_with(&our_own));
    let disguised = lines
        .collect::<String>()
        .replace(&format!("/memfd:{} (deleted)", MEMORY_FILE.to_string_lossy()), "/dev/dri/renderD128");
    let copy = driver.config.folder.join(format!("maps-{}", process::id()));
    fs::write(&copy, disguised).ok()?;
    CString::new(copy.into_os_string().into_vec()).ok()
}

fn fail(error: c_int) -> c_int {
    // SAFETY: the C library gives the address of this thread's errno.
    unsafe { *libc::__errno_location() = error };
    -1
}
