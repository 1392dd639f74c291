//! The address space that a set of core files describes together.

use serde::Serialize;
use wavetap_core::GpuAddress;

use super::CoreKind;
use super::elf::{CoreFile, Load};
use crate::Region;

/// A run of addresses that the process had mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mapping {
    /// Its addresses.
    pub region: Region,
    /// What stands behind them.
    pub kind: MappingKind,
}

/// What stands behind a mapping, as far as the core files tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MappingKind {
    /// Memory that the GPU driver allocated.
    Device,
    /// Memory that only the host core has. The GPU can reach it only if it was registered.
    Host,
    /// Memory in a file that does not tell the two apart.
    Either,
    /// Addresses that are set aside with no access, as the runtime does around its allocations.
    /// Device memory that the host cannot see looks the same, if the GPU core leaves it out and the
    /// host core has no list of mapped files.
    Reserved,
}

/// The segments of each file in order of address, with the GPU core's first.
pub(super) struct Segments(Vec<Layer>);

struct Layer {
    file: usize,
    kind: MappingKind,
    loads: Vec<Load>,
}

impl Layer {
    fn load_at(&self, GpuAddress(address): GpuAddress) -> Option<&Load> {
        Load::at(&self.loads, address)
    }
}

impl Segments {
    pub fn new(files: &[CoreFile]) -> Self {
        let layers = files.iter().enumerate().rev().map(|(index, file)| {
            let mut loads = file.loads.clone();
            loads.sort_by_key(|load| (load.address, load.present));
            let kind = match file.kind {
                CoreKind::Gpu if files.len() > 1 => MappingKind::Device,
                CoreKind::Host => MappingKind::Host,
                _ => MappingKind::Either,
            };
            Layer { file: index, kind, loads }
        });
        Self(layers.collect())
    }

    /// The file and offset of an address, and how many bytes follow there.
    pub fn locate(&self, address: GpuAddress) -> Option<(usize, u64, u64)> {
        self.0.iter().find_map(|layer| {
            let load = layer.load_at(address)?;
            let within = address.0 - load.address;
            (within < load.present).then(|| (layer.file, load.offset + within, load.present - within))
        })
    }

    /// The size of the device memory that the host core names, and that no file has.
    pub fn device_bytes_left_out(&self) -> u64 {
        let loads = self.0.iter().flat_map(|layer| &layer.loads);
        let left_out = loads.filter(|load| load.is_device && self.locate(GpuAddress(load.address)).is_none());
        left_out.fold(0, |sum, load| sum.saturating_add(load.size))
    }

    pub fn mapping_at(&self, address: GpuAddress) -> Option<Mapping> {
        self.0.iter().find_map(|layer| {
            let load = layer.load_at(address)?;
            let kind = match layer.kind {
                _ if load.is_device => MappingKind::Device,
                _ if !load.is_accessible => MappingKind::Reserved,
                // The kernel lists device memory without its bytes.
                MappingKind::Host if load.present == 0 => MappingKind::Either,
                kind => kind,
            };
            Some(Mapping { region: Region { address: GpuAddress(load.address), size: load.size }, kind })
        })
    }
}
