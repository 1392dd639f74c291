//! libLLVM's C disassembler.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, PoisonError};

use libloading::Library;
use wavetap_core::Target;

use crate::library::{Cause, Padded, Printer};

/// The first LLVM that can say which version it is.
pub(crate) const OLDEST_VERSION: u32 = 16;

type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
type Initialize = unsafe extern "C" fn();
type Create = unsafe extern "C" fn(
    *const c_char,
    *const c_char,
    *mut c_void,
    c_int,
    *const c_void,
    *const c_void,
) -> *mut c_void;
type Disassemble = unsafe extern "C" fn(*mut c_void, *const u8, u64, u64, *mut c_char, usize) -> usize;
type Dispose = unsafe extern "C" fn(*mut c_void);

const INITIALIZERS: [&str; 3] =
    ["LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC", "LLVMInitializeAMDGPUDisassembler"];

struct Llvm {
    context: NonNull<c_void>,
    disassemble: Disassemble,
    dispose: Dispose,
}

// SAFETY: a context belongs to no thread, and `&mut self` keeps its use exclusive.
unsafe impl Send for Llvm {}

/// LLVM ends the process when asked for a chip that it does not know, so the version has to tell.
fn first_version_with(chip: Target) -> Option<u32> {
    Some(match chip.version() {
        (9, 0, _) | (10, 1 | 3, _) | (11, 0, _) => OLDEST_VERSION,
        (9, 4, _) | (11, 5, _) => 17,
        (12, 0, _) => 19,
        (9, 5, _) => 20,
        (12, 5, _) => 22,
        _ => return None,
    })
}

pub(crate) fn open(chip: Target, path: &Path) -> Result<Box<dyn Printer>, Cause> {
    // LLVM's target registry has no lock of its own.
    static REGISTRY: Mutex<()> = Mutex::new(());
    let _registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
    let name = CString::new(chip.name()).map_err(|_| Cause::UnknownChip(chip))?;
    let foreign = |error| {
        tracing::debug!(%error, "a function of libLLVM is missing");
        Cause::Foreign
    };
    // SAFETY: the library is LLVM, whose initialisers only register options. Each symbol has the signature
    // in llvm-c, and the library is never unloaded, so the function pointers stay valid.
    unsafe {
        let library =
            ManuallyDrop::new(Library::new(path).map_err(|error| Cause::Unloadable(error.to_string()))?);
        let (mut major, mut minor, mut patch) = (0, 0, 0);
        library.get::<GetVersion>(b"LLVMGetVersion").map_err(foreign)?(&mut major, &mut minor, &mut patch);
        if first_version_with(chip).is_none_or(|first| major < first) {
            return Err(Cause::UnknownChip(chip));
        }
        for initializer in INITIALIZERS {
            library.get::<Initialize>(initializer.as_bytes()).map_err(foreign)?();
        }
        let create = *library.get::<Create>(b"LLVMCreateDisasmCPU").map_err(foreign)?;
        let disassemble = *library.get(b"LLVMDisasmInstruction").map_err(foreign)?;
        let dispose = *library.get(b"LLVMDisasmDispose").map_err(foreign)?;
        let triple = c"amdgcn-amd-amdhsa";
        let context = create(triple.as_ptr(), name.as_ptr(), ptr::null_mut(), 0, ptr::null(), ptr::null());
        Ok(Box::new(Llvm {
            context: NonNull::new(context).ok_or(Cause::UnknownChip(chip))?,
            disassemble,
            dispose,
        }))
    }
}

impl Printer for Llvm {
    fn print(&mut self, bytes: &Padded) -> Option<(String, usize)> {
        let mut text = [0_u8; 512];
        // SAFETY: the context is live, both buffers have the lengths given, and LLVM only reads the first.
        let size = unsafe {
            let (context, length) = (self.context.as_ptr(), bytes.len() as u64);
            (self.disassemble)(context, bytes.as_ptr(), length, 0, text.as_mut_ptr().cast(), text.len())
        };
        let text = CStr::from_bytes_until_nul(&text).ok().filter(|_| size > 0)?;
        Some((text.to_string_lossy().into_owned(), size))
    }
}

impl Drop for Llvm {
    fn drop(&mut self) {
        // SAFETY: the context is live, and is not used again.
        unsafe { (self.dispose)(self.context.as_ptr()) }
    }
}
