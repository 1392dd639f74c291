use std::ffi::c_void;
use std::slice;

use wavetap_core::GpuAddress;
use wavetap_sys::hsa::*;

use super::{Error, Runtime, call, collect, push_second, query, text};

/// A code object of a frozen executable.
pub struct LoadedCode<'a> {
    pub agent: hsa_agent_t,
    /// What is added to an ELF address to get the loaded one.
    pub delta: GpuAddress,
    pub size: u64,
    pub uri: String,
    /// The file that it was loaded from. It belongs to the program, which may free it after the freeze.
    pub elf: Option<&'a [u8]>,
}

impl Runtime {
    /// # Safety
    ///
    /// The executable's code object readers, and the memory that they were made from, outlive `'a`.
    pub unsafe fn loaded_code<'a>(&self, executable: hsa_executable_t) -> Result<Vec<LoadedCode<'a>>, Error> {
        // SAFETY: the callback is given the list that `collect` made for code objects.
        let handles = collect(|list| unsafe {
            call!(
                self.loader,
                hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
                    executable,
                    Some(push_second),
                    list
                )
            )
        })?;
        // SAFETY: as the caller promises.
        handles.into_iter().map(|handle| unsafe { self.describe_code(handle) }).collect()
    }

    /// The address of each kernel's descriptor, and its symbol without `.kd`.
    pub fn kernels(&self, executable: hsa_executable_t) -> Result<Vec<(u64, String)>, Error> {
        // SAFETY: the callback is given the list that `collect` made for symbols.
        let symbols = collect(|list| unsafe {
            call!(self.core, hsa_executable_iterate_symbols_fn(executable, Some(push_second), list))
        })?;
        symbols.into_iter().filter_map(|symbol| self.kernel(symbol).transpose()).collect()
    }

    fn kernel(&self, symbol: hsa_executable_symbol_t) -> Result<Option<(u64, String)>, Error> {
        // SAFETY: each attribute is asked for with its own type, and the name with room for its length.
        unsafe {
            let info = |attribute| {
                move |out| call!(self.core, hsa_executable_symbol_get_info_fn(symbol, attribute, out))
            };
            if query::<hsa_symbol_kind_t>(info(HSA_EXECUTABLE_SYMBOL_INFO_TYPE))? != HSA_SYMBOL_KIND_KERNEL {
                return Ok(None);
            }
            let length = query(info(HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH))?;
            let name = query_text(length, info(HSA_EXECUTABLE_SYMBOL_INFO_NAME))?;
            let descriptor = query(info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT))?;
            Ok(Some((descriptor, name.strip_suffix(".kd").unwrap_or(&name).to_owned())))
        }
    }

    /// # Safety
    ///
    /// The memory that the code object was loaded from outlives `'a`.
    unsafe fn describe_code<'a>(&self, handle: hsa_loaded_code_object_t) -> Result<LoadedCode<'a>, Error> {
        // SAFETY: each attribute is asked for with its own type, and the URI with room for its length. The
        // runtime gives the address and size of the ELF file, which lives as long as the caller promises.
        unsafe {
            let info = |attribute| {
                move |out| {
                    call!(self.loader, hsa_ven_amd_loader_loaded_code_object_get_info(handle, attribute, out))
                }
            };
            let base = query::<*const u8>(info(
                HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE,
            ));
            let length = query::<u64>(info(
                HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE,
            ));
            let storage = base.ok().filter(|base| !base.is_null()).zip(length.ok());
            let uri_length = query(info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH))?;
            Ok(LoadedCode {
                agent: query(info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT)).unwrap_or_default(),
                delta: GpuAddress(query(info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA))?),
                size: query(info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE))?,
                uri: query_text(uri_length, info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI))?,
                elf: storage.map(|(base, length)| slice::from_raw_parts(base, length as usize)),
            })
        }
    }
}

/// Leaves room for a terminator, which some runtimes write and others do not.
fn query_text(length: u32, fill: impl FnOnce(*mut c_void) -> Result<(), Error>) -> Result<String, Error> {
    let mut bytes = vec![0_u8; length as usize + 1];
    fill(bytes.as_mut_ptr().cast())?;
    Ok(text(&bytes))
}
