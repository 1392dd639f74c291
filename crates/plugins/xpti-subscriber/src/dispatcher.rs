//! The XPTI dispatcher that loaded this library.

use std::env;
use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};

use libloading::os::unix::{Library, RTLD_LAZY};

use crate::abi::{Callback, Event, Object, Payload};

const RTLD_NOLOAD: c_int = 4;

/// Its functions are looked up by hand, as it is not in the global scope and its soname has changed.
pub(crate) struct Dispatcher {
    register_stream: unsafe extern "C" fn(*const c_char) -> u8,
    register_callback: unsafe extern "C" fn(u8, u16, Callback) -> i32,
    pub(crate) query_payload: unsafe extern "C" fn(*const Event) -> *const Payload,
    pub(crate) query_metadata: unsafe extern "C" fn(*const Event) -> *const c_void,
    pub(crate) lookup_string: unsafe extern "C" fn(i32) -> *const c_char,
    pub(crate) lookup_object: unsafe extern "C" fn(i32) -> Object,
    _keeps_them_loaded: Library,
}

impl Dispatcher {
    pub(crate) fn find() -> Result<Self, Box<dyn Error>> {
        let path = env::var_os("XPTI_FRAMEWORK_DISPATCHER").ok_or("XPTI_FRAMEWORK_DISPATCHER is not set")?;
        // SAFETY: RTLD_NOLOAD runs no code, and the fields' types are those of xpti_trace_framework.h.
        unsafe {
            let library = Library::open(Some(path), RTLD_LAZY | RTLD_NOLOAD)?;
            Ok(Self {
                register_stream: *library.get(b"xptiRegisterStream")?,
                register_callback: *library.get(b"xptiRegisterCallback")?,
                query_payload: *library.get(b"xptiQueryPayload")?,
                query_metadata: *library.get(b"xptiQueryMetadata")?,
                lookup_string: *library.get(b"xptiLookupString")?,
                lookup_object: *library.get(b"xptiLookupObject")?,
                _keeps_them_loaded: library,
            })
        }
    }

    /// Subscribing twice does no harm: the dispatcher refuses a callback that it already has.
    pub(crate) fn subscribe(&self, stream: &str, trace_types: impl Iterator<Item = u16>, callback: Callback) {
        let Ok(name) = CString::new(stream) else { return };
        // SAFETY: the name is a C string, which the dispatcher copies.
        let stream = unsafe { (self.register_stream)(name.as_ptr()) };
        for trace_type in trace_types {
            // SAFETY: the callback stays loaded for as long as the dispatcher holds this library.
            unsafe { (self.register_callback)(stream, trace_type, callback) };
        }
    }
}
