//! Finds how LLVM prints a field that has too many values to try them all.

use std::collections::BTreeMap;

use super::bits::{field, get, largest, span, with};
use super::lookups::{Entry, Lines, Lookup};

/// Values with nothing special about them.
const ORDINARY: [u64; 6] = [
    0x1234_5678_9abc_def1,
    0x6dcb_a987_6543_2a0e,
    0x0f0f_5a5a_3c3c_4c01,
    0x7001_0203_0405_7602,
    0x2468_ace0_1357_9b83,
    0x5555_1111_0001_1d07,
];

/// The inline float constants, which LLVM spells otherwise when they come as literals.
const FLOATS: [f64; 8] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0];
const HALVES: [u64; 8] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400];
const INVERSE_OF_TWO_PI: [u64; 5] = [0x3118, 0x3e22, 0x3e22_f983, 0x3fc4_5f30, 0x3fc4_5f30_6dc9_c882];

/// The text of the word in question for any bits.
pub type Spelling<'a> = &'a dyn Fn(u128) -> Option<String>;

/// A number between fixed text.
struct Format {
    /// `d` and `x` are decimal and hex; in upper case they have a sign.
    style: char,
    shown: u128,
    before: String,
    after: String,
}

impl Format {
    fn number(style: char, shown: u128, bits: u128) -> String {
        let value = get(bits, shown);
        let is_negative = style.is_ascii_uppercase() && value > largest(shown) / 2;
        let (sign, size) = if is_negative { ("-", largest(shown) - value + 1) } else { ("", value) };
        if style.eq_ignore_ascii_case(&'d') { format!("{sign}{size}") } else { format!("{sign}{size:#x}") }
    }

    fn print(&self, bits: u128) -> String {
        format!("{}{}{}", self.before, Self::number(self.style, self.shown, bits), self.after)
    }

    fn entry(&self) -> Entry {
        let Self { style, shown, before, after } = self;
        Entry::Format(format!("{style}{shown:x}={before}{{}}{after}"))
    }

    /// The first format that explains all the samples.
    fn fit(shown: &[u128], samples: &[(u128, Option<String>)]) -> Option<Self> {
        let (bits, text) = &samples[0];
        let mut candidates = shown.iter().flat_map(|&shown| ['d', 'x', 'D', 'X'].map(|style| (style, shown)));
        candidates.find_map(|(style, shown)| {
            let (before, after) = text.as_ref()?.split_once(&Self::number(style, shown, *bits))?;
            let format = Self { style, shown, before: before.into(), after: after.into() };
            samples.iter().all(|(bits, text)| *text == Some(format.print(*bits))).then_some(format)
        })
    }
}

/// What holds for the ordinary values of `varied`.
fn usual(bits: u128, varied: u128, shown: &[u128], spelling: Spelling) -> (Entry, Option<Format>) {
    let samples = ORDINARY.map(|value| bits | with(0, varied, value)).map(|bits| (bits, spelling(bits)));
    let format = Format::fit(shown, &samples);
    let entry = match &format {
        Some(format) => format.entry(),
        None if samples.iter().all(|(_, text)| text.is_none()) => Entry::Invalid,
        None => Entry::Unknown,
    };
    (entry, format)
}

/// The values that may have a spelling of their own.
fn special_values(mask: u128) -> Vec<u64> {
    let near_zero =
        (0..=0xff).chain([largest(mask), 0xffff, 0xffff_ffff].into_iter().flat_map(|top| top - 15..=top));
    let floats = FLOATS.into_iter().flat_map(|float| {
        let (single, double) = (u64::from((float as f32).to_bits()), float.to_bits());
        [single >> 16, single, double >> 32, double]
    });
    let all = near_zero.chain(floats).chain(HALVES).chain(INVERSE_OF_TWO_PI);
    all.filter(|&value| value <= largest(mask)).collect()
}

/// The table for the field `mask` of an instruction that is otherwise like `bits`.
pub fn lookup(lines: &mut Lines, bits: u128, mask: u128, spelling: Spelling) -> Lookup {
    let shown = [span(mask), field(mask.trailing_zeros(), 16)];
    // Negative numbers may be printed otherwise, and so may 64-bit literals that need all their bits.
    let is_long = mask.count_ones() == 64;
    let boundary = if is_long { 1 << 32 } else { largest(mask) / 2 + 1 };
    let below = with(0, mask, boundary - 1);
    let mut lower = usual(bits & !(mask ^ below), below, &shown, spelling);
    let mut upper = usual(bits | mask ^ below, below, &shown, spelling);
    let garbled = with(bits, mask, 0x1234_0005);
    let is_short = mask.count_ones() == 32
        && lower
            .1
            .as_ref()
            .is_some_and(|it| it.shown != mask || spelling(garbled) != Some(it.print(garbled)));
    for (entry, format) in [&mut lower, &mut upper] {
        if let Some(format) = format.as_ref().filter(|_| is_short) {
            *entry = by_low_half(lines, bits, mask, format, spelling);
        }
    }
    if is_long {
        let (round, _) = usual(bits & !mask, mask ^ below, &[mask, mask ^ below], spelling);
        let (other, _) = usual(bits, mask, &[mask], spelling);
        upper = (Entry::Nested(lines.sparse(below, vec![(0, round), (1, other)])), None);
    }
    let defaults = [(0, lower.0), (boundary, upper.0)];
    with_exceptions(lines, mask, &defaults, |value| {
        let bits = with(bits, mask, value);
        let format = if value < boundary { &lower.1 } else { &upper.1 };
        let text = spelling(bits);
        // What `by_low_half` found does not hold where the high half is plain.
        let is_plain = !is_short || (65..=0xff).contains(&value);
        let is_usual = is_plain && format.as_ref().is_some_and(|format| text == Some(format.print(bits)));
        (!is_usual).then(|| text.into())
    })
}

/// A 16-bit operand shows its literal otherwise where the low half alone is an inline constant.
fn by_low_half(lines: &mut Lines, bits: u128, mask: u128, format: &Format, spelling: Spelling) -> Entry {
    let low_half = field(mask.trailing_zeros(), 16);
    Entry::Nested(with_exceptions(lines, low_half, &[(0, format.entry())], |value| {
        let (_, whole) = usual(with(bits, low_half, value), mask ^ low_half, &[mask], spelling);
        whole.map(|whole| whole.entry())
    }))
}

/// A table of `defaults`, each from its value on, but for the special values that have an `exception`.
fn with_exceptions(
    lines: &mut Lines,
    mask: u128,
    defaults: &[(u64, Entry)],
    exception: impl Fn(u64) -> Option<Entry>,
) -> Lookup {
    let mut entries: BTreeMap<_, _> = defaults.iter().cloned().collect();
    for (value, entry) in
        special_values(mask).into_iter().filter_map(|value| Some((value, exception(value)?)))
    {
        entries.insert(value, entry);
        if let Some((_, default)) =
            defaults.iter().rfind(|(start, _)| value < largest(mask) && *start <= value + 1)
        {
            entries.entry(value + 1).or_insert_with(|| default.clone());
        }
    }
    lines.sparse(mask, entries.into_iter().collect())
}
