//! Strict validity: the reserved bits and operand values that LLVM accepts, from generated tables.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use wavetap_core::{Generation, Target};

use crate::encoding::{Bits, ENCODINGS};
use crate::table::{INSTRUCTION_SETS, instruction_set};
use crate::{Encoding, Instruction};

impl Instruction {
    /// Whether LLVM 22 decodes it for the target that it was decoded for: its opcode is known, its
    /// reserved bits are clear and its operands exist. On gfx1250 only the opcode is judged.
    pub fn is_valid(&self, target: Target) -> bool {
        let text = match target.generation() {
            Generation::Gfx9 => include_str!("../tables/gfx9-operands.txt"),
            Generation::Gfx10 => include_str!("../tables/gfx10-operands.txt"),
            Generation::Gfx11 => include_str!("../tables/gfx11-operands.txt"),
            Generation::Gfx12 => include_str!("../tables/gfx12-operands.txt"),
            _ => return self.is_known(),
        };
        static RULES: [OnceLock<Rules>; INSTRUCTION_SETS.len()] = [const { OnceLock::new() }; _];
        let index = instruction_set(target);
        let rules = RULES[index].get_or_init(|| Rules::parse(INSTRUCTION_SETS[index].1, text));
        let own = rules.by_opcode.get(&(self.encoding(), self.opcode().into()));
        let bits = self.canonical_bits();
        own.is_some_and(|own| own.iter().any(|&rule| rules.all[rule].admits(bits)))
    }

    /// LLVM reads gfx9's `v_fma_mix` words on later chips too, and judges them as those chips' own.
    fn canonical_bits(&self) -> Bits {
        let bits = [96, 64, 32, 0].iter().fold(0, |bits, &low| bits << 32 | u128::from(self.bits(low, 32)));
        let is_alias = self.generation() > Generation::Gfx9 && self.bits(23, 9) == 0x1a7;
        Bits(if is_alias && self.encoding() == Encoding::Vop3p {
            bits & !(0x1ff << 23) | 0xcc << 24
        } else {
            bits
        })
    }
}

#[derive(Default)]
struct Rules {
    all: Vec<Rule>,
    by_opcode: HashMap<(Encoding, u32), Vec<usize>>,
}

/// One valid form of some opcodes.
struct Rule {
    mask: u128,
    value: u128,
    fields: Vec<Field>,
}

struct Field {
    /// Each run's lowest bit and width, least significant first.
    runs: Vec<(u32, u32)>,
    values: Vec<RangeInclusive<u32>>,
}

impl Rules {
    fn parse(chip: &str, text: &str) -> Self {
        let mut rules = Self::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let mut columns = line.split(' ');
            let [name, chips, opcodes, mask, value] = [(); 5].map(|()| columns.next().unwrap_or_default());
            if chips != "*" && !chips.split(',').any(|name| name == chip) {
                continue;
            }
            let (encoding, ..) =
                ENCODINGS.iter().find(|known| known.1 == name).expect("a generated encoding is known");
            for opcode in ranges(opcodes).flatten() {
                rules.by_opcode.entry((*encoding, opcode)).or_default().push(rules.all.len());
            }
            let [mask, value] =
                [mask, value].map(|hex| u128::from_str_radix(hex, 16).expect("a generated mask is hex"));
            rules.all.push(Rule { mask, value, fields: columns.map(Field::parse).collect() });
        }
        rules
    }
}

impl Rule {
    fn admits(&self, bits: Bits) -> bool {
        bits.0 & self.mask == self.value && self.fields.iter().all(|field| field.admits(bits))
    }
}

impl Field {
    fn parse(text: &str) -> Self {
        let (runs, values) = text.split_once('=').expect("a generated field has values");
        Self {
            runs: runs.split('+').map(|run| numbers(run, ':')).collect(),
            values: ranges(values).collect(),
        }
    }

    fn admits(&self, bits: Bits) -> bool {
        let value =
            self.runs.iter().rev().fold(0, |value, &(low, width)| value << width | bits.get(low, width));
        self.values.iter().any(|range| range.contains(&value))
    }
}

fn ranges(text: &str) -> impl Iterator<Item = RangeInclusive<u32>> {
    text.split_terminator(',').map(|range| numbers(range, '-')).map(|(first, last)| first..=last)
}

/// The numbers around a separator, or one number twice.
fn numbers(text: &str, separator: char) -> (u32, u32) {
    let (first, second) = text.split_once(separator).unwrap_or((text, text));
    [first, second].map(|number| number.parse().expect("a generated number is decimal")).into()
}
