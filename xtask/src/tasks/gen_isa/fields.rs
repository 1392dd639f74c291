//! The operand fields of each encoding, and the bits that change what those may hold.

use super::spaces::Family::{self, Gfx9, Gfx10, Gfx11};

/// Bits that are judged together, as runs of a lowest bit and a width, least significant first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub runs: &'static [(u32, u32)],
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A register or a constant; 255 is a literal.
    Source,
    /// A VGPR or an AGPR.
    Vector,
    /// A scalar register, or modifier bits, depending on the opcode.
    Other,
    /// Settings that depend on each other in no regular way.
    Settings,
}

impl Field {
    pub fn mask(self) -> u128 {
        self.with(0, u32::MAX)
    }

    pub fn count(self) -> u32 {
        1 << self.mask().count_ones()
    }

    pub fn get(self, bits: u128) -> u32 {
        self.runs
            .iter()
            .rev()
            .fold(0, |value, &(low, width)| value << width | (bits >> low) as u32 & ((1 << width) - 1))
    }

    pub fn with(self, bits: u128, mut value: u32) -> u128 {
        self.runs.iter().fold(bits, |bits, &(low, width)| {
            let mask = (1_u128 << width) - 1;
            let part = u128::from(value) & mask;
            value >>= width;
            bits & !(mask << low) | part << low
        })
    }

    /// A few values that tell apart the kinds of operand which the field can be, given a valid one.
    pub fn samples(self, valid: u32) -> Vec<u32> {
        let count = self.count();
        let (telling, flipped): (&[u32], _) = match self.kind {
            Kind::Source => (&[4, 100, 104, 107, 124, 125, 128, 209, 235, 251, 254, 496, 508, 511, 1023], 1),
            Kind::Vector => (&[106, 124, 125, 128, 224, 240, 248, 252, 253, 254, 255], 1),
            Kind::Other => (&[25, 26, 31, 53, 62, 63, 96, 100, 104, 107, 124, 125, 127], count.ilog2()),
            Kind::Settings => return (0..count).collect(),
        };
        let flips = (0..flipped).map(|bit| valid ^ 1 << bit);
        telling.iter().copied().filter(|&value| value < count).chain(flips).collect()
    }
}

/// How to explore the operands of an encoding. Bits that are in no field are judged one by one.
pub struct Layout {
    /// The bits that select the encoding.
    pub prefix: u128,
    /// Each combination of these bits is explored by itself.
    pub modes: Field,
    pub fields: Vec<Field>,
}

macro_rules! fields {
    ($($kind:ident $($low:literal : $width:literal)+),* $(,)?) => {
        vec![$(Field { runs: &[$(($low, $width)),+], kind: Kind::$kind }),*]
    };
}

fn layout(prefix_width: u32, modes: &'static [(u32, u32)], fields: Vec<Field>) -> Layout {
    Layout {
        prefix: (!(u32::MAX >> prefix_width)).into(),
        modes: Field { runs: modes, kind: Kind::Settings },
        fields,
    }
}

pub fn layout_of(family: Family, space: &str) -> Layout {
    match (space, family) {
        ("sop1", _) => layout(9, &[], fields![Source 0:8, Other 16:7]),
        ("sop2", _) => layout(2, &[], fields![Source 0:8, Source 8:8, Other 16:7]),
        ("sopc", _) => layout(9, &[], fields![Source 0:8, Source 8:8]),
        ("sopk", _) => layout(4, &[], fields![Other 16:7]),
        ("sopp", _) => layout(9, &[], fields![]),
        ("vop1", _) => layout(7, &[], fields![Source 0:9, Vector 17:8]),
        ("vop2", _) => layout(1, &[], fields![Source 0:9, Vector 9:8, Vector 17:8]),
        ("vopc", _) => layout(7, &[], fields![Source 0:9, Vector 9:8]),
        ("vop3p", Gfx9) => {
            layout(9, &[(15, 1)], fields![Source 32:9 59:1, Source 41:9 60:1, Source 50:9, Vector 0:8])
        }
        ("vop3p", Gfx10) => layout(6, &[], fields![Source 32:9, Source 41:9, Source 50:9, Vector 0:8]),
        ("vop3", _) => layout(6, &[], fields![Source 32:9, Source 41:9, Source 50:9, Vector 0:8, Other 8:7]),
        ("vop3p" | "vinterp", _) => {
            layout(8, &[], fields![Source 32:9, Source 41:9, Source 50:9, Vector 0:8])
        }
        ("scaled", _) => layout(
            9,
            &[(79, 1)],
            fields![Source 32:9, Source 41:9, Source 96:9 123:1, Source 105:9 124:1, Source 114:9, Vector 64:8, Settings 72:3, Settings 125:3],
        ),
        ("vopd", _) => layout(6, &[(17, 5)], fields![Source 0:9, Source 32:9, Vector 9:8, Vector 41:8]),
        ("ldsdir", _) => layout(8, &[], fields![]),
        ("exp" | "vintrp", _) => layout(6, &[], fields![]),
        _ => memory_layout(family, space),
    }
}

fn memory_layout(family: Family, space: &str) -> Layout {
    match (space, family) {
        ("smem", Gfx9) => {
            layout(6, &[(14, 1), (17, 1)], fields![Other 0:6, Other 6:7, Other 32:7, Other 57:7])
        }
        ("smem", _) => layout(6, &[], fields![Other 0:6, Other 6:7, Other 57:7]),
        ("ds", Gfx9) => layout(6, &[(25, 1)], fields![Vector 32:8, Vector 40:8, Vector 48:8, Vector 56:8]),
        ("ds", _) => layout(6, &[], fields![Vector 32:8, Vector 40:8, Vector 48:8, Vector 56:8]),
        ("flat" | "global" | "scratch", Gfx9 | Gfx10 | Gfx11) => {
            let (segment, modes): (u128, &[_]) = match family {
                Gfx9 => (3 << 14, &[(13, 1), (16, 1), (55, 1)]),
                Gfx10 => (3 << 14, &[(13, 1), (16, 1)]),
                _ => (3 << 16, &[(14, 1), (55, 1)]),
            };
            let layout = layout(6, modes, fields![Vector 32:8, Vector 40:8, Other 48:7, Vector 56:8]);
            Layout { prefix: layout.prefix | segment, ..layout }
        }
        ("flat" | "global" | "scratch", _) => {
            layout(8, &[(49, 1), (52, 1)], fields![Other 0:7, Vector 32:8, Vector 55:8, Vector 64:8])
        }
        ("buffer" | "tbuffer", Gfx9 | Gfx10) => {
            let modes: &[_] = if space == "buffer" { &[(14, 1), (16, 1), (55, 1)] } else { &[(55, 1)] };
            layout(6, modes, fields![Vector 32:8, Vector 40:8, Other 48:5, Source 56:8])
        }
        ("buffer" | "tbuffer", Gfx11) => {
            layout(6, &[(14, 1)], fields![Vector 32:8, Vector 40:8, Other 48:5, Source 56:8])
        }
        ("buffer", _) => {
            layout(6, &[(52, 1)], fields![Other 0:7, Vector 32:8, Other 41:9, Other 55:7, Vector 64:8])
        }
        ("image", Gfx9) => layout(6, &[(16, 1)], fields![Vector 32:8, Vector 40:8, Other 48:5, Other 53:5]),
        ("image", Gfx10) => {
            layout(6, &[], fields![Settings 1:5 62:1, Vector 32:8, Vector 40:8, Other 48:5, Other 53:5])
        }
        ("image", Gfx11) => {
            layout(6, &[], fields![Settings 0:1 2:3 16:1, Vector 32:8, Vector 40:8, Other 48:5, Other 58:5])
        }
        _ => layout(6, &[], fields![Settings 0:3 6:1, Vector 32:8, Other 41:9, Other 55:9]),
    }
}

/// The fields of a short vector instruction with an SDWA dword, in which a bit makes each source scalar.
pub fn sdwa_fields(space: &str) -> Vec<Field> {
    match space {
        "vop1" => fields![Other 32:8 55:1, Vector 17:8],
        "vop2" => fields![Other 32:8 55:1, Other 9:8 63:1, Vector 17:8],
        _ => fields![Other 32:8 55:1, Other 9:8 63:1, Other 40:8],
    }
}
