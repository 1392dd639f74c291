//! The generated tables that say which bits make each word of an instruction's text.
//!
//! A family's file has four kinds of numbered line, with tabs between columns. A line is parsed when it is first
//! needed. A field is the hex mask of its bits, and a lookup is `field:table`.
//!
//! | Line | Columns |
//! |---|---|
//! | `shape` | The templates of an opcode. The first whose guard fits applies |
//! | `template` | The guard's bits, the reserved bits, those of them that llvm-objdump lets pass, the value of all these, implicit reads, implicit writes, the slots |
//! | `slot` | A modifier has only a lookup. An operand adds its role (`r`, `w`, `rw` or `o` for neither; with `5`, the field is two dwords further on) and the punctuation before and after it. A register adds its `neg`, `abs` and `sext` bits, and its count in a wave of 64 lanes if that differs |
//! | `table` | Entries, which the `lookup` module describes |

mod lookup;
mod patterns;

use std::sync::OnceLock;

use self::lookup::{Lookup, Table};
pub(crate) use self::lookup::{Missing, Word};
use crate::RegisterSet;
use crate::registers::Registers;

/// The bits of an instruction. Only gfx10's images with a long list of addresses have a fifth dword.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dwords {
    pub first_four: u128,
    pub fifth: u32,
}

/// The file of one family.
pub(crate) struct Syntax {
    text: &'static str,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    shapes: Vec<Line<Vec<&'static Template>>>,
    templates: Vec<Line<Template>>,
    slots: Vec<Line<Slot>>,
    tables: Vec<Line<Table>>,
}

struct Line<T> {
    columns: &'static str,
    parsed: OnceLock<Box<T>>,
}

impl<T> Line<T> {
    fn new(columns: &'static str) -> Self {
        Self { columns, parsed: OnceLock::new() }
    }

    fn get(&self, parse: impl FnOnce(&'static str) -> T) -> &T {
        self.parsed.get_or_init(|| Box::new(parse(self.columns)))
    }
}

/// The words of one variant of an opcode.
pub(crate) struct Template {
    guard: u128,
    reserved: u128,
    tolerated: u128,
    value: u128,
    pub implicit_reads: RegisterSet,
    pub implicit_writes: RegisterSet,
    pub slots: Vec<&'static Slot>,
}

/// A place in the text.
pub(crate) struct Slot {
    lookup: Lookup,
    is_in_fifth_dword: bool,
    pub is_modifier: bool,
    pub is_read: bool,
    pub is_written: bool,
    pub before: &'static str,
    pub after: &'static str,
    pub negative: u128,
    pub absolute: u128,
    pub sign_extended: u128,
    pub count_in_wave64: Option<u8>,
}

impl Syntax {
    pub const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    /// The template for an instruction whose opcode has this shape.
    pub fn template(&'static self, shape: u16, bits: u128) -> Option<&'static Template> {
        let index = self.index.get_or_init(|| Index::parse(self.text));
        let parse = |columns: &str| columns.split_whitespace().map(|number| index.template(number)).collect();
        let templates = index.shapes.get(usize::from(shape))?.get(parse);
        templates.iter().copied().find(|template| (bits ^ template.value) & template.guard == 0)
    }
}

impl Index {
    fn parse(text: &'static str) -> Self {
        let mut index = Self::default();
        for (heading, columns) in text.lines().filter_map(|line| line.split_once('\t')) {
            match heading.trim_end_matches(|c: char| c.is_ascii_digit()) {
                "shape " => index.shapes.push(Line::new(columns)),
                "template " => index.templates.push(Line::new(columns)),
                "slot " => index.slots.push(Line::new(columns)),
                _ => index.tables.push(Line::new(columns)),
            }
        }
        index
    }

    fn template(&'static self, number: &str) -> &'static Template {
        self.templates[decimal(number) as usize].get(|line| {
            let [guard, reserved, tolerated, value, reads, writes, slots] = columns(line);
            let implicit =
                |names: &str| names.split(' ').filter_map(Registers::parse).map(RegisterSet::from).collect();
            Template {
                guard: hex(guard),
                reserved: hex(reserved),
                tolerated: hex(tolerated),
                value: hex(value),
                implicit_reads: implicit(reads),
                implicit_writes: implicit(writes),
                slots: slots.split_whitespace().map(|number| self.slot(number)).collect(),
            }
        })
    }

    fn slot(&'static self, number: &str) -> &'static Slot {
        self.slots[decimal(number) as usize].get(|line| {
            let [lookup, role, before, after, negative, absolute, sign_extended, wave64] = columns(line);
            Slot {
                lookup: Lookup::parse(self, lookup),
                is_in_fifth_dword: role.contains('5'),
                is_modifier: role.is_empty(),
                is_read: role.contains('r'),
                is_written: role.contains('w'),
                before,
                after,
                negative: hex(negative),
                absolute: hex(absolute),
                sign_extended: hex(sign_extended),
                count_in_wave64: wave64.parse().ok().filter(|&count| count > 0),
            }
        })
    }
}

impl Template {
    pub fn has_reserved_bits_right(&self, dwords: Dwords) -> bool {
        (dwords.first_four ^ self.value) & self.reserved == 0
    }

    pub fn is_printable(&self, dwords: Dwords) -> bool {
        (dwords.first_four ^ self.value) & self.reserved & !self.tolerated == 0
    }
}

impl Slot {
    pub fn word(&self, dwords: Dwords) -> Result<Word, Missing> {
        self.lookup.word(if self.is_in_fifth_dword {
            u128::from(dwords.fifth) << 64
        } else {
            dwords.first_four
        })
    }
}

/// Columns that a line lacks are empty.
fn columns<const N: usize>(line: &str) -> [&str; N] {
    let mut columns = line.split('\t');
    [(); N].map(|()| columns.next().unwrap_or_default())
}

fn decimal(text: &str) -> u64 {
    text.parse().expect("a generated number is decimal")
}

fn hex(text: &str) -> u128 {
    if text.is_empty() { 0 } else { u128::from_str_radix(text, 16).expect("a generated mask is hex") }
}

#[cfg(test)]
mod tests {
    use wavetap_core::Target;

    use super::*;
    use crate::family::Family;

    /// A line that did not parse would panic on some rare instruction.
    #[test]
    fn every_line_parses_and_all_tables_stay_under_three_megabytes() {
        let mut generations: Vec<_> = Target::all().map(Target::generation).collect();
        generations.sort();
        generations.dedup();
        let mut bytes = 0;
        for family in generations.into_iter().map(|generation| Family::of(generation).unwrap()) {
            family.syntax.template(0, 0);
            let index = family.syntax.index.get().unwrap();
            for shape in 0..index.shapes.len() {
                family.syntax.template(shape as u16, 0);
            }
            assert!(index.templates.iter().all(|line| line.parsed.get().is_some()));
            assert!(index.tables.iter().all(|line| lookup::table(index, line)[0].0 == 0));
            bytes += family.syntax.text.len() + family.opcodes.len();
        }
        assert!(bytes < 3_000_000, "{bytes}");
    }
}
