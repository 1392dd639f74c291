//! XPTI's records, as far as they are read. The layouts hold for SYCL libraries 8 and 9.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

pub(crate) type Callback = unsafe extern "C" fn(u16, *const Event, *const Event, u64, *const c_void);

/// The start of an event. The rest differs between versions.
#[repr(C)]
pub(crate) struct Event {
    pub(crate) unique_id: u64,
    _data_and_instance_ids: [u64; 2],
    _types: [u16; 4],
    pub(crate) source_id: u64,
    pub(crate) target_id: u64,
}

/// The start of an event's payload. An unknown line or column is all ones.
#[repr(C)]
pub(crate) struct Payload {
    pub(crate) name: *const c_char,
    _stack_trace: *const c_char,
    pub(crate) file: *const c_char,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

/// A metadata value.
#[repr(C)]
pub(crate) struct Object {
    pub(crate) size: usize,
    pub(crate) data: *const u8,
    pub(crate) kind: u8,
}

/// The start of a call into the back end.
#[repr(C)]
pub(crate) struct Call {
    _function_id: u32,
    pub(crate) name: *const c_char,
}

#[repr(C)]
pub(crate) struct Allocation {
    pub(crate) handle: u64,
    pub(crate) address: u64,
    pub(crate) size: u64,
    pub(crate) guard_size: u64,
}

#[repr(C)]
pub(crate) struct Buffer {
    pub(crate) handle: u64,
    pub(crate) host_address: u64,
    pub(crate) element_type: *const c_char,
    pub(crate) element_size: u32,
    pub(crate) dimensions: u32,
    pub(crate) range: [u64; 3],
}

#[repr(C)]
pub(crate) struct Association {
    pub(crate) object: u64,
    pub(crate) memory: u64,
}

#[repr(C)]
pub(crate) struct Accessor {
    pub(crate) buffer: u64,
    pub(crate) handle: u64,
    pub(crate) target: u32,
    pub(crate) mode: u32,
}

#[repr(C)]
pub(crate) struct Image {
    pub(crate) handle: u64,
    pub(crate) host_address: u64,
    pub(crate) dimensions: u32,
    pub(crate) range: [u64; 3],
    pub(crate) format: u32,
    pub(crate) addressing: Optional,
    pub(crate) coordinates: Optional,
    pub(crate) filtering: Optional,
}

#[repr(C)]
pub(crate) struct ImageAccessor {
    pub(crate) image: u64,
    pub(crate) handle: u64,
    /// Absent from host accessors.
    pub(crate) target: Optional,
    /// Absent from accessors to sampled images.
    pub(crate) mode: Optional,
    pub(crate) element_type: *const c_char,
    pub(crate) element_size: u32,
}

/// C++'s `std::optional<uint32_t>`.
#[repr(C)]
pub(crate) struct Optional {
    value: MaybeUninit<u32>,
    engaged: u8,
}

impl Optional {
    pub(crate) fn get(&self) -> Option<u32> {
        // SAFETY: only C++ makes these, and an engaged optional holds a value.
        (self.engaged != 0).then(|| unsafe { self.value.assume_init() })
    }
}

/// # Safety
///
/// `pointer` is null, or a C string that lives for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}
