//! The GPUs that can be simulated.

use wavetap_core::{Generation, Target};

/// The generations whose hardware is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Family {
    fn of(generation: Generation) -> Option<Self> {
        match generation {
            Generation::Gfx9 => Some(Self::Gfx9),
            Generation::Gfx10 => Some(Self::Gfx10),
            Generation::Gfx11 => Some(Self::Gfx11),
            Generation::Gfx12 => Some(Self::Gfx12),
            _ => None,
        }
    }
}

pub struct Chip {
    pub name: &'static str,
    pub device_id: u32,
    pub xccs: u32,
    /// Shader engines, over all XCCs.
    pub engines: u32,
    pub compute_units: u32,
}

const CHIPS: &[Chip] = &[
    Chip { name: "gfx90a", device_id: 0x740f, xccs: 1, engines: 8, compute_units: 104 },
    Chip { name: "gfx942", device_id: 0x74a1, xccs: 8, engines: 32, compute_units: 304 },
    Chip { name: "gfx950", device_id: 0x75a3, xccs: 8, engines: 32, compute_units: 256 },
    Chip { name: "gfx1030", device_id: 0x73bf, xccs: 1, engines: 4, compute_units: 80 },
    Chip { name: "gfx1100", device_id: 0x744c, xccs: 1, engines: 6, compute_units: 96 },
    Chip { name: "gfx1151", device_id: 0x1586, xccs: 1, engines: 2, compute_units: 40 },
    Chip { name: "gfx1201", device_id: 0x7550, xccs: 1, engines: 4, compute_units: 64 },
];

pub const AMD_VENDOR_ID: u32 = 0x1002;
pub const FIRMWARE_VERSION: u32 = 550;

impl Chip {
    pub fn named(name: &str) -> Option<&'static Self> {
        CHIPS.iter().find(|chip| chip.name == name)
    }

    pub fn target(&self) -> Target {
        self.name.parse().expect("the table names known targets")
    }

    pub fn family(&self) -> Family {
        Family::of(self.target().generation()).expect("the table names modelled generations")
    }

    pub fn target_version(&self) -> u32 {
        let (major, minor, stepping) = self.target().version();
        u32::from(major) * 10_000 + u32::from(minor) * 100 + u32::from(stepping)
    }

    pub fn simds_per_cu(&self) -> u32 {
        self.cdna_or_rdna(4, 2)
    }

    pub fn simds(&self) -> u32 {
        self.compute_units * self.simds_per_cu()
    }

    pub fn waves_per_simd(&self) -> u32 {
        self.cdna_or_rdna(8, 16)
    }

    pub fn wave_size(&self) -> u32 {
        self.target().generation().usual_wave_size()
    }

    pub fn arrays_per_engine(&self) -> u32 {
        self.cdna_or_rdna(1, 2)
    }

    pub fn arrays(&self) -> u32 {
        self.engines * self.arrays_per_engine()
    }

    /// The CUs of one array. From gfx10 on, each two make a WGP.
    pub fn cus_per_array(&self) -> u32 {
        self.compute_units.div_ceil(self.arrays())
    }

    /// How many of `cus_per_array` the tracer's selector takes for one.
    pub fn cus_per_traced_unit(&self) -> u32 {
        self.cdna_or_rdna(1, 2)
    }

    pub fn capability(&self) -> u32 {
        const DOORBELL_CARRIES_INDEX: u32 = 2 << 12;
        const DEBUG_TRAP: u32 = 1 << 15;
        const SRAM_ECC: u32 = 1 << 26;
        const DEBUG_FIRMWARE: u32 = 1 << 29;
        DOORBELL_CARRIES_INDEX | DEBUG_TRAP | DEBUG_FIRMWARE | self.cdna_or_rdna(SRAM_ECC, 0)
    }

    fn cdna_or_rdna(&self, cdna: u32, rdna: u32) -> u32 {
        match self.family() {
            Family::Gfx9 => cdna,
            Family::Gfx10 | Family::Gfx11 | Family::Gfx12 => rdna,
        }
    }
}

/// One of the simulated GPUs, by its position in `WAVETAP_SIM_GPUS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gpu(pub usize);

impl Gpu {
    const FIRST_ID: u32 = 0x1000;
    const FIRST_RENDER_MINOR: u32 = 128;

    /// The name by which ioctls know it.
    pub fn id(self) -> u32 {
        Self::FIRST_ID + self.0 as u32
    }

    /// Node 0 is the CPU.
    pub fn node(self) -> u32 {
        self.0 as u32 + 1
    }

    pub fn render_minor(self) -> u32 {
        Self::FIRST_RENDER_MINOR + self.0 as u32
    }

    pub fn pci_location(self) -> u32 {
        self.node() << 8
    }
}
