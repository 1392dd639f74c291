//! Finds the words of a variant that are no registers: constants, offsets and modifiers.

use std::collections::BTreeSet;

use super::bits::{each_bit, largest, span, with};
use super::lookups::{Entry, Lookup};
use super::numbers;
use super::shapes::{Learned, Variant};
use super::words::{listed, name, punctuation, words};

/// Every value of a field is tried up to this many bits.
const WIDEST_SWEPT: u32 = 11;
/// As an inline constant, which LLVM takes some constants for.
const MINUS_TEN: u64 = 0xca;
/// The words that `wavetap-isa` has code for, as they have too many values for a table.
const SPELLED_BY_CODE: [(&str, &str); 2] = [("offset:swizzle(", "swizzle"), ("dpp8:", "dpp8")];

/// Bits that make one word together, or a few that stand side by side.
#[derive(Default)]
struct Setting {
    field: u128,
    /// Its place, if it is in the list of operands.
    position: Option<usize>,
    /// Otherwise, the names of the modifiers that it was seen to make.
    names: BTreeSet<String>,
}

/// A place among the modifiers.
#[derive(Clone, Copy, PartialEq)]
enum Modifier<'a> {
    Fixed(&'a str),
    Setting(usize),
}

pub struct Settings<'a> {
    variant: &'a Variant<'a>,
    usual: &'a [&'a str],
    /// How many words are known by their place. The rest are known by their names.
    positions: usize,
    found: Vec<Setting>,
}

impl<'a> Settings<'a> {
    pub fn new(variant: &'a Variant, usual: &'a [&'a str], positions: usize) -> Self {
        Self { variant, usual, positions, found: Vec::new() }
    }

    pub fn note_position(&mut self, bit: u128, position: usize) {
        let setting = Setting { field: bit, position: Some(position), ..Setting::default() };
        self.merge(setting, |other| other.position == Some(position));
    }

    /// Takes in the words that there are with a bit flipped.
    pub fn note_modifiers(&mut self, bit: u128, flipped: &[&str]) {
        let (usual, flipped) = (self.tail(self.usual), self.tail(flipped));
        let changed =
            usual.iter().chain(flipped).filter(|word| usual.contains(word) != flipped.contains(word));
        let names: BTreeSet<_> = changed.map(|word| name(word).to_owned()).collect();
        if !names.is_empty() {
            let setting = Setting { field: bit, position: None, names: names.clone() };
            self.merge(setting, |other| !other.names.is_disjoint(&names));
        }
    }

    /// Makes one setting of each cluster, with its bits that do nothing valid when flipped alone. Gives all their bits.
    pub fn join_clusters(&mut self, reserved: u128, free: u128) -> u128 {
        for &cluster in &self.variant.layout.clusters {
            if let Some(position) = self.found.iter().find(|it| it.field & cluster != 0).map(|it| it.position)
            {
                let added = if cluster.count_ones() <= WIDEST_SWEPT { free } else { reserved };
                let setting = Setting { field: cluster & added, position, ..Setting::default() };
                self.merge(setting, |other| other.field & cluster != 0 && other.position == position);
            }
        }
        // LLVM takes some values of a long constant for inline constants, which hides the bit that makes them.
        for setting in self.found.iter_mut().filter(|setting| setting.field.count_ones() > 16) {
            setting.field = span(setting.field) & free;
        }
        self.found.iter().fold(0, |all, setting| all | setting.field)
    }

    /// The words that are known by their names.
    fn tail<'w>(&self, words: &'w [&'w str]) -> &'w [&'w str] {
        words.get((self.positions + listed(words)).saturating_sub(listed(self.usual))..).unwrap_or_default()
    }

    fn merge(&mut self, mut setting: Setting, belongs: impl Fn(&Setting) -> bool) {
        for other in self.found.extract_if(.., |other| belongs(other)) {
            setting.field |= other.field;
            setting.names.extend(other.names);
        }
        self.found.push(setting);
    }

    pub fn slot_at(&self, learned: &mut Learned, position: usize) -> Option<String> {
        let setting = self.found.iter().find(|setting| setting.position == Some(position))?;
        let (before, _, after) = punctuation(self.usual[position]);
        Some(format!("{}\to\t{before}\t{after}", self.lookup(learned, setting)))
    }

    pub fn modifier_slots(&self, learned: &mut Learned) -> Vec<String> {
        let lookup = |modifier| match modifier {
            Modifier::Fixed(word) => learned.lines.constant(Entry::Text(word.into())),
            Modifier::Setting(index) => self.lookup(learned, &self.found[index]),
        };
        self.order().into_iter().map(lookup).map(|lookup| lookup.to_string()).collect()
    }

    /// The order in which LLVM prints the modifiers. Some exclude each other, so it may take several looks.
    fn order(&self) -> Vec<Modifier<'a>> {
        let settings = || (0..self.found.len()).filter(|&index| self.found[index].position.is_none());
        let mut order = self.modifiers(self.showing(settings()));
        for missing in settings() {
            if !order.contains(&Modifier::Setting(missing)) {
                let seen = self.modifiers(self.showing([missing].into_iter().chain(settings())));
                let earlier = seen.iter().take_while(|&&it| it != Modifier::Setting(missing));
                let place = earlier.filter_map(|it| order.iter().position(|other| other == it)).max();
                order.insert(place.map_or(0, |place| place + 1), Modifier::Setting(missing));
            }
        }
        order
    }

    /// Bits with which as many of these settings as possible are printed.
    fn showing(&self, settings: impl Iterator<Item = usize>) -> u128 {
        settings.fold(self.variant.bits, |bits, index| {
            let mut candidates =
                [bits].into_iter().chain(each_bit(self.found[index].field).map(|bit| bits ^ bit));
            candidates.find(|&bits| self.modifiers(bits).contains(&Modifier::Setting(index))).unwrap_or(bits)
        })
    }

    fn modifiers(&self, bits: u128) -> Vec<Modifier<'a>> {
        let text = self.variant.text(bits).unwrap_or_default();
        let mut modifiers = Vec::new();
        for &word in self.tail(&words(&text)) {
            let setting = self.found.iter().position(|setting| setting.names.contains(name(word)));
            let fixed = || self.usual.iter().find(|usual| **usual == word).map(|word| Modifier::Fixed(word));
            modifiers
                .extend(setting.map(Modifier::Setting).or_else(fixed).filter(|it| !modifiers.contains(it)));
        }
        modifiers
    }

    fn spelling(&self, setting: &Setting, bits: u128) -> Option<String> {
        let text = self.variant.text(bits)?;
        let words = words(&text);
        if let Some(position) = setting.position {
            return Some(punctuation(words.get(position)?).1.to_owned());
        }
        let is_usual =
            |word: &str| self.usual[self.positions..].iter().any(|usual| name(usual) == name(word));
        let own = self.tail(&words).iter().filter(|it| setting.names.contains(name(it)) || !is_usual(it));
        Some(own.copied().collect::<Vec<_>>().join(" "))
    }

    fn lookup(&self, learned: &mut Learned, setting: &Setting) -> Lookup {
        let (bits, field) = (self.variant.bits, setting.field);
        let spelling = |bits| self.spelling(setting, bits);
        let flips = [0, field, with(0, field, MINUS_TEN)]
            .into_iter()
            .chain(each_bit(field).take(WIDEST_SWEPT as usize));
        let samples = format!("{field:x} {:?}", flips.map(|flip| spelling(bits ^ flip)).collect::<Vec<_>>());
        if let Some((_, code)) = SPELLED_BY_CODE.iter().find(|(start, _)| samples.contains(start)) {
            return learned.lines.sparse(field, vec![(0, Entry::Format((*code).into()))]);
        }
        learned.lookup(samples, |learned| {
            if field.count_ones() > WIDEST_SWEPT {
                return numbers::lookup(&mut learned.lines, bits, field, &spelling);
            }
            let entries: Vec<_> =
                (0..=largest(field)).map(|value| spelling(with(bits, field, value)).into()).collect();
            learned.lines.dense(field, &entries)
        })
    }
}
