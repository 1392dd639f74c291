//! The registers that an instruction reads and writes.

use wavetap_core::Generation;

use crate::family::Family;
use crate::table::Form;
use crate::{Class, Encoding, Instruction, Operand, OperandKind, RegisterSet, Registers};

/// Parts of the mnemonics that add M0 or a register to a register's number.
const INDEXED: &[&str] = &["movrel", "swaprel"];
/// Those that may leave all or some of their destination as it was, without computing with it.
const KEEPING: &[&str] =
    &["d16", "writelane", "s_cmov", "_mixlo", "_mixhi", "v_permlane16_b", "v_permlanex16", "_var_"];
/// Those that add to their destination.
const ACCUMULATING: &[&str] = &["mac", "dot2c", "dot4c", "dot8c", "dot2acc"];
/// The LDS instructions that take an address or a size from M0. LLVM lists it for all, as gfx8 needed it.
const LDS_WITH_M0: &[&str] = &["addtid", "append", "consume", "gws", "ordered", "gs_reg"];

/// The registers that an instruction reads and writes, named in its operands or implicit.
///
/// Numbers are as encoded. They stand for others between `s_set_gpr_idx_on` and `s_set_gpr_idx_off`, and after
/// an `s_set_vgpr_msb` that is not 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterUse {
    /// Those that its result or its effect depends on.
    pub reads: RegisterSet,
    /// Those that it may change.
    pub writes: RegisterSet,
    /// Those of `writes` in which some of the old value may live on, as with 16-bit results, DPP and
    /// `v_writelane_b32`. Lanes that EXEC turns off do not count.
    pub partial: RegisterSet,
}

impl Instruction {
    /// The registers that it reads and writes in a wave of this many lanes.
    ///
    /// `None` if it may touch any: its opcode or an operand is unknown, or it indexes registers as `v_movreld_b32` does.
    pub fn register_use(&self, lanes: u32) -> Option<RegisterUse> {
        let (template, dwords) = self.template().filter(|_| !self.has_any(INDEXED))?;
        let unused = if lanes == 64 { RegisterSet::NONE } else { RegisterSet::UPPER_MASKS };
        let mut used = RegisterUse {
            reads: template.implicit_reads - unused,
            writes: template.implicit_writes - unused,
            partial: RegisterSet::NONE,
        };
        if self.encoding() == Encoding::Ds && !self.has_any(LDS_WITH_M0) && !self.has_modifier("gds") {
            used.reads -= RegisterSet::M0;
        }
        for slot in template.slots.iter().filter(|slot| slot.is_read || slot.is_written) {
            let Some(named) = slot.word(dwords).ok()?.registers() else { continue };
            let count = slot.count_in_wave64.filter(|_| lanes == 64).unwrap_or(named.count);
            let registers = RegisterSet::from(Registers { count, ..named });
            let is_only_kept = slot.is_written && slot.is_read && self.only_keeps_destination();
            // This is the one accumulator that LLVM does not list as a source.
            if (slot.is_read && !is_only_kept) || self.mnemonic().starts_with("v_pk_fmac") {
                used.reads |= registers;
            }
            if slot.is_written {
                used.writes |= registers;
                let is_mask = !registers.intersects(RegisterSet::vectors(0, u32::MAX));
                if is_only_kept || named.half.is_some() || self.writes_part(is_mask) {
                    used.partial |= registers;
                }
            }
        }
        Some(used)
    }

    /// The registers that it may write in a wave of this many lanes. AGPRs and SCC are left out, and M0 goes by
    /// its operand number; [`register_use`](Self::register_use) has them all.
    ///
    /// It errs on the side of more: for unknown opcodes, indexed moves and gfx1250 it is all of them.
    pub fn written_registers(&self, lanes: u32) -> RegisterSet {
        let family = Family::of(self.generation()).filter(|family| family.generation != Generation::Gfx1250);
        let Some((RegisterUse { mut writes, .. }, family)) = self.register_use(lanes).zip(family) else {
            return RegisterSet::ALL;
        };
        if writes.contains(RegisterSet::M0) {
            writes |= RegisterSet::scalars(family.m0, 1);
        }
        writes & (RegisterSet::scalars(0, u32::MAX) | RegisterSet::vectors(0, u32::MAX))
    }

    /// LLVM ties an old value to a destination both to compute with it and to keep it.
    fn only_keeps_destination(&self) -> bool {
        !self.has_any(ACCUMULATING)
            && (self.form() == Form::Dpp || self.has_any(KEEPING) || self.mnemonic().starts_with("v_cvt_"))
    }

    /// Writes that may keep bits, though LLVM ties nothing to them.
    fn writes_part(&self, is_scalar: bool) -> bool {
        if is_scalar {
            return self.has_any(&["s_cmov"]);
        }
        let is_preserving = |operand: Operand| operand.word.start().ends_with("UNUSED_PRESERVE");
        match self.form() {
            Form::Dpp => true,
            Form::Sdwa => self.operands().any(is_preserving),
            Form::Plain if self.class() == Class::VectorAlu => self.has_short_result(),
            Form::Plain => self.has_any(&["d16"]),
        }
    }

    /// The first type in a mnemonic is that of its result. gfx9's short encodings clear the other half.
    fn has_short_result(&self) -> bool {
        let width = |word: &'static str| word.trim_start_matches(['b', 'f', 'i', 'u']).parse::<u32>().ok();
        self.mnemonic().split('_').find_map(width) == Some(16)
            && !self.has_any(&["_pk", "pack"])
            && (self.generation() != Generation::Gfx9 || self.encoding() == Encoding::Vop3)
    }

    fn has_modifier(&self, wanted: &str) -> bool {
        self.operands()
            .any(|operand| matches!(operand.kind(), OperandKind::Modifier { name, .. } if name == wanted))
    }

    fn has_any(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.mnemonic().contains(part))
    }
}
