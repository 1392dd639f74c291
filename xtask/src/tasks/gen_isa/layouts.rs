//! Where each encoding may keep registers, and the bits that change an instruction's shape.
//!
//! Nothing here says what an opcode does with those bits; LLVM is asked that. Bits that are not named here are
//! explored one by one.

use super::bits::{field, largest, with};
use super::spaces::Family::{self, Gfx9, Gfx10, Gfx11, Gfx12, Gfx1250};
use super::spaces::{DPP, Form, SDWA, Space};

/// One of several shapes. The first whose bits an instruction has applies.
#[derive(Clone, Copy)]
pub struct Case {
    /// The bits that must be as in `value`; none for the case that takes all the rest.
    pub guard: u128,
    /// The bits that are set to `value` to explore it.
    pub mask: u128,
    pub value: u128,
}

#[derive(Clone, Default)]
pub struct Layout {
    /// The bits that select the encoding.
    pub prefix: u128,
    /// Fields that some opcodes use for a register. Of two that overlap, the first is tried first.
    pub registers: Vec<u128>,
    /// Each combination of one case from every list is explored by itself.
    pub cases: Vec<Vec<Case>>,
    /// Bits that make two cases where they select another of LLVM's opcodes.
    pub switches: u128,
    /// Bits that only have a meaning together.
    pub clusters: Vec<u128>,
    /// Bits that together decide how many registers an operand has.
    pub widths: Vec<u128>,
    /// Whether LLVM fits the widths of all the operands at once, or else leaves them all as it first read them.
    pub fits_widths: bool,
    /// Bits of one register field that also change another.
    pub shared: u128,
}

macro_rules! fields {
    ($($($low:literal : $width:literal)+),*) => { vec![$($(field($low, $width))|+),*] };
}

fn bits(numbers: &[u32]) -> u128 {
    numbers.iter().map(|number| 1 << number).sum()
}

pub fn every_value(mask: u128) -> Vec<Case> {
    (0..=largest(mask)).map(|value| case(mask, with(0, mask, value))).collect()
}

fn case(mask: u128, value: u128) -> Case {
    Case { guard: mask, mask, value }
}

fn otherwise(mask: u128, value: u128) -> Case {
    Case { guard: 0, mask, value }
}

/// A field in which some values mean that there is no register.
fn optional(mask: u128, absent: &[u64]) -> Vec<Case> {
    absent.iter().map(|&value| case(mask, with(0, mask, value))).chain([otherwise(mask, 0)]).collect()
}

fn layout(prefix_width: u32, registers: Vec<u128>) -> Layout {
    Layout { prefix: field(32 - prefix_width, prefix_width), registers, ..Layout::default() }
}

pub fn layout_of(family: Family, space: &str, mnemonic: &str) -> Layout {
    match (space, family) {
        ("sop1", _) => Layout { clusters: fields![0:8], ..layout(9, fields![0:8, 16:7]) },
        ("sop2", _) => layout(2, fields![0:8, 8:8, 16:7]),
        ("sopc", _) => layout(9, fields![0:8, 8:8]),
        ("sopk", _) => immediate(family, mnemonic, layout(4, fields![16:7])),
        ("sopp", _) => immediate(family, mnemonic, layout(9, fields![])),
        ("vop1", _) => layout(7, fields![0:9, 17:8]),
        ("vop2", _) => layout(1, fields![0:9, 9:8, 17:8]),
        ("vopc", _) => layout(7, fields![0:9, 9:8]),
        // With a half chosen for an operand that has none, LLVM falls back to opcodes without halves.
        ("vop3", _) => Layout {
            switches: if family >= Gfx11 { field(11, 4) } else { 0 },
            ..layout(6, fields![32:9, 41:9, 50:9, 0:8, 8:7])
        },
        ("vop3p" | "vinterp", _) => {
            let prefix_width = match family {
                Gfx9 => 9,
                Gfx10 => 6,
                Gfx11 | Gfx12 | Gfx1250 => 8,
            };
            Layout { widths: matrix_formats(family), ..layout(prefix_width, fields![32:9, 41:9, 50:9, 0:8]) }
        }
        ("scaled", _) => Layout {
            widths: matrix_formats(family).into_iter().map(|format| format << 64).collect(),
            ..layout(8, fields![32:9, 41:9, 96:9, 105:9, 114:9, 64:8])
        },
        ("vopd", _) => Layout {
            cases: vec![every_value(field(17, 5))],
            shared: field(56, 1),
            ..layout(6, fields![0:9, 9:8, 32:9, 41:8, 49:7, 56:8])
        },
        ("vopd3", _) => Layout {
            cases: vec![every_value(field(12, 6))],
            ..layout(8, fields![0:9, 32:9, 48:8, 56:8, 64:8, 72:8, 80:8, 88:8])
        },
        ("ldsdir", _) => layout(8, fields![0:8]),
        ("vintrp", _) => layout(6, fields![0:8, 18:8]),
        ("exp", _) => {
            let compressed = if family <= Gfx10 { field(10, 1) } else { 0 };
            Layout {
                cases: vec![every_value(compressed)],
                switches: field(13, 1),
                ..layout(6, fields![32:8, 40:8, 48:8, 56:8])
            }
        }
        ("image" | "sample", _) => image(family, space, mnemonic),
        // With no operands before them, whichever modifier comes first has two spaces.
        _ if mnemonic == "tensor_stop" => {
            Layout { clusters: fields![7:1 48:1 50:5], ..memory(family, space) }
        }
        _ => memory(family, space),
    }
}

fn matrix_formats(family: Family) -> Vec<u128> {
    match family {
        Gfx9 => fields![8:3, 61:3],
        Gfx10 | Gfx11 | Gfx12 => fields![],
        Gfx1250 => fields![11:3, 14:1 59:2],
    }
}

/// A 16-bit constant is one word of text, but for the few that are spelled as lists with defaults left out.
fn immediate(family: Family, mnemonic: &str, layout: Layout) -> Layout {
    const ALL: u128 = field(0, 16);
    let (cases, is_list) = match mnemonic {
        "s_waitcnt" => {
            let counts = match family {
                Gfx9 => 0xcf7f,
                Gfx10 => 0xff7f,
                Gfx11 | Gfx12 | Gfx1250 => 0xfff7,
            };
            (vec![case(counts, counts), otherwise(ALL, 0)], true)
        }
        "s_waitcnt_depctr" | "s_wait_alu" => {
            let defaults = [case(ALL, 0xff9f), case(ALL, 0xff1f)];
            ([&defaults[..], &[case(0xe0, 0), case(0xe0, 0x80), otherwise(ALL, 0x60)]].concat(), true)
        }
        _ if mnemonic.contains("etreg_") => (vec![case(0xffc0, 0xf800), otherwise(ALL, 0x40)], true),
        "s_version" => (vec![case(0x1f00, 0), otherwise(ALL, 0x300)], false),
        "s_sendmsg" | "s_sendmsghalt" | "s_set_gpr_idx_mode" => {
            (vec![case(0xfc00, 0), otherwise(ALL, 0xc00)], false)
        }
        _ => (vec![otherwise(0, 0)], false),
    };
    Layout { cases: vec![cases], clusters: if is_list { vec![] } else { vec![ALL] }, ..layout }
}

fn memory(family: Family, space: &str) -> Layout {
    let null = if family == Gfx10 { 0x7d } else { 0x7c };
    // The cache policy and the scope, which name each other's values.
    let policy = fields![50:5];
    match (space, family) {
        ("smem", Gfx9) => Layout {
            cases: vec![every_value(bits(&[14, 17]))],
            switches: bits(&[16]),
            ..layout(6, fields![0:6, 6:7, 32:7, 57:7])
        },
        ("smem", _) => Layout {
            cases: vec![optional(field(57, 7), &[null])],
            switches: if family == Gfx10 { bits(&[16]) } else { 0 },
            clusters: if family >= Gfx12 { fields![21:4] } else { fields![] },
            ..layout(6, fields![0:6, 6:7, 57:7])
        },
        ("ds", _) => layout(6, fields![32:8, 40:8, 48:8, 56:8]),
        ("flat" | "global" | "scratch", Gfx9 | Gfx10 | Gfx11) => {
            let (segment, absent, switches): (_, &[_], _) = match family {
                Gfx9 => (field(14, 2), &[0x7f], bits(&[13, 16])),
                Gfx10 => (field(14, 2), &[null, 0x7f], bits(&[13, 16])),
                _ => (field(16, 2), &[null], bits(&[14, 55])),
            };
            let layout = layout(6, fields![32:8, 40:8, 48:7, 56:8]);
            // With its data in AGPRs, an atomic has fewer cache policies.
            let accumulators = every_value(if family == Gfx9 { field(55, 1) } else { 0 });
            let cases = vec![optional(field(48, 7), absent), accumulators];
            Layout { prefix: layout.prefix | segment, cases, switches, ..layout }
        }
        ("flat" | "global" | "scratch", Gfx12 | Gfx1250) => Layout {
            cases: vec![optional(field(0, 7), &[null])],
            switches: bits(&[49, 52]),
            clusters: policy,
            ..layout(8, fields![0:7, 32:8, 55:8, 64:8])
        },
        (_, Gfx9 | Gfx10) => {
            Layout { switches: bits(&[12, 13, 14, 16]), ..layout(6, fields![32:8, 40:8, 48:5, 56:8]) }
        }
        (_, Gfx11) => Layout { switches: bits(&[14, 54, 55]), ..layout(6, fields![32:8, 40:8, 48:5, 56:8]) },
        (_, Gfx12 | Gfx1250) => Layout {
            switches: bits(&[52, 62, 63]),
            clusters: policy,
            ..layout(6, fields![0:7, 32:8, 41:9, 64:8])
        },
    }
}

/// The dimension, 16-bit addresses and the number of address dwords make the cases. The mask of channels,
/// 16-bit data and the status dword make the width of the data.
fn image(family: Family, space: &str, mnemonic: &str) -> Layout {
    let (cases, widths, registers) = match family {
        Gfx9 => (0, fields![8:4 16:1 63:1], fields![32:8, 40:8, 48:5, 53:5]),
        Gfx10 => (
            field(1, 5) | field(62, 1),
            fields![8:4 16:1 63:1],
            fields![32:8, 40:8, 48:5, 53:5, 64:8, 72:8, 80:8, 88:8, 96:8, 104:8, 112:8, 120:8],
        ),
        Gfx11 => (
            bits(&[0, 2, 3, 4, 16]),
            fields![8:4 17:1 53:1],
            fields![32:8, 40:8, 48:5, 58:5, 64:8, 72:8, 80:8, 88:8],
        ),
        Gfx12 | Gfx1250 if space == "sample" => {
            (bits(&[0, 1, 2, 6]), fields![3:1 5:1 22:4], fields![32:8, 41:9, 55:9, 64:8, 72:8, 80:8, 88:8])
        }
        Gfx12 | Gfx1250 => {
            (bits(&[0, 1, 2, 6]), fields![5:1 22:4 55:1], fields![32:8, 41:9, 56:8, 64:8, 72:8, 80:8, 88:8])
        }
    };
    let mut cases = vec![every_value(cases)];
    let channels = if family >= Gfx12 { field(22, 4) } else { field(8, 4) };
    if mnemonic.contains("cmpswap") {
        cases.push(vec![otherwise(channels, with(0, channels, 0b11))]);
    }
    if family == Gfx1250 {
        cases.push(optional(field(80, 16), &[0x7c7c]));
    }
    Layout {
        cases,
        widths,
        fits_widths: true,
        clusters: if family >= Gfx12 { fields![50:5] } else { fields![] },
        ..layout(6, registers)
    }
}

/// The layout with the dword that a form adds, into which the first source moves.
pub fn extended(mut layout: Layout, space: &Space, form: &Form) -> Layout {
    let added = |low, width| field(32 * space.dwords + low, width);
    layout.registers.push(added(0, 8));
    if *form == DPP {
        layout.clusters.push(added(8, 9));
    } else if *form == SDWA {
        layout.clusters.extend([added(16, 3), added(24, 3)]);
        match space.name {
            "vopc" => layout.registers.push(added(8, 8)),
            _ => layout.clusters.push(added(8, 3)),
        }
    }
    layout
}
