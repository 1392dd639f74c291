use std::fmt;

use wavetap_core::Target;
use wavetap_sys::hsa::{self, hsa_agent_info_t, hsa_agent_t, hsa_amd_memory_pool_t};

use crate::call::{call, collect, query};
use crate::{Error, Pool, Runtime};

/// A processor that the runtime knows.
#[derive(Clone)]
pub struct Agent {
    pub(crate) runtime: Runtime,
    pub(crate) handle: hsa_agent_t,
    kind: AgentKind,
}

/// What an [`Agent`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AgentKind {
    /// A NUMA node of the host.
    Cpu,
    /// A GPU, or a partition of one.
    Gpu,
    /// Anything else, such as a neural processor.
    Other,
}

/// What the runtime says of a GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuProperties {
    /// The name of its instruction set, such as `gfx942`.
    pub name: String,
    /// Its product name.
    pub product: String,
    /// Its node in the driver's topology.
    pub node: u32,
    /// Compute units, over all engines.
    pub compute_units: u32,
    /// Shader engines, over all XCCs.
    pub engines: u32,
    /// Shader arrays in each engine.
    pub arrays_per_engine: u32,
    /// Compute dies.
    pub xccs: u32,
    /// The rate of its constant-rate clock.
    pub clock_hz: u64,
    /// The version of its command processor's firmware.
    pub firmware: u32,
}

impl GpuProperties {
    /// Its target, unless it is newer than this crate.
    pub fn target(&self) -> Option<Target> {
        self.name.parse().ok()
    }
}

impl Agent {
    pub(crate) fn new(runtime: &Runtime, handle: hsa_agent_t) -> Result<Self, Error> {
        // SAFETY: the attribute is a C enum.
        let kind = match unsafe {
            query!(runtime, hsa_agent_get_info(handle, hsa::HSA_AGENT_INFO_DEVICE) -> u32)
        }? {
            hsa::HSA_DEVICE_TYPE_CPU => AgentKind::Cpu,
            hsa::HSA_DEVICE_TYPE_GPU => AgentKind::Gpu,
            _ => AgentKind::Other,
        };
        Ok(Self { runtime: runtime.clone(), handle, kind })
    }

    /// The runtime that it belongs to.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// What it is.
    pub fn kind(&self) -> AgentKind {
        self.kind
    }

    /// Its name and shape, if it is a GPU.
    pub fn properties(&self) -> Result<GpuProperties, Error> {
        // SAFETY: each attribute has the type that it is read as.
        unsafe {
            Ok(GpuProperties {
                name: text(&self.info(hsa::HSA_AGENT_INFO_NAME)?),
                product: text(&self.info(hsa::HSA_AMD_AGENT_INFO_PRODUCT_NAME)?),
                node: self.info(hsa::HSA_AMD_AGENT_INFO_DRIVER_NODE_ID)?,
                compute_units: self.info(hsa::HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?,
                engines: self.info(hsa::HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES)?,
                arrays_per_engine: self.info(hsa::HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE)?,
                xccs: self.info(hsa::HSA_AMD_AGENT_INFO_NUM_XCC)?,
                clock_hz: self.info(hsa::HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY)?,
                firmware: self.info(hsa::HSA_AMD_AGENT_INFO_UCODE_VERSION)?,
            })
        }
    }

    /// The pools of its own memory from which buffers can be allocated.
    pub fn pools(&self) -> Result<Vec<Pool>, Error> {
        let mut handles = Vec::<hsa_amd_memory_pool_t>::new();
        let (callback, data) = (collect::<hsa_amd_memory_pool_t>, (&raw mut handles).cast());
        // SAFETY: the callback and the vector have the same item type.
        unsafe {
            call!(self.runtime, hsa_amd_agent_iterate_memory_pools(self.handle, Some(callback), data))
        }?;
        handles.into_iter().filter_map(|handle| Pool::new(self, handle).transpose()).collect()
    }

    /// Its own memory: VRAM, if it is a GPU that has any.
    pub fn device_pool(&self) -> Result<Pool, Error> {
        self.pools()?.into_iter().find(|pool| !pool.holds_arguments()).ok_or(Error::NoPool("device"))
    }

    /// The host memory nearest to it, which it and the host see alike while a kernel runs.
    pub fn host_pool(&self) -> Result<Pool, Error> {
        self.nearby_pool("host", |pool| pool.is_fine_grained() && !pool.holds_arguments())
    }

    pub(crate) fn argument_pool(&self) -> Result<Pool, Error> {
        self.nearby_pool("kernel argument", Pool::holds_arguments)
    }

    pub(crate) fn nearest_cpu(&self) -> Result<Self, Error> {
        // SAFETY: the attribute is an agent.
        Self::new(&self.runtime, unsafe { self.info(hsa::HSA_AMD_AGENT_INFO_NEAREST_CPU) }?)
    }

    /// Fails if it has faulted or been reset.
    pub(crate) fn check(&self) -> Result<(), Error> {
        Ok(self.runtime.faults().check(Some(self.handle))?)
    }

    /// A NUMA node may have no memory, so the other CPUs come after the nearest.
    fn nearby_pool(&self, kind: &'static str, fits: impl Fn(&Pool) -> bool) -> Result<Pool, Error> {
        let agents = self.nearest_cpu().into_iter().chain(self.runtime.agents()?);
        for cpu in agents.filter(|agent| agent.kind == AgentKind::Cpu) {
            if let Some(pool) = cpu.pools()?.into_iter().find(&fits) {
                return Ok(pool.shared_with(self));
            }
        }
        Err(Error::NoPool(kind))
    }

    /// # Safety
    /// The attribute has the type `T`, for which all zeros are valid.
    unsafe fn info<T>(&self, attribute: hsa_agent_info_t) -> Result<T, Error> {
        // SAFETY: the caller's promise.
        unsafe { query!(self.runtime, hsa_agent_get_info(self.handle, attribute) -> T) }
    }
}

fn text(bytes: &[u8; 64]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.handle.handle == other.handle.handle
    }
}

impl Eq for Agent {}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} agent {:#x}", self.kind, self.handle.handle)
    }
}
