//! Tables from the value of a field to a word.
//!
//! An entry starts with the first value that it holds for, and holds up to the next entry's. Then comes:
//!
//! | Entry | Meaning |
//! |---|---|
//! | `=text` | That text, which may be empty |
//! | `+step/period=v[{4:7}]` | Text whose numbers grow by `step` for every `period` values |
//! | `%xff=offset:{}` | The field `ff` in decimal (`d`) or hex (`x`); in upper case, with a sign |
//! | `%dpp8`, `%swizzle` | Spelled by the `patterns` module |
//! | `>lookup` | Look further |
//! | `!`, `?` | LLVM rejects the value; LLVM accepts it, but its text is not known |

use std::fmt;

use super::{Index, Line, decimal, hex, patterns};
use crate::registers::Registers;

/// Fields of this many bits are literals.
const LITERAL_WIDTH: u32 = 32;

pub(super) type Table = Vec<(u64, Entry)>;

pub(super) struct Lookup {
    field: u128,
    /// Only the number, as most tables that an entry leads to are never needed.
    table: usize,
    index: &'static Index,
}

pub(super) enum Entry {
    Missing(Missing),
    Nested(Lookup),
    Spelling(Spelling),
}

/// Why bits make no word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    Invalid,
    Unknown,
}

pub(super) struct Spelling {
    before: &'static str,
    number: Number,
    after: &'static str,
    /// What the entry's first value names.
    registers: Option<Registers>,
}

#[derive(Clone, Copy)]
enum Number {
    None,
    Counting { first: u64, span: Option<u64>, step: u64, period: u64 },
    Field { field: u128, is_hex: bool, is_signed: bool },
    Dpp8,
    Swizzle,
}

/// What a table gives for one instruction.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    spelling: &'static Spelling,
    /// The number that it shows.
    number: i128,
    /// The dwords after the instruction, if it stands for them.
    pub literal: Option<u64>,
}

/// The bits of a field, gathered from the lowest up.
fn gather(bits: u128, mut field: u128) -> u64 {
    let (mut value, mut filled) = (0, 0);
    while field != 0 {
        let low = field.trailing_zeros();
        let width = (field >> low).trailing_ones();
        let run = !u128::MAX.unbounded_shl(width);
        value |= ((bits >> low & run) as u64).unbounded_shl(filled);
        field ^= run << low;
        filled += width;
    }
    value
}

impl Lookup {
    pub fn parse(index: &'static Index, text: &str) -> Self {
        let (field, table) = text.split_once(':').expect("a generated lookup has a table");
        Self { field: hex(field), table: decimal(table) as usize, index }
    }

    pub fn word(&self, bits: u128) -> Result<Word, Missing> {
        let value = gather(bits, self.field);
        let table = table(self.index, &self.index.tables[self.table]);
        let (start, entry) = &table[table.partition_point(|&(start, _)| start <= value) - 1];
        let mut word = match entry {
            Entry::Missing(missing) => return Err(*missing),
            Entry::Nested(lookup) => lookup.word(bits)?,
            Entry::Spelling(spelling) => {
                let number = match spelling.number {
                    Number::None => 0,
                    Number::Counting { first, step, period, .. } => {
                        (first + (value - start) / period * step).into()
                    }
                    Number::Field { field, is_signed, .. } => {
                        let (number, width) = (i128::from(gather(bits, field)), field.count_ones());
                        if is_signed { number - (number >> (width - 1) << width) } else { number }
                    }
                    Number::Dpp8 | Number::Swizzle => value.into(),
                };
                Word { spelling, number, literal: None }
            }
        };
        if self.field.count_ones() >= LITERAL_WIDTH {
            word.literal = Some(value);
        }
        Ok(word)
    }
}

pub(super) fn table(index: &'static Index, line: &'static Line<Table>) -> &'static Table {
    line.get(|columns| columns.split('\t').map(|text| entry(index, text)).collect())
}

fn entry(index: &'static Index, text: &'static str) -> (u64, Entry) {
    let (start, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or_default());
    let (kind, rest) = rest.split_at(1);
    let spelling = |before, number, after| Spelling { before, number, after, registers: None };
    let spelling = match (kind, rest) {
        ("!", _) => return (decimal(start), Entry::Missing(Missing::Invalid)),
        ("?", _) => return (decimal(start), Entry::Missing(Missing::Unknown)),
        (">", _) => return (decimal(start), Entry::Nested(Lookup::parse(index, rest))),
        ("=", _) => Spelling { registers: registers(rest), ..spelling(rest, Number::None, "") },
        ("%", "dpp8") => spelling("dpp8:", Number::Dpp8, ""),
        ("%", "swizzle") => spelling("offset:", Number::Swizzle, ""),
        _ => {
            let mut parts = rest.splitn(4, ['=', '{', '}']);
            let [how, before, numbers, after] = [(); 4].map(|()| parts.next().unwrap_or_default());
            if let Some((step, period)) = how.split_once('/') {
                let (first, last) = numbers.split_once(':').map_or((numbers, None), |(a, b)| (a, Some(b)));
                let (first, step, period) = (decimal(first), decimal(step), decimal(period));
                let number =
                    Number::Counting { first, span: last.map(|last| decimal(last) - first), step, period };
                let registers = registers(&format!("{before}{numbers}{after}"));
                Spelling { registers, ..spelling(before, number, after) }
            } else {
                let (style, field) = how.split_at(1);
                let (is_hex, is_signed) = (matches!(style, "x" | "X"), matches!(style, "D" | "X"));
                spelling(before, Number::Field { field: hex(field), is_hex, is_signed }, after)
            }
        }
    };
    (decimal(start), Entry::Spelling(spelling))
}

/// LLVM puts the bars of `v_cndmask_b32_dpp`'s second source around its `vcc` too, so there they are in the table.
fn registers(word: &str) -> Option<Registers> {
    Registers::parse(word.trim_start_matches(['-', '|']))
}

impl Word {
    /// A modifier at its default is not printed.
    pub fn is_empty(&self) -> bool {
        match self.spelling.number {
            Number::None => self.spelling.before.is_empty(),
            Number::Swizzle => self.number == 0,
            _ => false,
        }
    }

    /// Its text up to the number that varies, or all of it.
    pub fn start(&self) -> &'static str {
        self.spelling.before
    }

    /// The number that follows its [`start`](Self::start).
    pub fn number(&self) -> Option<i64> {
        (!matches!(self.spelling.number, Number::None)).then_some(self.number as i64)
    }

    pub fn registers(&self) -> Option<Registers> {
        let registers = self.spelling.registers?;
        match self.spelling.number {
            Number::Counting { first, .. } => Some(registers.moved((self.number as u64 - first) as u16)),
            _ => Some(registers),
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.number < 0 { "-" } else { "" }, self.number.unsigned_abs() as u64);
        out.write_str(self.spelling.before)?;
        match self.spelling.number {
            Number::None => return Ok(()),
            Number::Counting { span: Some(span), .. } => write!(out, "{size}:{}", size + span)?,
            Number::Counting { .. } => write!(out, "{size}")?,
            Number::Field { is_hex: true, .. } => write!(out, "{sign}{size:#x}")?,
            Number::Field { .. } => write!(out, "{sign}{size}")?,
            Number::Dpp8 => patterns::dpp8(out, size)?,
            Number::Swizzle => patterns::swizzle(out, size)?,
        }
        out.write_str(self.spelling.after)
    }
}
