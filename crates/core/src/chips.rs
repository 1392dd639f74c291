//! The table of chips: every fact about a GPU that more than one crate needs.
//!
//! Capacities are those behind the occupancy that LLVM 22 reports.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12, Gfx1250};
use crate::number::counted;

/// What the four SIMDs of a gfx9 compute unit, or of a later WGP, have to give to waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacity {
    /// The most waves on one SIMD.
    pub wave_slots: u32,
    /// Vector registers for each lane of one SIMD, at the generation's usual wave size.
    pub vgprs: u32,
    /// A wave gets its vector registers in multiples of this.
    pub vgpr_granule: u32,
    /// The LDS that the four share.
    pub lds_bytes: u32,
    /// A workgroup gets its LDS in multiples of this many bytes.
    pub lds_granule: u32,
}

/// How many of each part a GPU has, as its HSA agent reports them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// Shader engines, over all XCCs.
    pub engines: u32,
    /// Compute dies.
    pub xccs: u32,
    /// Compute units, over all engines.
    pub compute_units: u32,
    /// Shader arrays in each engine.
    pub arrays_per_engine: u32,
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (units, engines) = (counted(self.compute_units, "CU"), counted(self.engines, "shader engine"));
        write!(formatter, "{units} in {engines} on {}", counted(self.xccs, "XCC"))
    }
}

/// What the chips of one design have in common.
pub(crate) struct Design {
    pub generation: Generation,
    pub capacity: Capacity,
    /// Its number in the header of a trace.
    pub trace_version: u8,
}

const fn design(
    generation: Generation,
    trace_version: u8,
    wave_slots: u32,
    (vgprs, vgpr_granule): (u32, u32),
    (lds_kib, lds_granule): (u32, u32),
) -> Design {
    let capacity = Capacity { wave_slots, vgprs, vgpr_granule, lds_bytes: lds_kib * 1024, lds_granule };
    Design { generation, capacity, trace_version }
}

const VEGA: Design = design(Gfx9, 4, 10, (256, 4), (64, 512));
const CDNA2: Design = design(Gfx9, 4, 8, (512, 8), (64, 512));
const CDNA3: Design = design(Gfx9, 5, 8, (512, 8), (64, 512));
const CDNA4: Design = design(Gfx9, 6, 8, (512, 8), (160, 1280));
const RDNA1: Design = design(Gfx10, 2, 20, (1024, 8), (128, 512));
const RDNA2: Design = design(Gfx10, 2, 16, (1024, 16), (128, 512));
const RDNA3: Design = design(Gfx11, 3, 16, (1024, 16), (128, 512));
const RDNA3_LARGE: Design = design(Gfx11, 3, 16, (1536, 24), (128, 512));
const RDNA4: Design = design(Gfx12, 4, 16, (1536, 24), (128, 512));
const MI400: Design = design(Gfx1250, 5, 16, (1024, 16), (320, 1024));

pub(crate) struct Chip {
    pub name: &'static str,
    pub elf_machine: u8,
    pub version: (u8, u8, u8),
    pub design: Design,
    pub usual_shape: Option<Shape>,
}

const fn chip(name: &'static str, elf_machine: u8, version: (u8, u8, u8), design: Design) -> Chip {
    Chip { name, elf_machine, version, design, usual_shape: None }
}

impl Chip {
    /// The shape of the best-known product, which the row's comment names.
    const fn sold_with(self, engines: u32, xccs: u32, compute_units: u32, arrays_per_engine: u32) -> Self {
        Self { usual_shape: Some(Shape { engines, xccs, compute_units, arrays_per_engine }), ..self }
    }
}

/// A generic target has the version of the oldest chip that it covers.
pub(crate) static CHIPS: &[Chip] = &[
    chip("gfx900", 0x2c, (9, 0, 0), VEGA).sold_with(4, 1, 64, 1), // MI25
    chip("gfx902", 0x2d, (9, 0, 2), VEGA).sold_with(1, 1, 11, 1), // Vega 11
    chip("gfx904", 0x2e, (9, 0, 4), VEGA),
    chip("gfx906", 0x2f, (9, 0, 6), VEGA).sold_with(4, 1, 60, 1), // MI50
    chip("gfx908", 0x30, (9, 0, 8), VEGA).sold_with(8, 1, 120, 1), // MI100
    chip("gfx909", 0x31, (9, 0, 9), VEGA),
    chip("gfx90a", 0x3f, (9, 0, 10), CDNA2).sold_with(8, 1, 104, 1), // MI210
    chip("gfx90c", 0x32, (9, 0, 12), VEGA),
    chip("gfx940", 0x40, (9, 4, 0), CDNA3).sold_with(24, 6, 228, 1), // MI300A
    chip("gfx941", 0x4b, (9, 4, 1), CDNA3).sold_with(32, 8, 304, 1), // MI300X
    chip("gfx942", 0x4c, (9, 4, 2), CDNA3).sold_with(32, 8, 304, 1), // MI300X
    chip("gfx950", 0x4f, (9, 5, 0), CDNA4).sold_with(32, 8, 256, 1), // MI355X
    chip("gfx1010", 0x33, (10, 1, 0), RDNA1).sold_with(2, 1, 40, 2), // RX 5700 XT
    chip("gfx1011", 0x34, (10, 1, 1), RDNA1).sold_with(2, 1, 36, 2), // Pro V520
    chip("gfx1012", 0x35, (10, 1, 2), RDNA1).sold_with(1, 1, 22, 2), // RX 5500 XT
    chip("gfx1013", 0x42, (10, 1, 3), RDNA1),
    chip("gfx1030", 0x36, (10, 3, 0), RDNA2).sold_with(4, 1, 80, 2), // RX 6900 XT
    chip("gfx1031", 0x37, (10, 3, 1), RDNA2).sold_with(2, 1, 40, 2), // RX 6700 XT
    chip("gfx1032", 0x38, (10, 3, 2), RDNA2).sold_with(2, 1, 32, 2), // RX 6600 XT
    chip("gfx1033", 0x39, (10, 3, 3), RDNA2),
    chip("gfx1034", 0x3e, (10, 3, 4), RDNA2).sold_with(1, 1, 16, 2), // RX 6500 XT
    chip("gfx1035", 0x3d, (10, 3, 5), RDNA2).sold_with(1, 1, 12, 2), // 680M
    chip("gfx1036", 0x45, (10, 3, 6), RDNA2),
    chip("gfx1100", 0x41, (11, 0, 0), RDNA3_LARGE).sold_with(6, 1, 96, 2), // RX 7900 XTX
    chip("gfx1101", 0x46, (11, 0, 1), RDNA3_LARGE).sold_with(3, 1, 60, 2), // RX 7800 XT
    chip("gfx1102", 0x47, (11, 0, 2), RDNA3).sold_with(2, 1, 32, 2),       // RX 7600
    chip("gfx1103", 0x44, (11, 0, 3), RDNA3).sold_with(1, 1, 12, 2),       // 780M
    chip("gfx1150", 0x43, (11, 5, 0), RDNA3).sold_with(1, 1, 16, 2),       // 890M
    chip("gfx1151", 0x4a, (11, 5, 1), RDNA3_LARGE).sold_with(2, 1, 40, 2), // 8060S
    chip("gfx1152", 0x55, (11, 5, 2), RDNA3),
    chip("gfx1153", 0x58, (11, 5, 3), RDNA3),
    chip("gfx1200", 0x48, (12, 0, 0), RDNA4).sold_with(2, 1, 32, 2), // RX 9060 XT
    chip("gfx1201", 0x4e, (12, 0, 1), RDNA4).sold_with(4, 1, 64, 2), // RX 9070 XT
    chip("gfx1250", 0x49, (12, 5, 0), MI400),
    chip("gfx1251", 0x5a, (12, 5, 1), MI400),
    chip("gfx9-generic", 0x51, (9, 0, 0), VEGA),
    chip("gfx9-4-generic", 0x5f, (9, 4, 2), CDNA3),
    chip("gfx10-1-generic", 0x52, (10, 1, 0), RDNA1),
    chip("gfx10-3-generic", 0x53, (10, 3, 0), RDNA2),
    chip("gfx11-generic", 0x54, (11, 0, 0), RDNA3_LARGE),
    chip("gfx12-generic", 0x59, (12, 0, 0), RDNA4),
];
