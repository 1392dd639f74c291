use std::ffi::CString;
use std::sync::Arc;
use std::{fmt, ptr};

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSegment};
use wavetap_core::GpuAddress;
use wavetap_sys::hsa::{
    self, hsa_code_object_reader_t, hsa_executable_symbol_t, hsa_executable_t, hsa_loaded_code_object_t,
    hsa_ven_amd_loader_1_01_pfn_t,
};

use crate::call::{call, check, query};
use crate::{Agent, Error, Runtime};

/// A code object, loaded on one GPU. Clones and [`Kernel`]s share it, and the last one unloads it.
#[derive(Clone, Debug)]
pub struct Executable {
    owned: Arc<Owned>,
    placement: Placement,
}

/// Where a code object lies in GPU memory: what a load marker of a thread trace has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The GPU address of ELF address 0.
    pub address: GpuAddress,
    /// How many bytes are loaded.
    pub size: u64,
}

struct Owned {
    agent: Agent,
    handle: hsa_executable_t,
    /// Dropped after the executable, since the runtime shows tools the bytes where they are.
    reader: Reader,
}

struct Reader {
    runtime: Runtime,
    handle: hsa_code_object_reader_t,
    _bytes: Vec<u8>,
}

/// A kernel of an [`Executable`].
#[derive(Clone, Debug)]
pub struct Kernel {
    executable: Executable,
    pub(crate) descriptor: u64,
    pub(crate) argument_bytes: u32,
    pub(crate) lds_bytes: u32,
    pub(crate) scratch_bytes: u32,
}

impl Executable {
    /// Loads an ELF code object. Like a shared library, it has to be trusted: only its outline is checked.
    pub fn load(gpu: &Agent, code_object: Vec<u8>) -> Result<Self, Error> {
        // Loading copies with the GPU, and would wait for ever on one that has stopped.
        gpu.check()?;
        check_outline(&code_object).map_err(|error| Error::NotACodeObject(error.to_string()))?;
        let (runtime, reader) = (&gpu.runtime, Reader::new(&gpu.runtime, code_object)?);
        let (profile, rounding) = (hsa::HSA_PROFILE_FULL, hsa::HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT);
        // SAFETY: the options may be null, and the function writes one executable.
        let handle = unsafe {
            query!(runtime, hsa_executable_create_alt(profile, rounding, ptr::null()) -> hsa_executable_t)
        }?;
        let owned = Owned { agent: gpu.clone(), handle, reader };
        // SAFETY: all handles are alive, the options may be null, and the first call writes one handle.
        let loaded = unsafe {
            let (agent, reader) = (gpu.handle, owned.reader.handle);
            let loaded = query!(runtime, hsa_executable_load_agent_code_object(handle, agent, reader, ptr::null())
                -> hsa_loaded_code_object_t)?;
            call!(runtime, hsa_executable_freeze(handle, ptr::null()))?;
            loaded
        };
        Ok(Self { placement: placement(runtime, loaded)?, owned: Arc::new(owned) })
    }

    /// Where it lies.
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// The kernel with this symbol: mangled, and without `.kd`.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let Owned { agent, handle, .. } = &*self.owned;
        let (runtime, missing) = (&agent.runtime, || Error::NoKernel(name.to_owned()));
        let descriptor = CString::new(format!("{name}.kd")).map_err(|_| missing())?;
        // SAFETY: the handles are alive, the name is a C string, and each value has the type it is read as.
        unsafe {
            let name = descriptor.as_ptr();
            let symbol = query!(runtime, hsa_executable_get_symbol_by_name(*handle, name, &agent.handle)
                -> hsa_executable_symbol_t)
            .map_err(|_| missing())?;
            let size = |attribute| query!(runtime, hsa_executable_symbol_get_info(symbol, attribute) -> u32);
            let address = hsa::HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT;
            Ok(Kernel {
                executable: self.clone(),
                descriptor: query!(runtime, hsa_executable_symbol_get_info(symbol, address) -> u64)?,
                argument_bytes: size(hsa::HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE)?,
                lds_bytes: size(hsa::HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE)?,
                scratch_bytes: size(hsa::HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE)?,
            })
        }
    }
}

impl Kernel {
    /// The GPU that it is loaded on.
    pub fn gpu(&self) -> &Agent {
        &self.executable.owned.agent
    }
}

/// The runtime takes the file's length from its headers, and would read past the end of a cut-off one.
fn check_outline(bytes: &[u8]) -> object::Result<()> {
    let file = ElfFile64::<LittleEndian>::parse(bytes)?;
    file.sections().try_for_each(|section| section.data().map(drop))?;
    file.segments().try_for_each(|segment| segment.data().map(drop))
}

fn placement(runtime: &Runtime, loaded: hsa_loaded_code_object_t) -> Result<Placement, Error> {
    const FUNCTION: &str = "hsa_ven_amd_loader_loaded_code_object_get_info";
    let (extension, length) =
        (hsa::HSA_EXTENSION_AMD_LOADER as u16, size_of::<hsa_ven_amd_loader_1_01_pfn_t>());
    // SAFETY: the function writes no more than `length` bytes of this table.
    let loader = unsafe {
        query!(runtime, hsa_system_get_major_extension_table(extension, 1, length)
            -> hsa_ven_amd_loader_1_01_pfn_t)
    }?;
    let number = |attribute| {
        let mut value = 0_u64;
        let get_info = loader.hsa_ven_amd_loader_loaded_code_object_get_info;
        // SAFETY: the code object is loaded, and both attributes have 64 bits.
        let status = get_info.map(|get_info| unsafe { get_info(loaded, attribute, (&raw mut value).cast()) });
        check(FUNCTION, status.unwrap_or(hsa::HSA_STATUS_ERROR)).map(|()| value)
    };
    Ok(Placement {
        address: GpuAddress(number(hsa::HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA)?),
        size: number(hsa::HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE)?,
    })
}

impl Reader {
    fn new(runtime: &Runtime, bytes: Vec<u8>) -> Result<Self, Error> {
        let (start, length) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: the bytes live as long as the reader, and the function writes one reader.
        let handle = unsafe {
            query!(runtime, hsa_code_object_reader_create_from_memory(start, length)
                -> hsa_code_object_reader_t)
        }?;
        Ok(Self { runtime: runtime.clone(), handle, _bytes: bytes })
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: we created it, and destroy it once.
        unsafe { self.runtime.api().hsa_code_object_reader_destroy(self.handle) };
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: we created it, and a dispatch that has not finished would be keeping it alive.
        unsafe { self.agent.runtime.api().hsa_executable_destroy(self.handle) };
    }
}

impl fmt::Debug for Owned {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#x} on {:?}", self.handle.handle, self.agent)
    }
}
