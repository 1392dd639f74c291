//! The runtime's own functions, as they were before we replaced any, and owning types over them.
//!
//! `wavetap-hsa` cannot serve here: it would call `hsa_init` from inside `hsa_init`, and its calls would come
//! back through our own hooks.

mod agent;
mod executable;
mod memory;
mod private_queue;
mod ring;
mod signal;
mod soft_queue;

use std::ffi::c_void;
use std::mem::{self, MaybeUninit};
use std::ptr;

use wavetap_sys::hsa::*;
use wavetap_sys::recent::LongAmdExtTable;

pub use agent::Gpu;
pub use executable::LoadedCode;
pub use memory::{Allocation, GpuMemory};
pub use private_queue::PrivateQueue;
pub use ring::Ring;
pub use signal::Signal;
pub use soft_queue::SoftQueue;

/// The status of a call through a table, which fails if this runtime has no such entry.
macro_rules! status_of {
    ($table:expr, $slot:ident($($argument:expr),* $(,)?)) => {
        match $table.$slot {
            Some(function) => function($($argument),*),
            None => wavetap_sys::hsa::HSA_STATUS_ERROR,
        }
    };
}

/// A call through a table, as a `Result`.
macro_rules! call {
    ($table:expr, $slot:ident($($argument:expr),* $(,)?)) => {
        $crate::runtime::check(stringify!($slot), $crate::runtime::status_of!($table, $slot($($argument),*)))
    };
}

pub(crate) use {call, status_of};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{function} failed with status {status:#x}{}", meaning(*status))]
    Call { function: &'static str, status: hsa_status_t },
    #[error("the HSA runtime's {table} table has version {found}; expected at most {expected}")]
    NewerTable { table: &'static str, expected: u32, found: u32 },
    #[error("the HSA runtime has no {0}")]
    Missing(&'static str),
}

fn meaning(status: hsa_status_t) -> &'static str {
    if status == HSA_STATUS_ERROR_OUT_OF_RESOURCES { " (out of memory or other resources)" } else { "" }
}

pub fn check(slot: &'static str, status: hsa_status_t) -> Result<(), Error> {
    match status {
        HSA_STATUS_SUCCESS => Ok(()),
        _ => Err(Error::Call { function: slot.trim_end_matches("_fn"), status }),
    }
}

pub struct Runtime {
    pub core: CoreApiTable,
    pub amd: AmdExtTable,
    /// The same table, with the entries of later runtimes.
    pub recent: LongAmdExtTable,
    loader: hsa_ven_amd_loader_1_01_pfn_t,
    ticks_per_second: u64,
}

impl Runtime {
    /// # Safety
    ///
    /// `table` is the runtime's live API table.
    pub unsafe fn copy_from(table: *const HsaApiTable) -> Result<Self, Error> {
        // SAFETY: every version of the root table starts with these three fields, and each table that it
        // points to starts with its version and goes on with function pointers.
        let (core, recent): (CoreApiTable, LongAmdExtTable) = unsafe {
            check_version("root", (*table).version, HSA_API_TABLE_MAJOR_VERSION)?;
            (copy_table((*table).core_), copy_table((*table).amd_ext_.cast()))
        };
        let amd = recent.start;
        check_version("core", core.version, HSA_CORE_API_TABLE_MAJOR_VERSION)?;
        check_version("AMD", amd.version, HSA_AMD_EXT_API_TABLE_MAJOR_VERSION)?;

        let loader_size = size_of::<hsa_ven_amd_loader_1_01_pfn_t>();
        let extension = HSA_EXTENSION_AMD_LOADER as u16;
        // SAFETY: the first fills at most `loader_size` bytes with function pointers, the second a `u64`.
        let (loader, ticks_per_second) = unsafe {
            (
                query(|out| {
                    call!(core, hsa_system_get_major_extension_table_fn(extension, 1, loader_size, out))
                })?,
                query(|out| call!(core, hsa_system_get_info_fn(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, out)))?,
            )
        };
        Ok(Self { core, amd, recent, loader, ticks_per_second })
    }
}

fn check_version(table: &'static str, version: ApiTableVersion, expected: u32) -> Result<(), Error> {
    if version.major_id > expected {
        return Err(Error::NewerTable { table, expected, found: version.major_id });
    }
    Ok(())
}

/// Copies as much of a table as both sides know. Entries that an older runtime lacks become `None`.
///
/// # Safety
///
/// `table` starts with an `ApiTableVersion` whose minor version is its size, and all zeros are a valid `T`.
unsafe fn copy_table<T>(table: *const T) -> T {
    // SAFETY: as the caller promises.
    unsafe {
        let size = (*table.cast::<ApiTableVersion>()).minor_id as usize;
        let mut copy: T = mem::zeroed();
        ptr::copy_nonoverlapping(table.cast::<u8>(), (&raw mut copy).cast(), size.min(size_of::<T>()));
        copy
    }
}

/// The value that one of HSA's `get_info` functions writes.
///
/// # Safety
///
/// `fill` writes no more than a `T`, and both what it writes and all zeros are a valid `T`.
unsafe fn query<T>(fill: impl FnOnce(*mut c_void) -> Result<(), Error>) -> Result<T, Error> {
    let mut value = MaybeUninit::<T>::zeroed();
    fill(value.as_mut_ptr().cast())?;
    // SAFETY: as the caller promises.
    Ok(unsafe { value.assume_init() })
}

/// The items that one of HSA's `iterate` functions gives to [`push`] or [`push_second`].
fn collect<T>(iterate: impl FnOnce(*mut c_void) -> Result<(), Error>) -> Result<Vec<T>, Error> {
    let mut items = Vec::<T>::new();
    iterate((&raw mut items).cast())?;
    Ok(items)
}

/// # Safety
///
/// `items` comes from [`collect`], for the same `T`.
unsafe extern "C" fn push<T>(item: T, items: *mut c_void) -> hsa_status_t {
    // SAFETY: as the caller promises.
    unsafe { (*items.cast::<Vec<T>>()).push(item) };
    HSA_STATUS_SUCCESS
}

/// # Safety
///
/// As for [`push`].
unsafe extern "C" fn push_second<T>(_: hsa_executable_t, item: T, items: *mut c_void) -> hsa_status_t {
    // SAFETY: as the caller promises.
    unsafe { push(item, items) }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
