//! The caller's functions, made safe to call.

use std::ffi::c_void;
use std::{ptr, slice};

use wavetap_decode::{Code, Line};

use crate::convert;
use crate::types::{DataCallback, IsaCallback, RecordCallback, RecordKind, Status, StatusCode};

/// A function of the caller's, with the pointer that it wants back.
#[derive(Clone, Copy)]
pub struct Callback<F> {
    function: F,
    user: *mut c_void,
}

// SAFETY: a callback only runs on the thread that calls a parse function, which is the caller's own choice.
unsafe impl<F: Send> Send for Callback<F> {}

impl<F> Callback<Option<F>> {
    /// `None` for a null function.
    ///
    /// # Safety
    /// The function must keep the contract of its type when given `user`, whenever it is called.
    pub unsafe fn new(function: Option<F>, user: *mut c_void) -> Option<Self> {
        function.is_some().then_some(Self { function, user })
    }
}

impl Callback<RecordCallback> {
    pub fn send<T>(self, kind: RecordKind, records: &mut [T]) {
        if !records.is_empty() {
            self.call(kind, records.as_mut_ptr().cast(), records.len());
        }
    }

    /// Passes on the caller's own status, if that is not success.
    pub fn send_or_stop<T>(self, kind: RecordKind, mut record: T) -> Result<(), Status> {
        use Status::*;
        let code = self.call(kind, ptr::from_mut(&mut record).cast(), 1);
        let failures =
            [ErrorOutOfResources, ErrorInvalidArgument, ErrorInvalidShaderData, ErrorNotImplemented];
        if code == Success as u32 {
            Ok(())
        } else {
            Err(failures.into_iter().find(|&known| known as u32 == code).unwrap_or(Error))
        }
    }

    pub fn send_major(self, major: usize) {
        self.call(RecordKind::Gfxip, ptr::without_provenance_mut(major), 0);
    }

    fn call(self, kind: RecordKind, records: *mut c_void, count: usize) -> StatusCode {
        // SAFETY: `records` leads to `count` records that outlive the call; the rest was promised to `new`.
        self.function.map_or(0, |function| unsafe { function(kind as u32, records, count as u64, self.user) })
    }
}

impl Callback<DataCallback> {
    /// The next trace. It stays valid until the next call.
    pub fn next_trace(&mut self) -> Option<&[u8]> {
        let (mut data, mut size) = (ptr::null_mut(), 0);
        // SAFETY: both pointers lead to locals; the rest was promised to `new`.
        let has_more = unsafe { self.function?(&mut data, &mut size, self.user) } != 0;
        // SAFETY: by its contract the function has pointed `data` at `size` bytes.
        (has_more && !data.is_null() && size != 0)
            .then(|| unsafe { slice::from_raw_parts(data, size as usize) })
    }
}

/// Code that the caller gives as text.
pub struct Disassembly {
    callback: Callback<IsaCallback>,
    text: Vec<u8>,
}

impl Disassembly {
    const LONGEST_TEXT: u64 = 1 << 16;

    pub fn new(callback: Callback<IsaCallback>) -> Self {
        Self { callback, text: vec![0; 256] }
    }
}

impl Code for Disassembly {
    fn line(&mut self, pc: wavetap_core::Pc) -> Option<Line> {
        let (function, pc) = (self.callback.function?, convert::pc(Some(pc)));
        for _ in 0..2 {
            let (mut size, mut length) = (0, self.text.len() as u64);
            // SAFETY: `text` has room for `length` bytes; the rest was promised to `Callback::new`.
            let status = unsafe {
                function(self.text.as_mut_ptr().cast(), &mut size, &mut length, pc, self.callback.user)
            };
            if status == Status::Success as u32 {
                let text = self.text.get(..length as usize)?.split(|&byte| byte == 0).next()?;
                return Line::from_text(text.utf8_chunks().next()?.valid(), size);
            }
            if status != Status::ErrorOutOfResources as u32 || length > Self::LONGEST_TEXT {
                break;
            }
            self.text.resize(self.text.len().max(length as usize), 0);
        }
        None
    }
}
