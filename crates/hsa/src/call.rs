//! The runtime's calling conventions: status codes, attributes and iteration.

use std::ffi::c_void;

use wavetap_sys::hsa::{HSA_STATUS_SUCCESS, hsa_status_t};

use crate::{Error, Status};

/// Calls a function of a [`Runtime`](crate::Runtime), and turns its status into a result.
macro_rules! call {
    ($runtime:expr, $function:ident($($argument:expr),*)) => {
        $crate::call::check(stringify!($function), $runtime.api().$function($($argument),*))
    };
}

/// Calls a function whose last parameter receives a value, and returns that value.
macro_rules! query {
    ($runtime:expr, $function:ident($($argument:expr),*) -> $type:ty) => {{
        let mut value = std::mem::MaybeUninit::<$type>::zeroed();
        let status = $crate::call::call!($runtime, $function($($argument,)* value.as_mut_ptr().cast()));
        status.map(|()| value.assume_init())
    }};
}

pub(crate) use {call, query};

pub(crate) fn check(function: &'static str, status: hsa_status_t) -> Result<(), Error> {
    if status == HSA_STATUS_SUCCESS { Ok(()) } else { Err(Error::Call { function, status: Status(status) }) }
}

/// A callback for the functions that iterate.
///
/// # Safety
/// `items` points to a `Vec<T>` that nothing else is using.
pub(crate) unsafe extern "C" fn collect<T>(item: T, items: *mut c_void) -> hsa_status_t {
    // SAFETY: the caller's promise.
    unsafe { &mut *items.cast::<Vec<T>>() }.push(item);
    HSA_STATUS_SUCCESS
}
