use wavetap_core::Generation::{Gfx9, Gfx10, Gfx11};

use crate::{Class, Encoding, Instruction, mnemonic_of, starts_with_any};

/// What a memory instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Brings data into registers. Samples, ray intersections and LDS permutes count as loads.
    Load,
    /// Copies from memory into LDS, past the registers.
    LoadToLds,
    /// Writes to memory or LDS.
    Store,
    /// An atomic operation whose result is dropped.
    Atomic,
    /// An atomic operation that returns the old value.
    AtomicReturn,
}

impl Access {
    /// The access of an instruction's text, with its operands. `None` as for [`Instruction::access`].
    pub fn of_text(text: &str) -> Option<Self> {
        let modifiers = || text.split_ascii_whitespace().skip(1);
        let returns = modifiers().any(|word| matches!(word, "glc" | "sc0") || word.ends_with("_RETURN"));
        let to_lds = modifiers().any(|word| word == "lds");
        Some(Self::of_mnemonic(mnemonic_of(text))?.modified(returns, to_lds))
    }

    pub(crate) fn of_instruction(instruction: &Instruction) -> Option<Self> {
        let access = instruction.class().is_memory().then(|| Self::of_mnemonic(instruction.mnemonic()))??;
        let is_set = |bit: Option<u32>| bit.is_some_and(|bit| instruction.bits(bit, 1) != 0);
        Some(access.modified(is_set(return_bit(instruction)), is_set(lds_bit(instruction))))
    }

    fn modified(self, returns: bool, to_lds: bool) -> Self {
        match self {
            Self::Atomic if returns => Self::AtomicReturn,
            Self::Load if to_lds => Self::LoadToLds,
            _ => self,
        }
    }

    fn of_mnemonic(mnemonic: &str) -> Option<Self> {
        let has = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
        match Class::of_mnemonic(mnemonic) {
            class if !class.is_memory() || has(&["unknown"]) => None,
            Class::Lds => Self::of_lds(mnemonic.split_once('_')?.1),
            _ if has(&["_atomic"]) => Some(Self::Atomic),
            _ if has(&["_store"]) => Some(Self::Store),
            _ if has(&["_load_lds", "_to_lds"]) => Some(Self::LoadToLds),
            _ if has(&["_load", "_sample", "_gather", "_get_", "_bvh", "time"]) => Some(Self::Load),
            _ => None,
        }
    }

    fn of_lds(operation: &str) -> Option<Self> {
        let starts = |prefixes: &[&str]| starts_with_any(operation, prefixes);
        if starts(&["nop", "gws_"]) {
            None
        } else if operation.contains("_rtn") || starts(&["append", "consume", "ordered_count"]) {
            Some(Self::AtomicReturn)
        } else if starts(&["read", "load", "param", "direct", "swizzle", "permute", "bpermute"]) {
            Some(Self::Load)
        } else if starts(&["write", "store"]) {
            Some(Self::Store)
        } else {
            Some(Self::Atomic)
        }
    }
}

/// The bit that makes an atomic return its result.
fn return_bit(instruction: &Instruction) -> Option<u32> {
    match (instruction.generation(), instruction.encoding()) {
        (_, Encoding::Ds) => None,
        (Gfx11, _) | (Gfx9 | Gfx10, Encoding::Buffer) => Some(14),
        (Gfx9 | Gfx10, Encoding::Image) => Some(13),
        (Gfx9 | Gfx10, _) => Some(16),
        _ => Some(52),
    }
}

/// The bit that sends a load's data to LDS. gfx9's scratch loads are left out: on MI300 it enables their address.
fn lds_bit(instruction: &Instruction) -> Option<u32> {
    match (instruction.generation(), instruction.encoding()) {
        (Gfx9 | Gfx10, Encoding::Buffer) => Some(16),
        (Gfx9 | Gfx10, Encoding::Global) | (Gfx10, Encoding::Scratch) => Some(13),
        _ => None,
    }
}
