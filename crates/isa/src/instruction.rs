use std::fmt;

use wavetap_core::Generation;

use crate::family::Family;
use crate::syntax::{Dwords, Template};
use crate::table::{Form, Opcode};
use crate::{Access, Class, Encoding, MAX_INSTRUCTION_SIZE, WaitCounts, branch};

/// One decoded instruction: a small value that borrows nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Instruction {
    entry: &'static Opcode,
    words: [u32; MAX_INSTRUCTION_SIZE / 4],
    opcode: u16,
    size: u8,
    form: Form,
}

impl Instruction {
    pub(crate) fn new(opcode: u16, entry: &'static Opcode, form: Form, bytes: &[u8]) -> Self {
        let mut words = [0; _];
        for (word, bytes) in words.iter_mut().zip(bytes.as_chunks().0) {
            *word = u32::from_le_bytes(*bytes);
        }
        Self { entry, words, opcode, size: bytes.len() as u8, form }
    }

    /// Its length in bytes, literals included.
    pub fn size(&self) -> usize {
        self.size.into()
    }

    /// The first word of its text as LLVM 22 prints it, such as `v_add_f32_e32`.
    ///
    /// An opcode that the chip lacks has the name that it has on another chip of the generation, or else one
    /// such as `ds_unknown`, which [`Class::of_mnemonic`] understands.
    pub fn mnemonic(&self) -> &'static str {
        self.entry.mnemonic(self.form)
    }

    /// Whether the chip has this opcode, in this form. The operands are not judged.
    pub fn is_known(&self) -> bool {
        self.entry.is_known && self.entry.has_form(self.form)
    }

    /// What kind of work it does.
    pub fn class(&self) -> Class {
        self.entry.class
    }

    /// What it does to memory. `None` for cache control and for all that is not a memory instruction.
    pub fn access(&self) -> Option<Access> {
        Access::of_instruction(self)
    }

    /// Where a direct branch or call at `address` leads.
    pub fn branch_target(&self, address: u64) -> Option<u64> {
        branch::target(self, address)
    }

    /// What it waits for; nothing unless its class is [`Class::Wait`].
    pub fn wait_counts(&self) -> WaitCounts {
        WaitCounts::of_instruction(self)
    }

    /// The generation that it was decoded for.
    pub fn generation(&self) -> Generation {
        self.entry.generation
    }

    /// The layout of its bits.
    pub fn encoding(&self) -> Encoding {
        self.entry.encoding
    }

    /// Its number within its [`encoding`](Self::encoding).
    pub fn opcode(&self) -> u16 {
        self.opcode
    }

    /// Its first three dwords, with zeros beyond its end.
    pub fn words(&self) -> [u32; 3] {
        let [first, second, third, ..] = self.words;
        [first, second, third]
    }

    /// A field of up to 32 bits in its first four dwords, counting from the first dword's lowest bit.
    pub fn bits(&self, low: u32, width: u32) -> u32 {
        self.all_bits().unbounded_shr(low) as u32 & !u32::MAX.unbounded_shl(width)
    }

    fn all_bits(&self) -> u128 {
        let [first, second, third, fourth, _] = self.words;
        u128::from(first) | u128::from(second) << 32 | u128::from(third) << 64 | u128::from(fourth) << 96
    }

    pub(crate) fn form(&self) -> Form {
        self.form
    }

    /// Where its operands lie, and the bits to find them in.
    pub(crate) fn template(&self) -> Option<(&'static Template, Dwords)> {
        let shape = self.entry.shape.filter(|_| self.entry.has_form(self.form))?;
        let mut bits = self.all_bits();
        // LLVM reads gfx9's `v_fma_mix` words on later chips too, and judges them as those chips' own.
        if self.encoding() == Encoding::Vop3p
            && self.generation() != Generation::Gfx9
            && self.bits(23, 9) == 0x1a7
        {
            bits = bits & !(0x1ff << 23) | 0xcc << 24;
        }
        let template = Family::of(self.generation())?.syntax.template(shape, bits)?;
        Some((template, Dwords { first_four: bits, fifth: self.words[4] }))
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = &self.words[..self.size() / 4];
        write!(formatter, "{} {words:08x?}", self.mnemonic())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_stays_small() {
        assert!(size_of::<Option<super::Instruction>>() <= 32);
    }
}
