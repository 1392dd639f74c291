//! Radeon GPU Profiler containers, which hold the traces and the code of one capture.

use std::path::Path;

use wavetap_core::{GpuAddress, Target};

use crate::{Error, Extent};

/// Where the parts of a capture lie within its file.
#[derive(Debug, Default)]
pub(crate) struct Container {
    pub target: Option<Target>,
    /// Raw traces, by shader engine.
    pub traces: Vec<(u32, Extent)>,
    /// Code objects, by the GPU address of their ELF address 0.
    pub code: Vec<(GpuAddress, Extent)>,
}

pub(crate) fn read(path: &Path) -> Result<Container, Error> {
    Err(Error::malformed(path, "RGP containers are not supported"))
}
