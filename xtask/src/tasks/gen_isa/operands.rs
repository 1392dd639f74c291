//! Finds the words of a variant that name registers, and what every value of their fields stands for.

use std::fmt::Write;

use super::bits::{field, get, largest, with};
use super::layouts::Layout;
use super::lookups::{Entry, Lookup};
use super::numbers;
use super::shapes::{Learned, Variant};
use super::words::{Numbered, listed, punctuation, words};

/// Values that tell the kinds of operand apart: registers of each bank, odd ones, the last ones, constants.
const TELLING: [u64; 17] = [1, 2, 25, 31, 63, 106, 124, 125, 126, 128, 235, 240, 248, 253, 257, 384, 511];
/// The same for literals.
const TELLING_LITERALS: [u64; 6] = [0x8765_4321, 0xfff0, 0x3c00, 0x3f80, 0x3f80_0000, 0x3ff0_0000];
const ONE_HALF: u64 = 240;
const LITERAL: u64 = 255;
const LITERAL64: u64 = 254;

#[derive(Default)]
pub struct Operand {
    /// Which word it is.
    pub position: usize,
    pub field: u128,
    /// Other bits that choose its bank, half or width.
    selectors: u128,
    /// The bits that make it negative, absolute and sign-extended.
    modifiers: [u128; 3],
    is_read: bool,
    is_written: bool,
}

pub fn find(variant: &Variant, usual: &[&str]) -> Vec<Operand> {
    let (mut operands, mut free) = (Vec::new(), variant.free());
    for &field in &variant.layout.registers {
        if field & !free != 0 {
            continue;
        }
        // SDWA's compares only have a register of their own with the top bit set.
        let starts = [get(variant.bits, field), largest(field) / 2 + 1];
        let found = starts.into_iter().find_map(|start| in_field(variant, usual, field, start));
        free &= !found.as_ref().map_or(0, |_| field);
        operands.extend(found.into_iter().flatten());
    }
    operands
}

/// The words that name another register when the field changes.
fn in_field(variant: &Variant, usual: &[&str], field: u128, start: u64) -> Option<Vec<Operand>> {
    let describe = |change| variant.llvm.describe(with(variant.bits, field, start ^ change));
    let (first, second) = (describe(8)?, describe(16)?);
    let (first_words, second_words) = (words(&first.text), words(&second.text));
    let register = |words: &[&str], at: usize| Some(Numbered::register(punctuation(words.get(at)?).1)?.first);
    let differs = |&at: &usize| {
        register(&first_words, at).zip(register(&second_words, at)).is_some_and(|(a, b)| a != b)
    };
    let (is_read, is_written) = (first.reads != second.reads, first.writes != second.writes);
    let operand = |position| Operand { field, ..Operand::fixed(position, is_read, is_written) };
    Some((0..usual.len()).filter(differs).map(operand).collect::<Vec<_>>()).filter(|found| !found.is_empty())
}

impl Operand {
    pub fn fixed(position: usize, is_read: bool, is_written: bool) -> Self {
        Self { position, is_read, is_written, ..Self::default() }
    }

    /// Takes in that a bit turns the word `usual` into `flipped`.
    pub fn note(&mut self, bit: u128, usual: &str, flipped: &str) {
        let (usual, flipped) = (punctuation(usual).1, punctuation(flipped).1);
        let modified = [format!("-{usual}"), format!("|{usual}|"), format!("sext({usual})")];
        match modified.iter().position(|word| word == flipped) {
            Some(index) => self.modifiers[index] = bit,
            None => self.selectors |= bit & !self.field,
        }
    }

    /// Adds the bits that only change its width together with others, and gives all that select.
    pub fn join_widths(&mut self, layout: &Layout, free: u128) -> u128 {
        if layout.fits_widths {
            self.selectors =
                if self.position == 0 { layout.widths[0] & free } else { self.selectors & !layout.widths[0] };
        }
        self.selectors |=
            layout.widths.iter().filter(|&width| width & self.selectors != 0).sum::<u128>() & free;
        self.selectors
    }

    pub fn slot(&self, learned: &mut Learned, variant: &Variant, usual: &str) -> String {
        if self.selectors == 0 {
            return self.line(variant, usual, self.values(learned, variant, variant.bits));
        }
        let choices = || (0..=largest(self.selectors)).map(|value| with(variant.bits, self.selectors, value));
        let mut samples = format!("{:x} {}", self.selectors, self.samples(variant, variant.bits));
        samples.extend(choices().map(|bits| format!("{:?}", self.plain_entry(variant, bits))));
        if !variant.layout.fits_widths {
            let constants =
                choices().filter_map(|bits| self.word(variant, with(bits, self.field, ONE_HALF), 0));
            samples.extend(constants);
        }
        let lookup = learned.lookup(samples, |learned| {
            let entries: Vec<_> =
                choices().map(|bits| Entry::Nested(self.values(learned, variant, bits))).collect();
            learned.lines.dense(self.selectors, &entries)
        });
        self.line(variant, usual, lookup)
    }

    /// The slot for another word, whose field lies two dwords further on.
    pub fn slot_in_fifth_dword(&self, learned: &mut Learned, variant: &Variant, word: &str) -> String {
        let (before, _, after) = punctuation(word);
        format!("{}\tr5\t{before}\t{after}", self.values(learned, variant, variant.bits))
    }

    pub fn line(&self, variant: &Variant, usual: &str, lookup: Lookup) -> String {
        let (before, _, after) = punctuation(usual);
        let role = ["o", "r", "w", "rw"][usize::from(self.is_read) + 2 * usize::from(self.is_written)];
        let [negative, absolute, extended] = self.modifiers;
        let wave64 = self.count_in_wave64(variant, usual).unwrap_or(0);
        format!("{lookup}\t{role}\t{before}\t{after}\t{negative:x}\t{absolute:x}\t{extended:x}\t{wave64}")
    }

    /// How many registers it has with 64 lanes, if that makes a difference.
    fn count_in_wave64(&self, variant: &Variant, usual: &str) -> Option<u64> {
        let text = variant.llvm.text_in_wave64(variant.bits)?;
        let word = punctuation(words(&text).get(self.position).filter(|word| **word != usual)?).1;
        if word == "vcc" { Some(2) } else { Some(Numbered::register(word)?.span.unwrap_or(0) + 1) }
    }

    fn word(&self, variant: &Variant, bits: u128, literal_dwords: u32) -> Option<String> {
        let text = variant.text_with_literal(bits, literal_dwords)?;
        Some(punctuation(words(&text).get(self.position)?).1.to_owned())
    }

    /// Where the literal lies that this value names, if it may name one.
    fn literal(&self, variant: &Variant, value: u64) -> Option<u128> {
        let dwords = [LITERAL, LITERAL64].iter().position(|&literal| literal == value)? as u32 + 1;
        let is_source = variant.space.sources.iter().any(|&(low, width)| field(low, width) == self.field);
        (is_source && !variant.is_extended).then(|| field(32 * variant.space.dwords, 32 * dwords))
    }

    fn samples(&self, variant: &Variant, bits: u128) -> String {
        let mut samples = format!("{:x}", self.field);
        let mut add =
            |bits, dwords| write!(samples, " {}", self.word(variant, bits, dwords).unwrap_or_default());
        for value in
            TELLING.into_iter().filter(|&value| value <= largest(self.field)).chain([get(bits, self.field)])
        {
            let _ = add(with(bits, self.field, value), 0);
        }
        for (value, literals) in [(LITERAL, &TELLING_LITERALS[..]), (LITERAL64, &[0x1234_5678 << 32])] {
            for (mask, &literal) in self.literal(variant, value).into_iter().cycle().zip(literals) {
                let _ = add(with(with(bits, self.field, value), mask, literal), mask.count_ones() / 32);
            }
        }
        format!(
            "{samples} {:?}",
            (variant.space.dwords, variant.layout.fits_widths, self.plain_entry(variant, bits))
        )
    }

    /// The table for its field in an instruction that is otherwise like `bits`.
    fn values(&self, learned: &mut Learned, variant: &Variant, bits: u128) -> Lookup {
        learned.lookup(self.samples(variant, bits), |learned| {
            let entry = |value| self.entry(learned, variant, with(bits, self.field, value));
            let entries: Vec<_> = (0..=largest(self.field)).map(entry).collect();
            learned.lines.dense(self.field, &entries)
        })
    }

    fn entry(&self, learned: &mut Learned, variant: &Variant, bits: u128) -> Entry {
        if let Some(mask) = self.literal(variant, get(bits, self.field)) {
            let spelling = |bits| self.word(variant, bits, mask.count_ones() / 32);
            if spelling(bits) != spelling(with(bits, mask, TELLING_LITERALS[0])) {
                return Entry::Nested(numbers::lookup(&mut learned.lines, bits, mask, &spelling));
            }
        }
        // VOPD3 has no literals, and LLVM shows one of the instruction's own dwords for the long one.
        if variant.space.name == "vopd3" && self.field.count_ones() == 9 && get(bits, self.field) == LITERAL64
        {
            return Entry::Unknown;
        }
        // Registers that would run past the last one keep LLVM from fitting the other operands too.
        if variant.layout.fits_widths
            && let Entry::Text(word) = self.plain_entry(variant, with(bits, self.field, 0))
            && let Some(Numbered { before: "v[", span: Some(span), .. }) = Numbered::register(&word)
            && get(bits, self.field) + span > largest(self.field)
        {
            return Entry::Unknown;
        }
        self.plain_entry(variant, bits)
    }

    fn plain_entry(&self, variant: &Variant, bits: u128) -> Entry {
        let Some(text) = variant.text(bits) else { return Entry::Invalid };
        let (usual, words) = (words(&variant.description.text), words(&text));
        let is_kept = |at: usize| at == self.position || words[at] == usual[at];
        // A value that means "no register" has a case of its own, with other words.
        let is_alike = listed(&words) == listed(&usual)
            && (!variant.layout.fits_widths || (0..listed(&usual)).all(is_kept));
        words
            .get(self.position)
            .filter(|_| is_alike)
            .map_or(Entry::Unknown, |word| Entry::Text(punctuation(word).1.into()))
    }
}
