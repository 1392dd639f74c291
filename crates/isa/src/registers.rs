//! Registers, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};
use std::{array, fmt, iter};

// Operand numbers.
const FLAT_SCRATCH: u8 = 102;
const XNACK_MASK: u8 = 104;
const VCC: u8 = 106;
const FIRST_TTMP: u8 = 108;
const LAST_TTMP: u8 = 123;
const EXEC: u8 = 126;

/// One 32-bit register, or SCC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Register {
    /// By operand number: the SGPRs from 0, `vcc` at 106, the trap handler's from 108, and `exec` at 126.
    Scalar(u8),
    /// A VGPR.
    Vector(u16),
    /// An AGPR.
    Accumulator(u8),
    /// `m0`, whose operand number depends on the generation.
    M0,
    /// The scalar condition code.
    Scc,
}

/// One half of a VGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// `.l`
    Low,
    /// `.h`
    High,
}

/// The registers that one operand names, such as `s[4:7]` or `v3.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Registers {
    /// The first of them.
    pub first: Register,
    /// How many there are.
    pub count: u8,
    /// Which half, for a 16-bit operand from gfx11 on.
    pub half: Option<Half>,
}

impl Registers {
    /// The registers in a word of LLVM's text, which has no sign or other modifier around it.
    pub(crate) fn parse(word: &str) -> Option<Self> {
        let word = word.split_once("/*").map_or(word, |(word, _remark)| word);
        let (word, half) = match word.split_once('.') {
            Some((word, "l")) => (word, Some(Half::Low)),
            Some((word, "h")) => (word, Some(Half::High)),
            _ => (word, None),
        };
        let (first, count) = Self::named(word).or_else(|| Self::numbered(word))?;
        Some(Self { first, count, half })
    }

    fn named(word: &str) -> Option<(Register, u8)> {
        let (pair, part) = match word.split_at_checked(word.len().saturating_sub("_lo".len())) {
            Some((pair, "_lo")) => (pair, Some(0)),
            Some((pair, "_hi")) => (pair, Some(1)),
            _ => (word, None),
        };
        let first = match pair {
            "m0" => return Some((Register::M0, 1)),
            "scc" | "src_scc" => return Some((Register::Scc, 1)),
            "flat_scratch" => FLAT_SCRATCH,
            "xnack_mask" => XNACK_MASK,
            "vcc" | "src_vccz" => VCC,
            "exec" | "src_execz" => EXEC,
            _ => return None,
        };
        Some((Register::Scalar(first + part.unwrap_or(0)), if part.is_some() { 1 } else { 2 }))
    }

    fn numbered(word: &str) -> Option<(Register, u8)> {
        let (bank, numbers) = word.split_at(word.find(|c: char| !c.is_ascii_lowercase())?);
        let (first, last) = match numbers.strip_prefix('[') {
            Some(range) => range.strip_suffix(']')?.split_once(':')?,
            None => (numbers, numbers),
        };
        let (first, last): (u16, u16) = (first.parse().ok()?, last.parse().ok()?);
        let register = match bank {
            "s" => Register::Scalar(first.try_into().ok()?),
            "ttmp" => Register::Scalar(FIRST_TTMP.checked_add(first.try_into().ok()?)?),
            "v" => Register::Vector(first),
            "a" => Register::Accumulator(first.try_into().ok()?),
            _ => return None,
        };
        Some((register, u8::try_from(last.checked_sub(first)?).ok()?.checked_add(1)?))
    }

    /// As many registers, further up in their bank.
    pub(crate) fn moved(self, by: u16) -> Self {
        let first = match self.first {
            Register::Scalar(number) => Register::Scalar(number.saturating_add(by as u8)),
            Register::Vector(number) => Register::Vector(number.saturating_add(by)),
            Register::Accumulator(number) => Register::Accumulator(number.saturating_add(by as u8)),
            single @ (Register::M0 | Register::Scc) => single,
        };
        Self { first, ..self }
    }
}

impl From<Register> for Registers {
    fn from(first: Register) -> Self {
        Self { first, count: 1, half: None }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Registers::from(*self).fmt(formatter)
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bank, first) = match self.first {
            Register::M0 => return formatter.write_str("m0"),
            Register::Scc => return formatter.write_str("scc"),
            Register::Scalar(number) if matches!(number & !1, VCC | EXEC) => {
                let part = if self.count > 1 { "" } else { ["_lo", "_hi"][usize::from(number & 1)] };
                return write!(formatter, "{}{part}", if number < EXEC { "vcc" } else { "exec" });
            }
            Register::Scalar(number @ FIRST_TTMP..=LAST_TTMP) => ("ttmp", u32::from(number - FIRST_TTMP)),
            Register::Scalar(number) => ("s", number.into()),
            Register::Vector(number) => ("v", number.into()),
            Register::Accumulator(number) => ("a", number.into()),
        };
        match (self.count, self.half) {
            (2.., _) => write!(formatter, "{bank}[{first}:{}]", first + u32::from(self.count) - 1),
            (_, None) => write!(formatter, "{bank}{first}"),
            (_, Some(Half::Low)) => write!(formatter, "{bank}{first}.l"),
            (_, Some(Half::High)) => write!(formatter, "{bank}{first}.h"),
        }
    }
}

// Where each kind of register lies among the bits of a set.
const SCALARS: u32 = 0;
const VECTORS: u32 = 128;
const ACCUMULATORS: u32 = VECTORS + 256;
const M0: u32 = ACCUMULATORS + 256;
const SCC: u32 = M0 + 1;
const WORDS: usize = SCC as usize / 64 + 1;

/// A set of registers. The scalar ones go by their operand numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegisterSet([u64; WORDS]);

impl RegisterSet {
    /// No register.
    pub const NONE: Self = Self([0; _]);
    /// Every register.
    pub const ALL: Self = Self::run(0, SCC + 1, 0, u32::MAX);
    /// Both halves of `exec`.
    pub const EXEC: Self = Self::scalars(EXEC as u32, 2);
    /// Both halves of `vcc`.
    pub const VCC: Self = Self::scalars(VCC as u32, 2);
    /// `m0`, on any generation.
    pub const M0: Self = Self::run(M0, SCC, 0, 1);
    /// The scalar condition code.
    pub const SCC: Self = Self::run(SCC, SCC + 1, 0, 1);
    /// The halves of `vcc` and `exec` that a wave of 32 lanes does not use as masks.
    pub(crate) const UPPER_MASKS: Self =
        Self::scalars(VCC as u32 + 1, 1).union(Self::scalars(EXEC as u32 + 1, 1));

    /// `count` scalar registers from operand number `first` on.
    pub const fn scalars(first: u32, count: u32) -> Self {
        Self::run(SCALARS, VECTORS, first, count)
    }

    /// `count` VGPRs from `first` on.
    pub const fn vectors(first: u32, count: u32) -> Self {
        Self::run(VECTORS, ACCUMULATORS, first, count)
    }

    /// `count` AGPRs from `first` on.
    pub const fn accumulators(first: u32, count: u32) -> Self {
        Self::run(ACCUMULATORS, M0, first, count)
    }

    /// A run of the bank that has the bits from `bank` to `limit`.
    const fn run(bank: u32, limit: u32, first: u32, count: u32) -> Self {
        let start = bank.saturating_add(first);
        let end = if start.saturating_add(count) < limit { start + count } else { limit };
        let (mut words, mut index) = ([0; WORDS], start / 64);
        while index < end.div_ceil(64) {
            let base = 64 * index;
            words[index as usize] =
                u64::MAX << start.saturating_sub(base) & !u64::MAX.unbounded_shl(end - base);
            index += 1;
        }
        Self(words)
    }

    const fn union(mut self, other: Self) -> Self {
        let mut index = 0;
        while index < WORDS {
            self.0[index] |= other.0[index];
            index += 1;
        }
        self
    }

    /// Whether the two have a register in common.
    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Whether it has no register.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether it has every register of `other`.
    pub fn contains(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// Its registers, in their order.
    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        iter::from_fn(move || {
            let (word, base) = self.0.iter_mut().zip((0..).step_by(64)).find(|(word, _)| **word != 0)?;
            let bit = base + word.trailing_zeros();
            *word &= *word - 1;
            Some(match bit {
                SCALARS..VECTORS => Register::Scalar(bit as u8),
                VECTORS..ACCUMULATORS => Register::Vector((bit - VECTORS) as u16),
                ACCUMULATORS..M0 => Register::Accumulator((bit - ACCUMULATORS) as u8),
                M0 => Register::M0,
                _ => Register::Scc,
            })
        })
    }

    /// Its registers as operands would name them: neighbours are joined, within one kind.
    fn ranges(self) -> impl Iterator<Item = Registers> {
        let mut registers = self.iter().peekable();
        iter::from_fn(move || {
            let mut range = Registers::from(registers.next()?);
            let starts_kind = |next| matches!(next, Register::Scalar(VCC | FIRST_TTMP | 124 | EXEC));
            while range.count < u8::MAX
                && registers
                    .next_if(|&next| next == range.moved(range.count.into()).first && !starts_kind(next))
                    .is_some()
            {
                range.count += 1;
            }
            Some(range)
        })
    }
}

impl From<Registers> for RegisterSet {
    fn from(Registers { first, count, .. }: Registers) -> Self {
        match first {
            Register::Scalar(first) => Self::scalars(first.into(), count.into()),
            Register::Vector(first) => Self::vectors(first.into(), count.into()),
            Register::Accumulator(first) => Self::accumulators(first.into(), count.into()),
            Register::M0 => Self::M0,
            Register::Scc => Self::SCC,
        }
    }
}

impl From<Register> for RegisterSet {
    fn from(register: Register) -> Self {
        Registers::from(register).into()
    }
}

impl FromIterator<Self> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::union)
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] & !other.0[index]))
    }
}

impl SubAssign for RegisterSet {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// As in `s[4:7], vcc, v2`.
impl fmt::Display for RegisterSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separators = iter::once("").chain(iter::repeat(", "));
        self.ranges()
            .try_for_each(|range| write!(formatter, "{}{range}", separators.next().unwrap_or_default()))
    }
}

impl fmt::Debug for RegisterSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{{{self}}}")
    }
}
