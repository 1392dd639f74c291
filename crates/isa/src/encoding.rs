//! Where each generation keeps an instruction's encoding and opcode.

use wavetap_core::Bits;

use crate::family::Family;

/// The layout of an instruction's bits, named as in AMD's manuals. Each has its own opcode numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Scalar, one source.
    Sop1,
    /// Scalar, two sources.
    Sop2,
    /// Scalar compare.
    Sopc,
    /// Scalar, with a 16-bit constant.
    Sopk,
    /// Program control.
    Sopp,
    /// Scalar memory.
    Smem,
    /// Vector, one source.
    Vop1,
    /// Vector, two sources.
    Vop2,
    /// Vector compare.
    Vopc,
    /// Vector, up to three sources with modifiers.
    Vop3,
    /// Packed and matrix arithmetic.
    Vop3p,
    /// A VOP3P instruction that loads scales, fused with a matrix instruction. The opcode has a byte of each.
    ScaledMatrix,
    /// Two vector operations that issue together. The opcode is the first's.
    Vopd,
    /// The 12-byte form of [`Vopd`](Self::Vopd), on gfx1250.
    Vopd3,
    /// Interpolation, before gfx11.
    Vintrp,
    /// Interpolation, from gfx11 on.
    Vinterp,
    /// A direct or parameter load from LDS.
    LdsDirect,
    /// LDS and GDS.
    Ds,
    /// Memory at a generic address.
    Flat,
    /// Memory at a global address.
    Global,
    /// Per-lane private memory.
    Scratch,
    /// MUBUF, and gfx12's VBUFFER, which includes the typed accesses.
    Buffer,
    /// MTBUF.
    TypedBuffer,
    /// MIMG, and gfx12's VIMAGE.
    Image,
    /// gfx12's VSAMPLE.
    Sample,
    /// An export to the graphics pipeline.
    Export,
}

/// A field of up to 32 bits in the start of an instruction, whose first dword is lowest.
#[inline(always)]
pub(crate) fn field(bits: u128, low: u8, width: u8) -> u32 {
    Bits::at(low, width).of_wide(bits) as u32
}

/// What the leading bits of an instruction say. Literals and extensions add to the size.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub encoding: Encoding,
    pub opcode: u16,
    pub dwords: u32,
}

fn header(encoding: Encoding, opcode: u32, dwords: u32) -> Option<Header> {
    Some(Header { encoding, opcode: opcode as u16, dwords })
}

impl Header {
    pub fn read(family: &Family, bits: u128) -> Option<Self> {
        match field(bits, 23, 9) {
            0x000..0x0f8 => header(Encoding::Vop2, field(bits, 25, 6), 1),
            0x0f8..0x0fc => header(Encoding::Vopc, field(bits, 17, 8), 1),
            0x0fc..0x100 => header(Encoding::Vop1, field(bits, 9, 8), 1),
            0x100..0x160 => header(Encoding::Sop2, field(bits, 23, 7), 1),
            0x160..0x17d => header(Encoding::Sopk, field(bits, 23, 5), 1),
            0x17d => header(Encoding::Sop1, field(bits, 8, 8), 1),
            0x17e => header(Encoding::Sopc, field(bits, 16, 7), 1),
            0x17f => header(Encoding::Sopp, field(bits, 16, 7), 1),
            // LLVM reads gfx9's `v_fma_mix` words on later chips too, where they mean nothing else.
            0x1a7 if matches!(field(bits, 16, 7), 0x20..=0x22) => {
                header(Encoding::Vop3p, field(bits, 16, 7), 2)
            }
            _ => (family.header)(bits),
        }
    }
}

fn segment(code: u32) -> Option<Encoding> {
    [Encoding::Flat, Encoding::Scratch, Encoding::Global].get(code as usize).copied()
}

pub(crate) fn gfx9(bits: u128) -> Option<Header> {
    match field(bits, 26, 6) {
        0x30 => header(Encoding::Smem, field(bits, 18, 8), 2),
        0x31 => header(Encoding::Export, 0, 2),
        0x34 if field(bits, 23, 3) == 7 => header(Encoding::Vop3p, field(bits, 16, 7), 2),
        0x34 => header(Encoding::Vop3, field(bits, 16, 10), 2),
        0x35 => header(Encoding::Vintrp, field(bits, 16, 2), 1),
        0x36 => header(Encoding::Ds, field(bits, 17, 8), 2),
        0x37 => header(segment(field(bits, 14, 2))?, field(bits, 18, 7), 2),
        0x38 => header(Encoding::Buffer, field(bits, 18, 7), 2),
        0x3a => header(Encoding::TypedBuffer, field(bits, 15, 4), 2),
        0x3c => header(Encoding::Image, field(bits, 18, 7) | field(bits, 0, 1) << 7, 2),
        _ => None,
    }
}

pub(crate) fn gfx10(bits: u128) -> Option<Header> {
    match field(bits, 26, 6) {
        0x32 => header(Encoding::Vintrp, field(bits, 16, 2), 1),
        0x33 => header(Encoding::Vop3p, field(bits, 16, 8), 2),
        0x35 => header(Encoding::Vop3, field(bits, 16, 10), 2),
        0x36 => header(Encoding::Ds, field(bits, 18, 8), 2),
        0x37 => header(segment(field(bits, 14, 2))?, field(bits, 18, 7), 2),
        0x38 => header(Encoding::Buffer, field(bits, 18, 8), 2),
        0x3a => header(Encoding::TypedBuffer, field(bits, 16, 3) | field(bits, 53, 1) << 3, 2),
        0x3c => header(Encoding::Image, field(bits, 18, 7) | field(bits, 0, 1) << 7, 2 + field(bits, 1, 2)),
        0x3d => header(Encoding::Smem, field(bits, 18, 8), 2),
        0x3e => header(Encoding::Export, 0, 2),
        _ => None,
    }
}

pub(crate) fn gfx11(bits: u128) -> Option<Header> {
    match field(bits, 24, 8) {
        0xc8..=0xcb => header(Encoding::Vopd, field(bits, 22, 4), 2),
        0xcd => header(Encoding::Vinterp, field(bits, 16, 7), 2),
        0xce => header(Encoding::LdsDirect, field(bits, 20, 2), 1),
        0xcf => None,
        0xdc..=0xdf => header(segment(field(bits, 16, 2))?, field(bits, 18, 7), 2),
        0xe8..=0xeb => header(Encoding::TypedBuffer, field(bits, 15, 4), 2),
        0xf0..=0xf3 => header(Encoding::Image, field(bits, 18, 8), 2 + field(bits, 0, 1)),
        _ => gfx10(bits),
    }
}

pub(crate) fn gfx12(bits: u128) -> Option<Header> {
    match field(bits, 24, 8) {
        0xc4..=0xc7 => header(Encoding::Buffer, field(bits, 14, 8), 3),
        0xd0..=0xd3 => header(Encoding::Image, field(bits, 14, 8), 3),
        0xe4..=0xe7 => header(Encoding::Sample, field(bits, 14, 8), 3),
        0xec..=0xef => header(segment(field(bits, 24, 2))?, field(bits, 14, 8), 3),
        0xf4..=0xf7 => header(Encoding::Smem, field(bits, 13, 6), 2),
        0xdc..=0xe3 | 0xe8..=0xeb | 0xf0..=0xf3 => None,
        _ => gfx11(bits),
    }
}

pub(crate) fn gfx1250(bits: u128) -> Option<Header> {
    match field(bits, 24, 8) {
        0xcf => header(Encoding::Vopd3, field(bits, 18, 6), 3),
        _ => gfx12(bits),
    }
}

impl Encoding {
    /// The lowest bit and the width of each source that may name a literal.
    pub(crate) fn sources(self) -> &'static [(u8, u8)] {
        match self {
            Self::Sop1 => &[(0, 8)],
            Self::Sop2 | Self::Sopc => &[(0, 8), (8, 8)],
            Self::Vop1 | Self::Vop2 | Self::Vopc => &[(0, 9)],
            Self::Vop3 | Self::Vop3p => &[(32, 9), (41, 9), (50, 9)],
            Self::Vopd => &[(0, 9), (32, 9)],
            Self::Buffer | Self::TypedBuffer => &[(56, 8)],
            _ => &[],
        }
    }
}

/// In order, each encoding with its name in the tables and the mnemonic of the opcodes that they lack.
pub(crate) const ENCODINGS: [(Encoding, &str, &str); 26] = [
    (Encoding::Sop1, "sop1", "s_unknown_sop1"),
    (Encoding::Sop2, "sop2", "s_unknown_sop2"),
    (Encoding::Sopc, "sopc", "s_unknown_sopc"),
    (Encoding::Sopk, "sopk", "s_unknown_sopk"),
    (Encoding::Sopp, "sopp", "s_unknown_sopp"),
    (Encoding::Smem, "smem", "s_unknown_smem"),
    (Encoding::Vop1, "vop1", "v_unknown_vop1"),
    (Encoding::Vop2, "vop2", "v_unknown_vop2"),
    (Encoding::Vopc, "vopc", "v_unknown_vopc"),
    (Encoding::Vop3, "vop3", "v_unknown_vop3"),
    (Encoding::Vop3p, "vop3p", "v_unknown_vop3p"),
    (Encoding::ScaledMatrix, "scaled", "v_mfma_unknown"),
    (Encoding::Vopd, "vopd", "v_dual_unknown"),
    (Encoding::Vopd3, "vopd3", "v_dual_unknown"),
    (Encoding::Vintrp, "vintrp", "v_interp_unknown"),
    (Encoding::Vinterp, "vinterp", "v_interp_unknown"),
    (Encoding::LdsDirect, "ldsdir", "lds_unknown"),
    (Encoding::Ds, "ds", "ds_unknown"),
    (Encoding::Flat, "flat", "flat_unknown"),
    (Encoding::Global, "global", "global_unknown"),
    (Encoding::Scratch, "scratch", "scratch_unknown"),
    (Encoding::Buffer, "buffer", "buffer_unknown"),
    (Encoding::TypedBuffer, "tbuffer", "tbuffer_unknown"),
    (Encoding::Image, "image", "image_unknown"),
    (Encoding::Sample, "sample", "image_sample_unknown"),
    (Encoding::Export, "exp", "export"),
];
