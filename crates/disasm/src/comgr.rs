//! The disassembler of ROCm's code object manager.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr;

use wavetap_core::Target;
use wavetap_sys::comgr::{AMD_COMGR_STATUS_SUCCESS, Comgr, amd_comgr_disassembly_info_t};
use wavetap_sys::{Library, Search};

use crate::library::{Cause, Padded, Printer};

struct ComgrPrinter {
    comgr: Library<Comgr>,
    info: amd_comgr_disassembly_info_t,
}

/// What the callbacks of one call work on.
struct Call<'a> {
    bytes: &'a Padded,
    text: Option<String>,
}

/// `None` if the file is no comgr.
pub(crate) fn open(chip: Target, path: &Path) -> Option<Result<Box<dyn Printer>, Cause>> {
    let not_comgr = |error: &_| tracing::debug!(%error, "not comgr, so trying it as libLLVM");
    let comgr = Comgr::find(&Search::file(path)).inspect_err(not_comgr).ok()?;
    let isa = CString::new(format!("amdgcn-amd-amdhsa--{chip}")).ok()?;
    let mut info = amd_comgr_disassembly_info_t { handle: 0 };
    // SAFETY: the name is a C string, and `info` can be written. An unknown chip is an error status.
    let status = unsafe {
        comgr.amd_comgr_create_disassembly_info(
            isa.as_ptr(),
            Some(read),
            Some(keep_text),
            Some(ignore_target),
            &mut info,
        )
    };
    Some(match status {
        AMD_COMGR_STATUS_SUCCESS => Ok(Box::new(ComgrPrinter { comgr, info })),
        _ => Err(Cause::UnknownChip(chip)),
    })
}

impl Printer for ComgrPrinter {
    fn print(&mut self, bytes: &Padded) -> Option<(String, usize)> {
        let (mut call, mut size) = (Call { bytes, text: None }, 0);
        // SAFETY: `info` is live, and its callbacks expect a `Call`, which outlives them.
        let status = unsafe {
            self.comgr.amd_comgr_disassemble_instruction(self.info, 0, (&raw mut call).cast(), &mut size)
        };
        call.text.filter(|_| status == AMD_COMGR_STATUS_SUCCESS).map(|text| (text, size as usize))
    }
}

impl Drop for ComgrPrinter {
    fn drop(&mut self) {
        // SAFETY: `info` is live, and is not used again.
        unsafe { self.comgr.amd_comgr_destroy_disassembly_info(self.info) };
    }
}

unsafe extern "C" fn read(address: u64, to: *mut c_char, wanted: u64, call: *mut c_void) -> u64 {
    // SAFETY: comgr hands back the `Call` that `print` gave it.
    let call = unsafe { &*call.cast::<Call>() };
    let rest = call.bytes.get(address as usize..).unwrap_or_default();
    let count = rest.len().min(wanted as usize);
    // SAFETY: comgr's own buffer has room for `wanted` bytes.
    unsafe { ptr::copy_nonoverlapping(rest.as_ptr(), to.cast(), count) };
    count as u64
}

unsafe extern "C" fn keep_text(text: *const c_char, call: *mut c_void) {
    // SAFETY: comgr passes a C string, and the `Call` that `print` gave it, which nothing else borrows now.
    let (text, call) = unsafe { (CStr::from_ptr(text), &mut *call.cast::<Call>()) };
    call.text = Some(text.to_string_lossy().into_owned());
}

extern "C" fn ignore_target(_address: u64, _call: *mut c_void) {}
