//! The opcode spaces of each family, and operands with which to try their opcodes.
//!
//! These layouts are written apart from the decoder's, so that a mistake in one cannot hide in the other.

use std::ops::Range;

use Family::{Gfx9, Gfx10, Gfx11, Gfx12, Gfx1250};

use super::bits::{field, with};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Family {
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
    Gfx1250,
}

/// The lowest bit and the width.
type Field = (u32, u32);

const V0: u128 = 256;
const V4: u128 = 260;
const VOP3_SOURCES: &[Field] = &[(32, 9), (41, 9), (50, 9)];

/// A way to extend a vector instruction by a dword.
#[derive(Clone, Copy, PartialEq)]
pub struct Form {
    /// Where its mnemonic goes in a row.
    pub column: usize,
    /// The value of the first source that selects it.
    pub selector: u64,
    /// The dwords to try.
    pub dwords: &'static [u128],
}

/// Conversions from 8-bit floats must write a whole dword.
pub const SDWA: Form = Form { column: 1, selector: 249, dwords: &[0, 0x0006_0600] };
/// A broadcast is the only control that 64-bit operations take.
pub const DPP: Form = Form { column: 2, selector: 250, dwords: &[0xff01_5000, 0xff00_0000] };
const DPP8: Form = Form { column: 2, selector: 233, dwords: &[0] };
const DPP8_FETCH_INACTIVE: Form = Form { selector: 234, ..DPP8 };

/// The opcodes of one encoding.
pub struct Space {
    pub name: &'static str,
    pub dwords: u32,
    pub opcodes: Range<u32>,
    /// Operand bits to try in turn, since many opcodes are only valid with certain ones.
    pub operands: Vec<u128>,
    pub sources: &'static [Field],
    pub forms: Vec<Form>,
    fixed: u128,
    /// The parts of the opcode, least significant first.
    opcode_fields: &'static [Field],
}

impl Space {
    fn new(name: &'static str, dwords: u32, fixed: u128, opcode_fields: &'static [Field]) -> Self {
        let opcodes = 0..1 << opcode_fields.iter().map(|(_, width)| width).sum::<u32>();
        Self {
            name,
            dwords,
            opcodes,
            operands: vec![0],
            sources: &[],
            forms: Vec::new(),
            fixed,
            opcode_fields,
        }
    }

    fn only(self, opcodes: Range<u32>) -> Self {
        Self { opcodes, ..self }
    }

    fn trying(self, operands: impl IntoIterator<Item = u128>) -> Self {
        Self { operands: operands.into_iter().collect(), ..self }
    }

    fn reading(self, sources: &'static [Field], forms: &[Form]) -> Self {
        Self { sources, forms: forms.to_vec(), ..self }
    }

    pub fn with_opcode(&self, mut opcode: u32) -> u128 {
        self.opcode_fields.iter().fold(self.fixed, |bits, &(low, width)| {
            let part = opcode & ((1 << width) - 1);
            opcode >>= width;
            bits | u128::from(part) << low
        })
    }

    /// The bits that hold the opcode.
    pub fn opcode_mask(&self) -> u128 {
        self.with_opcode(u32::MAX) ^ self.with_opcode(0)
    }

    /// The field whose value selects a form.
    pub fn selector_mask(&self) -> u128 {
        field(self.sources[0].0, 9)
    }

    /// An instruction of this space in another form.
    pub fn extended(&self, bits: u128, form: &Form, dword: u128) -> u128 {
        with(bits, self.selector_mask(), form.selector) | dword << (32 * self.dwords)
    }

    /// The mnemonic in LLVM's text that this space's opcode stands for.
    pub fn mnemonic<'a>(&self, text: &'a str) -> Option<&'a str> {
        let text = if self.name == "vopdy" { text.split_once("::")?.1 } else { text };
        text.split_whitespace().next().filter(|word| self.name != "scaled" || !word.contains("_ld_scale"))
    }
}

pub fn spaces(family: Family) -> Vec<Space> {
    let memory = if family >= Gfx12 { memory_since_gfx12(family) } else { memory_before_gfx12(family) };
    [scalar(family), short_vector(family), long_vector(family), dual(family), graphics(family), memory]
        .into_iter()
        .flatten()
        .collect()
}

/// Every way to take one value from each list.
fn combinations(first: &[u128], second: &[u128]) -> Vec<u128> {
    first.iter().flat_map(|first| second.iter().map(move |second| first | second)).collect()
}

fn scalar(family: Family) -> Vec<Space> {
    let smem = match family {
        Gfx9 => Space::new("smem", 2, 0xc000_0000, &[(18, 8)]).trying([0, 1 << 17]),
        Gfx10 | Gfx11 => Space::new("smem", 2, 0xf400_0000, &[(18, 8)]),
        Gfx12 | Gfx1250 => Space::new("smem", 2, 0xf400_0000, &[(13, 6)]),
    };
    vec![
        Space::new("sop2", 1, 0x8000_0000, &[(23, 7)]).only(0..0x60).reading(&[(0, 8), (8, 8)], &[]),
        Space::new("sopk", 1, 0xb000_0000, &[(23, 5)]).only(0..0x1d),
        Space::new("sop1", 1, 0xbe80_0000, &[(8, 8)]).trying([0, 0x7d, 0x80]).reading(&[(0, 8)], &[]),
        Space::new("sopc", 1, 0xbf00_0000, &[(16, 7)]).reading(&[(0, 8), (8, 8)], &[]),
        Space::new("sopp", 1, 0xbf80_0000, &[(16, 7)]),
        smem,
    ]
}

fn short_vector(family: Family) -> Vec<Space> {
    let forms: &[Form] = match family {
        Gfx9 => &[SDWA, DPP],
        Gfx10 => &[SDWA, DPP, DPP8, DPP8_FETCH_INACTIVE],
        Gfx11 | Gfx12 | Gfx1250 => &[DPP, DPP8, DPP8_FETCH_INACTIVE],
    };
    [
        Space::new("vop2", 1, 0, &[(25, 6)]).only(0..0x3e),
        Space::new("vopc", 1, 0x7c00_0000, &[(17, 8)]),
        Space::new("vop1", 1, 0x7e00_0000, &[(9, 8)]),
    ]
    .map(|space| space.trying([V0, 0]).reading(&[(0, 9)], forms))
    .into()
}

fn long_vector(family: Family) -> Vec<Space> {
    let forms: &[Form] = if family >= Gfx11 { &[DPP, DPP8, DPP8_FETCH_INACTIVE] } else { &[] };
    let (one, two, three) = (V0 << 32, V0 << 32 | V0 << 41, V0 << 32 | V0 << 41 | V0 << 50);
    // A source that an opcode lacks must be 0, or on some chips the constant 0; a compare may have to name EXEC.
    let operands = [three, two, one, 0, two | 0x7e, V0 << 41, V0 << 41 | V0 << 50];
    let packed = combinations(&[three, two, one, 0], &[0, 3 << 59 | 1 << 14, 3 << 59]);
    let (vop3, vop3p) = match family {
        Gfx9 => (
            Space::new("vop3", 2, 0xd000_0000, &[(16, 10)]).only(0..0x380),
            Space::new("vop3p", 2, 0xd380_0000, &[(16, 7)]),
        ),
        _ => {
            (Space::new("vop3", 2, 0xd400_0000, &[(16, 10)]), Space::new("vop3p", 2, 0xcc00_0000, &[(16, 8)]))
        }
    };
    let mut spaces = vec![
        vop3.trying(operands).reading(VOP3_SOURCES, forms),
        vop3p.trying(packed).reading(VOP3_SOURCES, forms),
    ];
    // A scaled matrix instruction is two VOP3P instructions; its opcode is the first's above the second's.
    let scaled = |fixed: u128, prefix: u32| {
        let scales = [two, two | V0 << 50, two | 0x80 << 50];
        let matrices = [three | 1 << 11, three | 3 << 59 | 1 << 14].map(|operands| operands << 64);
        let space = Space::new("scaled", 4, fixed << 64 | fixed, &[(80, 8), (16, 8)]);
        space.only(prefix << 8..(prefix + 1) << 8).trying(combinations(&scales, &matrices))
    };
    match family {
        Gfx9 => spaces.push(scaled(0xd380_0000, 0x2c).only(0x2c00..0x2c80)),
        Gfx1250 => spaces.extend([scaled(0xcc00_0000, 0x35), scaled(0xcc00_0000, 0x3a)]),
        _ => {}
    }
    spaces
}

/// Each half of a dual-issue instruction is swept beside a `v_dual_mov_b32`.
fn dual(family: Family) -> Vec<Space> {
    const MOV: u128 = 8;
    let registers = V0 | V4 << 32;
    let mut spaces = Vec::new();
    if family >= Gfx11 {
        spaces.extend([
            Space::new("vopd", 2, 0xc800_0000 | MOV << 17 | registers, &[(22, 4)])
                .reading(&[(0, 9), (32, 9)], &[]),
            Space::new("vopdy", 2, 0xc800_0000 | MOV << 22 | registers, &[(17, 5)]),
        ]);
    }
    if family == Gfx1250 {
        spaces.push(Space::new("vopd3", 3, 0xcf00_0000 | MOV << 12 | registers | 2 << 88, &[(18, 6)]));
    }
    spaces
}

fn graphics(family: Family) -> Vec<Space> {
    let export =
        Space::new("exp", 2, if family == Gfx9 { 0xc400_0000 } else { 0xf800_0000 }, &[]).trying([0xf]);
    match family {
        Gfx9 => vec![export, Space::new("vintrp", 1, 0xd400_0000, &[(16, 2)])],
        Gfx10 => vec![export, Space::new("vintrp", 1, 0xc800_0000, &[(16, 2)])],
        _ => vec![
            export,
            Space::new("vinterp", 2, 0xcd00_0000, &[(16, 7)]).trying([V0 << 32 | V0 << 41 | V0 << 50]),
            Space::new("ldsdir", 1, 0xce00_0000, &[(20, 2)]),
        ],
    }
}

fn memory_before_gfx12(family: Family) -> Vec<Space> {
    let (segment, glc, no_address) = match family {
        Gfx9 => (14, 1 << 16, 0x7f << 48),
        Gfx10 => (14, 1 << 16, 0x7d << 48),
        _ => (16, 1 << 14, 0x7c << 48),
    };
    let flat = |name, kind: u128| {
        let operands = combinations(&[0, no_address], &[0, glc, 1 << 13]);
        Space::new(name, 2, 0xdc00_0000 | kind << segment, &[(18, 7)]).trying(operands)
    };
    let (ds, gds): (&[Field], _) = if family == Gfx9 { (&[(17, 8)], 1 << 16) } else { (&[(18, 8)], 1 << 17) };
    let mubuf: &[Field] = if family == Gfx9 { &[(18, 7)] } else { &[(18, 8)] };
    let mtbuf: &[Field] = if family == Gfx10 { &[(16, 3), (53, 1)] } else { &[(15, 4)] };
    let mimg: &[Field] = if family == Gfx11 { &[(18, 8)] } else { &[(18, 7), (0, 1)] };
    let ray_tracing = if family == Gfx11 { 0x8f80 } else { 0x9f00 };
    vec![
        Space::new("ds", 2, 0xd800_0000, ds).trying([0, gds]),
        flat("flat", 0),
        flat("scratch", 1),
        flat("global", 2),
        Space::new("buffer", 2, 0xe000_0000, mubuf).trying([0, 1 << 14, 1 << 16]).reading(&[(56, 8)], &[]),
        Space::new("tbuffer", 2, 0xe800_0000, mtbuf).reading(&[(56, 8)], &[]),
        Space::new("image", 2, 0xf000_0000, mimg).trying([0x100, 0x300, ray_tracing]),
    ]
}

fn memory_since_gfx12(family: Family) -> Vec<Space> {
    const NULL: u128 = 0x7c;
    const RETURNS: u128 = 1 << 52;
    const OPCODE: &[Field] = &[(14, 8)];
    let flat =
        |name, fixed| Space::new(name, 3, fixed, OPCODE).trying(combinations(&[NULL, 0], &[0, RETURNS]));
    let image = match family {
        Gfx1250 => vec![1 << 22 | NULL << 56 | 1],
        _ => vec![1 << 22, 3 << 22, 0xf << 22 | 1 << 4],
    };
    vec![
        Space::new("ds", 2, 0xd800_0000, &[(18, 8)]),
        flat("flat", 0xec00_0000),
        flat("scratch", 0xed00_0000),
        flat("global", 0xee00_0000),
        Space::new("buffer", 3, 0xc400_0000, OPCODE).trying([1 << 55, 1 << 55 | RETURNS]),
        Space::new("image", 3, 0xd000_0000, OPCODE).trying(image),
        Space::new("sample", 3, 0xe400_0000, OPCODE).trying([1 << 22]),
    ]
}
