//! An instruction's text, and whether LLVM has any for it.

use std::fmt;

use wavetap_core::Target;

use crate::syntax::Missing;
use crate::{Instruction, Operand};

impl Instruction {
    /// Its text exactly as LLVM 22 prints it, such as `v_add_f32_e32 v0, 1.0, v2`. A branch shows its offset.
    ///
    /// `None` where llvm-objdump has none, and for a few forms that no compiler writes.
    pub fn text(&self) -> Option<impl fmt::Display + use<>> {
        let (template, dwords) = self.template()?;
        let is_whole = template.slots.iter().all(|slot| slot.word(dwords).is_ok());
        let mnemonic = self.mnemonic();
        (is_whole && template.is_printable(dwords)).then(|| {
            fmt::from_fn(move |formatter| {
                formatter.write_str(mnemonic)?;
                for operand in template.slots.iter().filter_map(|slot| Operand::new(slot, dwords)) {
                    formatter.write_str(" ")?;
                    formatter.write_str(operand.slot.before)?;
                    fmt::Display::fmt(&operand, formatter)?;
                    formatter.write_str(operand.slot.after)?;
                }
                Ok(())
            })
        })
    }

    /// Whether LLVM 22 decodes it for the target that it was decoded for: its opcode is known, its
    /// reserved bits are clear and its operands exist.
    pub fn is_valid(&self, target: Target) -> bool {
        let Some((template, dwords)) = self.template() else { return false };
        target.generation() == self.generation()
            && template.has_reserved_bits_right(dwords)
            && template.slots.iter().all(|slot| slot.word(dwords).err() != Some(Missing::Invalid))
    }
}
