//! The registers that an instruction writes.

use std::ops::{BitOr, BitOrAssign};

use wavetap_core::Generation::{Gfx9, Gfx10, Gfx11, Gfx12};

use crate::address::null_operand;
use crate::{Access, Class, Encoding, Instruction};

const VCC: u32 = 106;
const EXEC: u32 = 126;

/// A set of VGPRs and of scalar registers, which go by their operand numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet {
    scalars: u128,
    vectors: [u128; 2],
}

impl RegisterSet {
    /// No register.
    pub const NONE: Self = Self { scalars: 0, vectors: [0; 2] };
    /// Every register.
    pub const ALL: Self = Self { scalars: u128::MAX, vectors: [u128::MAX; 2] };
    /// Both halves of `exec`.
    pub const EXEC: Self = Self::scalars(EXEC, 2);

    /// `count` scalar registers from operand number `first` on.
    pub const fn scalars(first: u32, count: u32) -> Self {
        Self { scalars: run(first, count, 0), ..Self::NONE }
    }

    /// `count` VGPRs from `first` on.
    pub const fn vectors(first: u32, count: u32) -> Self {
        Self { vectors: [run(first, count, 0), run(first, count, 128)], ..Self::NONE }
    }

    /// Whether the two have a register in common.
    pub fn intersects(self, other: Self) -> bool {
        let [low, high] = self.vectors;
        self.scalars & other.scalars | low & other.vectors[0] | high & other.vectors[1] != 0
    }
}

/// The part of a run of bits that falls into the 128 from `base` on.
const fn run(first: u32, count: u32, base: u32) -> u128 {
    let (start, end) = (first.saturating_sub(base), first.saturating_add(count).saturating_sub(base));
    u128::MAX.unbounded_shl(start) & !u128::MAX.unbounded_shl(end)
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            scalars: self.scalars | other.scalars,
            vectors: [0, 1].map(|half| self.vectors[half] | other.vectors[half]),
        }
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Instruction {
    /// The registers that it may write in a wave of this many lanes. AGPRs are left out.
    ///
    /// It errs on the side of more: for unknown opcodes, indexed moves and gfx1250 it is all of them.
    pub fn written_registers(&self, lanes: u32) -> RegisterSet {
        if !self.is_known() || self.generation() > Gfx12 || self.has_any(&["movreld", "movrelsd", "swaprel"])
        {
            return RegisterSet::ALL;
        }
        match self.encoding() {
            Encoding::Sop1 | Encoding::Sop2 | Encoding::Sopk => self.scalar_results(),
            Encoding::Sopc | Encoding::Sopp | Encoding::Export => RegisterSet::NONE,
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc | Encoding::Vop3 => {
                self.vector_results(lanes / 32)
            }
            Encoding::Vop3p | Encoding::ScaledMatrix => self.packed_results(),
            Encoding::Vopd => {
                let first = self.bits(56, 8);
                RegisterSet::vectors(first, 1) | RegisterSet::vectors(self.bits(49, 7) << 1 | !first & 1, 1)
            }
            Encoding::Vintrp => RegisterSet::vectors(self.bits(18, 8), 1),
            Encoding::Vinterp | Encoding::LdsDirect => RegisterSet::vectors(self.bits(0, 8), 1),
            _ if matches!(self.access(), Some(Access::Load | Access::AtomicReturn)) => self.loaded(),
            _ => RegisterSet::NONE,
        }
    }

    fn scalar_results(&self) -> RegisterSet {
        if self.has_any(&["s_cmpk", "s_setreg", "s_waitcnt", "s_version"]) {
            return RegisterSet::NONE;
        }
        let sets_exec = self.has_any(&["exec", "fork", "join", "subvector"]);
        self.scalars(self.bits(16, 7), self.result_dwords())
            | if sets_exec { RegisterSet::EXEC } else { RegisterSet::NONE }
    }

    fn vector_results(&self, mask_dwords: u32) -> RegisterSet {
        let is_long = self.encoding() == Encoding::Vop3;
        let destination = if is_long { self.bits(0, 8) } else { self.bits(17, 8) };
        if self.mnemonic().starts_with("v_cmp") {
            let names_its_mask = self.mnemonic().ends_with("_sdwa") && self.is_set(47);
            let mask = if is_long {
                destination
            } else if names_its_mask {
                self.bits(40, 7)
            } else {
                VCC
            };
            return match (self.has_any(&["cmpx"]), self.generation()) {
                (false, _) => self.scalars(mask, mask_dwords),
                (true, Gfx9) => self.scalars(mask, mask_dwords) | RegisterSet::EXEC,
                (true, _) => RegisterSet::EXEC,
            };
        }
        if self.has_any(&["readlane", "readfirstlane", "v_s_"]) {
            return self.scalars(destination, 1);
        }
        let mut written = RegisterSet::vectors(destination, self.result_dwords());
        if !is_long && self.generation() >= Gfx11 && self.mnemonic().contains("16") {
            // The top bit of a 16-bit destination chooses a half.
            written |= RegisterSet::vectors(destination % 128, 1);
        }
        if self.has_any(&["_swap"]) {
            let source = if is_long { self.bits(32, 8) } else { self.bits(0, 8) };
            written |= RegisterSet::vectors(source, 1) | RegisterSet::vectors(source % 128, 1);
        }
        if self.has_any(&["_co_", "div_scale", "mad_u64", "mad_i64"]) {
            written |= self.scalars(if is_long { self.bits(8, 7) } else { VCC }, mask_dwords);
        }
        written
    }

    fn packed_results(&self) -> RegisterSet {
        let base = if self.encoding() == Encoding::ScaledMatrix { 64 } else { 0 };
        let is_matrix = self.class() == Class::Matrix;
        if self.has_any(&["accvgpr_write", "ld_scale"])
            || (is_matrix && self.generation() == Gfx9 && self.is_set(base + 15))
        {
            return RegisterSet::NONE;
        }
        let dwords = match () {
            () if !is_matrix => self.result_dwords(),
            () if self.generation() != Gfx9 => 8,
            () if self.has_any(&["32x32"]) => 32,
            () if self.has_any(&["_4x4"]) => 4,
            () => 16,
        };
        RegisterSet::vectors(self.bits(base, 8), dwords)
    }

    fn loaded(&self) -> RegisterSet {
        let copies = if self.has_any(&["read2", "_2addr", "xchg2", "cmpswap"]) { 2 } else { 1 };
        let dwords = self.data_bytes().div_ceil(4) * copies;
        let to_agprs = |bit| self.generation() == Gfx9 && self.is_set(bit);
        let (low, dwords) = match (self.encoding(), self.generation()) {
            (Encoding::Smem, _) => {
                return self.scalars(self.bits(6, 7), if self.has_any(&["time"]) { 2 } else { dwords });
            }
            (Encoding::Ds, _) if to_agprs(25) => return RegisterSet::NONE,
            (Encoding::Flat | Encoding::Global | Encoding::Scratch | Encoding::Buffer, _) if to_agprs(55) => {
                return RegisterSet::NONE;
            }
            (Encoding::Ds, _) if self.has_any(&["_stack", "gs_reg", "_tr_"]) => (56, 4),
            (Encoding::Ds, _) => (56, dwords),
            (Encoding::Image | Encoding::Sample, generation) => {
                (if generation == Gfx12 { 32 } else { 40 }, if self.has_any(&["bvh"]) { 10 } else { 5 })
            }
            (_, Gfx12) if self.has_any(&["_block"]) => (32, 32),
            (Encoding::Buffer | Encoding::TypedBuffer, Gfx9 | Gfx10) => (40, dwords + self.bits(55, 1)),
            (Encoding::Buffer | Encoding::TypedBuffer, Gfx11) => (40, dwords + self.bits(53, 1)),
            (Encoding::Buffer, _) => (32, dwords + self.bits(22, 1)),
            (_, Gfx12) => (32, dwords),
            _ => (56, dwords),
        };
        RegisterSet::vectors(self.bits(low, 8), dwords)
    }

    /// The first type in a mnemonic is that of its result.
    fn result_dwords(&self) -> u32 {
        let is_type = |word: &&str| {
            word.strip_prefix(['b', 'f', 'i', 'u']).is_some_and(|bits| matches!(bits, "16" | "32" | "64"))
        };
        let result = self.mnemonic().split('_').find(is_type).unwrap_or_default();
        match result {
            _ if self.has_any(&["pk32", "2xpk16"]) => 32,
            _ if self.has_any(&["qsad"]) => 4,
            "f32" | "b32" if self.has_any(&["_pk_"]) => 2,
            _ if result.ends_with("64") => 2,
            _ => 1,
        }
    }

    /// LLVM reads a misaligned tuple as the aligned one below it, so both are included.
    fn scalars(&self, first: u32, count: u32) -> RegisterSet {
        if Some(first) == null_operand(self.generation()) {
            return RegisterSet::NONE;
        }
        let aligned = first - first % count.next_power_of_two().clamp(1, 4);
        RegisterSet::scalars(aligned, count + first - aligned)
    }

    fn has_any(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.mnemonic().contains(part))
    }
}
