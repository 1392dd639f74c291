//! Typed operands.

use std::fmt;

use crate::syntax::{Dwords, Slot, Word};
use crate::{Instruction, Registers, number_in};

/// An operand or a modifier of an instruction. It displays as LLVM 22 prints it, as in `-|v3.h|` or `offset:16`.
#[derive(Clone, Copy)]
pub struct Operand {
    pub(crate) slot: &'static Slot,
    pub(crate) word: Word,
    bits: u128,
}

/// What an [`Operand`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum OperandKind {
    /// One register or several.
    Registers(Registers),
    /// An inline constant, or a number in the instruction's own bits.
    Integer(i64),
    /// An inline constant.
    Float(f64),
    /// The bits of the dword or two that follow the instruction.
    Literal(u64),
    /// Anything else in the list of operands, such as `off`, `null`, `src_shared_base` or `attr0.x`. The mnemonic
    /// of a dual instruction's second half, and the `::` before it, come as such too.
    Named,
    /// A setting such as `glc`, `offset:16` or `vmcnt(2)`. Those that share their bits, such as `th` and `scope`,
    /// come as one, with the name of the first.
    Modifier {
        /// Its text before any colon or parenthesis.
        name: &'static str,
        /// What follows the name, if that is a number.
        value: Option<i64>,
    },
}

impl Operand {
    /// `None` for a modifier at its default, and for a value that means nothing here.
    pub(crate) fn new(slot: &'static Slot, dwords: Dwords) -> Option<Self> {
        Some(Self {
            slot,
            word: slot.word(dwords).ok().filter(|word| !word.is_empty())?,
            bits: dwords.first_four,
        })
    }

    /// What it is, apart from the modifiers around it.
    pub fn kind(&self) -> OperandKind {
        if let Some(registers) = self.word.registers() {
            return OperandKind::Registers(registers);
        }
        if let Some(literal) = self.word.literal {
            return OperandKind::Literal(literal);
        }
        let start = self.word.start();
        let text = start.split_once("/*").map_or(start, |(text, _remark)| text);
        match (text, self.word.number()) {
            ("", Some(number)) => OperandKind::Integer(number),
            ("-", Some(number)) => OperandKind::Integer(-number),
            _ if let Some(number) = number_in(text) => OperandKind::Integer(number),
            _ if let Ok(number) = text.parse() => OperandKind::Float(number),
            (_, number) if self.slot.is_modifier => {
                let (name, value) = text.split_once([':', '(']).unwrap_or((text, ""));
                let value = if value.is_empty() { number } else { number_in(value.trim_end_matches(')')) };
                OperandKind::Modifier { name, value }
            }
            _ => OperandKind::Named,
        }
    }

    /// Whether it is a source.
    pub fn is_read(&self) -> bool {
        self.slot.is_read
    }

    /// Whether it is a destination. An accumulator is both.
    pub fn is_written(&self) -> bool {
        self.slot.is_written
    }

    /// Whether its sign is flipped, after [`is_absolute`](Self::is_absolute).
    pub fn is_negated(&self) -> bool {
        self.bits & self.slot.negative != 0
    }

    /// Whether its sign is cleared.
    pub fn is_absolute(&self) -> bool {
        self.bits & self.slot.absolute != 0
    }

    /// Whether the part of it that SDWA selects is sign-extended.
    pub fn is_sign_extended(&self) -> bool {
        self.bits & self.slot.sign_extended != 0
    }

    /// A minus before a number would make another constant of it.
    fn is_number(&self) -> bool {
        self.word.start().bytes().next().is_none_or(|first| first == b'-' || first.is_ascii_digit())
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = match (self.is_negated(), self.is_absolute()) {
            _ if self.is_sign_extended() => ("sext(", ")"),
            (false, false) => return self.word.fmt(formatter),
            (false, true) => ("|", "|"),
            (true, true) => ("-|", "|"),
            (true, false) if self.is_number() => ("neg(", ")"),
            (true, false) => ("-", ""),
        };
        write!(formatter, "{open}{}{close}", self.word)
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Instruction {
    /// Its operands and then its modifiers, in the order of its text. There are none if its opcode is not known.
    ///
    /// Reserved bits are ignored, and a field whose value means nothing is left out. Lane masks are those of the
    /// generation's usual wave size.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<> {
        let (slots, dwords) = self
            .template()
            .map_or((&[][..], Dwords::default()), |(template, dwords)| (&template.slots, dwords));
        slots.iter().filter_map(move |slot| Operand::new(slot, dwords))
    }
}
