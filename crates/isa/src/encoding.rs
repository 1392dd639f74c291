//! Where each generation keeps an instruction's encoding and opcode.

use wavetap_core::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12};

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

/// The start of an instruction, first dword lowest.
#[derive(Clone, Copy)]
pub(crate) struct Bits(pub u128);

impl Bits {
    pub fn get(self, low: u32, width: u32) -> u32 {
        (self.0 >> low) as u32 & (u32::MAX >> (32 - width))
    }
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
    pub fn read(generation: Generation, bits: Bits) -> Option<Self> {
        match bits.get(23, 9) {
            0x000..0x0f8 => header(Encoding::Vop2, bits.get(25, 6), 1),
            0x0f8..0x0fc => header(Encoding::Vopc, bits.get(17, 8), 1),
            0x0fc..0x100 => header(Encoding::Vop1, bits.get(9, 8), 1),
            0x100..0x160 => header(Encoding::Sop2, bits.get(23, 7), 1),
            0x160..0x17d => header(Encoding::Sopk, bits.get(23, 5), 1),
            0x17d => header(Encoding::Sop1, bits.get(8, 8), 1),
            0x17e => header(Encoding::Sopc, bits.get(16, 7), 1),
            0x17f => header(Encoding::Sopp, bits.get(16, 7), 1),
            // LLVM reads gfx9's `v_fma_mix` words on later chips too, where they mean nothing else.
            0x1a7 if matches!(bits.get(16, 7), 0x20..=0x22) => header(Encoding::Vop3p, bits.get(16, 7), 2),
            _ => match generation {
                Gfx9 => gfx9(bits),
                Gfx10 => gfx10(bits),
                Gfx11 => gfx11(bits),
                Gfx12 => gfx12(bits),
                _ => gfx1250(bits),
            },
        }
    }
}

fn segment(code: u32) -> Option<Encoding> {
    [Encoding::Flat, Encoding::Scratch, Encoding::Global].get(code as usize).copied()
}

fn gfx9(bits: Bits) -> Option<Header> {
    match bits.get(26, 6) {
        0x30 => header(Encoding::Smem, bits.get(18, 8), 2),
        0x31 => header(Encoding::Export, 0, 2),
        0x34 if bits.get(23, 3) == 7 => header(Encoding::Vop3p, bits.get(16, 7), 2),
        0x34 => header(Encoding::Vop3, bits.get(16, 10), 2),
        0x35 => header(Encoding::Vintrp, bits.get(16, 2), 1),
        0x36 => header(Encoding::Ds, bits.get(17, 8), 2),
        0x37 => header(segment(bits.get(14, 2))?, bits.get(18, 7), 2),
        0x38 => header(Encoding::Buffer, bits.get(18, 7), 2),
        0x3a => header(Encoding::TypedBuffer, bits.get(15, 4), 2),
        0x3c => header(Encoding::Image, bits.get(18, 7) | bits.get(0, 1) << 7, 2),
        _ => None,
    }
}

fn gfx10(bits: Bits) -> Option<Header> {
    match bits.get(26, 6) {
        0x32 => header(Encoding::Vintrp, bits.get(16, 2), 1),
        0x33 => header(Encoding::Vop3p, bits.get(16, 8), 2),
        0x35 => header(Encoding::Vop3, bits.get(16, 10), 2),
        0x36 => header(Encoding::Ds, bits.get(18, 8), 2),
        0x37 => header(segment(bits.get(14, 2))?, bits.get(18, 7), 2),
        0x38 => header(Encoding::Buffer, bits.get(18, 8), 2),
        0x3a => header(Encoding::TypedBuffer, bits.get(16, 3) | bits.get(53, 1) << 3, 2),
        0x3c => header(Encoding::Image, bits.get(18, 7) | bits.get(0, 1) << 7, 2 + bits.get(1, 2)),
        0x3d => header(Encoding::Smem, bits.get(18, 8), 2),
        0x3e => header(Encoding::Export, 0, 2),
        _ => None,
    }
}

fn gfx11(bits: Bits) -> Option<Header> {
    match bits.get(24, 8) {
        0xc8..=0xcb => header(Encoding::Vopd, bits.get(22, 4), 2),
        0xcd => header(Encoding::Vinterp, bits.get(16, 7), 2),
        0xce => header(Encoding::LdsDirect, bits.get(20, 2), 1),
        0xcf => None,
        0xdc..=0xdf => header(segment(bits.get(16, 2))?, bits.get(18, 7), 2),
        0xe8..=0xeb => header(Encoding::TypedBuffer, bits.get(15, 4), 2),
        0xf0..=0xf3 => header(Encoding::Image, bits.get(18, 8), 2 + bits.get(0, 1)),
        _ => gfx10(bits),
    }
}

fn gfx12(bits: Bits) -> Option<Header> {
    match bits.get(24, 8) {
        0xc4..=0xc7 => header(Encoding::Buffer, bits.get(14, 8), 3),
        0xd0..=0xd3 => header(Encoding::Image, bits.get(14, 8), 3),
        0xe4..=0xe7 => header(Encoding::Sample, bits.get(14, 8), 3),
        0xec..=0xef => header(segment(bits.get(24, 2))?, bits.get(14, 8), 3),
        0xf4..=0xf7 => header(Encoding::Smem, bits.get(13, 6), 2),
        0xdc..=0xe3 | 0xe8..=0xeb | 0xf0..=0xf3 => None,
        _ => gfx11(bits),
    }
}

fn gfx1250(bits: Bits) -> Option<Header> {
    match bits.get(24, 8) {
        0xcf => header(Encoding::Vopd3, bits.get(18, 6), 3),
        _ => gfx12(bits),
    }
}

impl Encoding {
    /// The lowest bit and the width of each source that may name a literal.
    pub(crate) fn sources(self) -> &'static [(u32, u32)] {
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
