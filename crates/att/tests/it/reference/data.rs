//! The files that record what AMD's aqlprofile emits.

use serde::Deserialize;
use wavetap_att::{Counter, Gpu, LegacyMasks, Options, Role, Shape};
use wavetap_core::GpuAddress;

use super::departures::Packets;
use crate::memory::TestMemory;

const BASELINE: [&str; 10] =
    ["gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];
const WITH_CLOCKS: [&str; 5] = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];

/// A `0x` string.
#[derive(Clone, Copy, Deserialize)]
pub struct Hex(GpuAddress);

impl Hex {
    pub fn wide(self) -> u64 {
        self.0.0
    }

    pub fn dword(self) -> u32 {
        self.wide().try_into().unwrap()
    }
}

#[derive(Deserialize)]
pub struct Reference {
    pub agent: Agent,
    pub configs: Vec<Config>,
    pub invalid: Vec<Invalid>,
    pub markers: Vec<MarkerCase>,
    pub readback: Vec<ReadBack>,
}

#[derive(Deserialize)]
pub struct Agent {
    pub name: String,
    pub se_count: u32,
    xcc_count: u32,
    cu_count: u32,
    shader_arrays_per_se: u32,
}

#[derive(Deserialize)]
pub struct Config {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub allocations: Vec<Allocation>,
    pub shader_engines: Vec<Engine>,
    pub start: Commands,
    pub stop: Commands,
}

#[derive(Deserialize)]
pub struct Invalid {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub failing_allocation: Option<String>,
}

#[derive(Deserialize)]
pub struct Parameter {
    id: u32,
    value: Hex,
}

#[derive(Deserialize)]
pub struct Allocation {
    role: String,
    address: Hex,
    pub size: u64,
}

#[derive(Deserialize)]
pub struct Engine {
    pub enabled: bool,
    pub base: Hex,
    pub capacity: u64,
}

#[derive(Deserialize)]
pub struct Commands {
    aql: Vec<Hex>,
    packets: Vec<Vec<Hex>>,
}

#[derive(Deserialize)]
pub struct MarkerCase {
    pub name: String,
    pub id: Hex,
    pub address: Hex,
    pub size: Hex,
    pub is_unload: bool,
    pub from_start: bool,
    pub allocations: Vec<Allocation>,
    pub commands: Commands,
}

#[derive(Deserialize)]
pub struct ReadBack {
    pub name: String,
    pub config: String,
    pub control: Vec<Record>,
    pub status: ReturnCode,
    pub callbacks: Vec<Callback>,
}

#[derive(Deserialize)]
pub struct Record {
    pub se: usize,
    pub status: Hex,
    pub cntr: Hex,
    pub wptr: Hex,
}

#[derive(Deserialize)]
pub struct ReturnCode {
    pub code: Hex,
}

#[derive(Deserialize)]
pub struct Callback {
    pub se: u32,
    pub source_address: Hex,
    pub data_size: u64,
    pub header: Option<String>,
}

/// Which revision of aqlprofile a file comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Revision {
    Baseline,
    WithClocks,
}

impl Revision {
    pub fn load(self) -> Option<Vec<Reference>> {
        let (folder, names) = match self {
            Self::Baseline => ("reference/pm4", BASELINE.as_slice()),
            Self::WithClocks => ("reference/pm4/2025-08", WITH_CLOCKS.as_slice()),
        };
        let folder = wavetap_testkit::shared(folder)?;
        let load = |name| serde_json::from_slice(&wavetap_testkit::read(folder.join(format!("{name}.json"))));
        Some(names.iter().map(|name| load(name).unwrap()).collect())
    }

    /// The options that mean what aqlprofile's numbered parameters do, or the first number with no meaning.
    pub fn options(self, parameters: &[Parameter]) -> Result<Options, u32> {
        let mut options = Options::default();
        let mut legacy = LegacyMasks { mask: 0, token_mask: 0, token_mask2: 0 };
        options.target_cu = 0;
        options.buffer_size = 192 << 20;
        options.engine_mask = if self == Self::Baseline { 0x1111_1111 } else { 0x11 };
        options.clock_markers = self == Self::WithClocks;
        for &Parameter { id, value } in parameters {
            let value = value.dword();
            match (id, self) {
                (0, _) => options.target_cu = value,
                (1, _) => options.vmid = value,
                (2, _) => (legacy.mask, options.target_cu) = (value, value & 0xf),
                (3, _) => legacy.token_mask = value,
                (4, _) => legacy.token_mask2 = value,
                (5, _) => options.engine_mask = value.into(),
                (6, _) => {} // A sample rate, which acts on nothing.
                (7, _) => options.concurrent = value != 0,
                (8, _) => options.simd = value,
                (9, _) => options.occupancy_only = value != 0,
                (10, _) => options.buffer_size = options.buffer_size >> 32 << 32 | u64::from(value),
                (11, Self::WithClocks) => options.buffer_size |= u64::from(value) << 32,
                (12, Self::WithClocks) => options.clock_markers = value != 2,
                (240, _) => options.counter_cu_mask = value,
                (241, _) => options.counter_period = value + 1,
                (242, _) => {
                    let (name, simd_mask) = ((value & 0xfff_ffff).to_string(), (value >> 28) as u8);
                    options.counters.push(Counter { name, simd_mask });
                }
                _ => return Err(id),
            }
        }
        // aqlprofile ignores the masks unless it has all three, but refuses a bad one even when it is alone.
        let masks = [legacy.mask, legacy.token_mask, legacy.token_mask2];
        if !masks.contains(&0) || legacy.mask & 0x50 != 0 || legacy.token_mask >> 24 != 0 {
            let [mask, token_mask, token_mask2] = masks.map(|mask| mask.max(1));
            options.legacy = Some(LegacyMasks { mask, token_mask, token_mask2 });
        }
        Ok(options)
    }
}

impl Agent {
    pub fn gpu(&self) -> Gpu {
        let shape = Shape {
            engines: self.se_count,
            xccs: self.xcc_count,
            compute_units: self.cu_count,
            arrays_per_engine: self.shader_arrays_per_se,
        };
        Gpu::new(self.name.parse().unwrap(), shape).unwrap()
    }
}

impl Commands {
    pub fn packets(&self) -> Packets {
        self.packets.iter().map(|packet| packet.iter().map(|dword| dword.dword()).collect()).collect()
    }

    pub fn aql(&self) -> [u32; 16] {
        std::array::from_fn(|index| self.aql[index].dword())
    }
}

pub fn role(name: &str) -> Role {
    match name {
        "control" => Role::Control,
        "data" => Role::Data,
        _ => Role::Commands,
    }
}

pub fn memory(allocations: &[Allocation]) -> TestMemory {
    let mut memory = TestMemory::new();
    memory.addresses.extend(allocations.iter().map(|buffer| (role(&buffer.role), buffer.address.wide())));
    memory
}
