use wavetap_att::Shape;
use wavetap_core::{Target, UnknownTarget};
use wavetap_sys::hsa::*;

use super::{Error, Runtime, call, collect, push, query, text};

/// A GPU agent.
pub struct Gpu {
    pub agent: hsa_agent_t,
    /// Its place among the GPUs that the program sees.
    pub index: u32,
    pub uuid: String,
    /// The kernel driver's id for it.
    pub driver_id: Option<u32>,
    pub target: Result<Target, UnknownTarget>,
    pub product: String,
    pub shape: Shape,
    pub clock_hz: Option<u64>,
    pub pools: Vec<hsa_amd_memory_pool_t>,
}

impl Gpu {
    /// Its entry in a manifest or a fault, if wavetap knows its architecture.
    pub fn description(&self) -> Option<wavetap_capture::Gpu> {
        let mut gpu = wavetap_capture::Gpu::new(self.index, *self.target.as_ref().ok()?);
        gpu.name.clone_from(&self.product);
        (gpu.shader_engines, gpu.compute_units) = (self.shape.engines, self.shape.compute_units);
        Some(gpu)
    }
}

impl Runtime {
    pub fn gpus(&self) -> Result<Vec<Gpu>, Error> {
        let agents = self.agents(HSA_DEVICE_TYPE_GPU)?;
        agents.into_iter().zip(0..).map(|(agent, index)| self.gpu(agent, index)).collect()
    }

    /// The CPU whose memory is closest to a GPU, or any if the runtime is too old to say.
    pub(super) fn nearest_cpu(&self, gpu: &Gpu) -> Result<hsa_agent_t, Error> {
        // SAFETY: the attribute is an agent.
        let nearest = unsafe { self.agent_info::<hsa_agent_t>(gpu.agent, HSA_AMD_AGENT_INFO_NEAREST_CPU) };
        match nearest {
            Ok(cpu) if cpu.handle != 0 => Ok(cpu),
            _ => self.agents(HSA_DEVICE_TYPE_CPU)?.first().copied().ok_or(Error::Missing("CPU agent")),
        }
    }

    pub(super) fn pools(&self, agent: hsa_agent_t) -> Result<Vec<hsa_amd_memory_pool_t>, Error> {
        // SAFETY: the callback is given the list that `collect` made for pools.
        collect(|list| unsafe {
            call!(self.amd, hsa_amd_agent_iterate_memory_pools_fn(agent, Some(push), list))
        })
    }

    fn agents(&self, kind: hsa_device_type_t) -> Result<Vec<hsa_agent_t>, Error> {
        // SAFETY: the callback is given the list that `collect` made for agents.
        let mut agents =
            collect(|list| unsafe { call!(self.core, hsa_iterate_agents_fn(Some(push), list)) })?;
        // SAFETY: the attribute is a device type.
        agents.retain(|&agent| unsafe { self.agent_info(agent, HSA_AGENT_INFO_DEVICE) }.ok() == Some(kind));
        Ok(agents)
    }

    fn gpu(&self, agent: hsa_agent_t, index: u32) -> Result<Gpu, Error> {
        // SAFETY: it is used only for attributes that are at most 64 characters.
        let name =
            |attribute| unsafe { self.agent_info::<[u8; 64]>(agent, attribute) }.map(|name| text(&name));
        // SAFETY: it is used only for attributes that are a `u32`.
        let count = |attribute| unsafe { self.agent_info::<u32>(agent, attribute) };
        Ok(Gpu {
            agent,
            index,
            uuid: name(HSA_AMD_AGENT_INFO_UUID).unwrap_or_default(),
            driver_id: count(HSA_AMD_AGENT_INFO_DRIVER_UID).ok(),
            target: name(HSA_AGENT_INFO_NAME)?.parse(),
            product: name(HSA_AMD_AGENT_INFO_PRODUCT_NAME).unwrap_or_default(),
            shape: Shape {
                engines: count(HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES)?,
                xccs: count(HSA_AMD_AGENT_INFO_NUM_XCC).unwrap_or(1).max(1),
                compute_units: count(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?,
                arrays_per_engine: count(HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE)?,
            },
            // SAFETY: the attribute is a `u64`.
            clock_hz: unsafe { self.agent_info(agent, HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY) }.ok(),
            pools: self.pools(agent)?,
        })
    }

    /// # Safety
    ///
    /// `T` is the type of `attribute`.
    unsafe fn agent_info<T>(&self, agent: hsa_agent_t, attribute: hsa_agent_info_t) -> Result<T, Error> {
        // SAFETY: as the caller promises.
        unsafe { query(|out| call!(self.core, hsa_agent_get_info_fn(agent, attribute, out))) }
    }
}
