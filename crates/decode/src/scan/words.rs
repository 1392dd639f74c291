//! The fast loop for gfx9, whose tokens are whole 16-bit words.
//!
//! It takes `ISSUE`, `INST` and plain `MISC` tokens. Rather than hop from one to the next, it classes a block
//! of words at once, with the widest vectors that the processor has.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask16x32, u8x64, u16x32, u64x8};
use wavetap_core::Cycle;

use super::Cursor;
use crate::token::{Field, GFX9, gfx9_prefix};

const WORDS: usize = 64;
const LANES: usize = 32;
/// With the second word of an `ISSUE` that begins in the last.
type Words = [u8; 2 * WORDS + 2];

const PREFIX: u16 = 0b1111;
/// A `MISC` with none of these bits only passes time.
const NOT_PLAIN: u16 = PREFIX | GFX9.layout(gfx9_prefix::MISC).field(Field::Type).place(u64::MAX) as u16;

/// The common tokens that begin in a block of words.
pub struct Block<'a> {
    /// In bits.
    pub position: usize,
    /// A bit for each word at which such a token begins.
    pub issues: u64,
    pub insts: u64,
    words: &'a Words,
    clock: Cycle,
    cycles: &'a [u16; WORDS],
}

impl Block<'_> {
    /// The tokens at these words, each as the number of its word, its time and its bits.
    #[inline(always)]
    pub fn tokens(&self, mut unvisited: u64) -> impl Iterator<Item = (u32, i32, u64)> {
        std::iter::from_fn(move || {
            let word = (unvisited != 0).then(|| unvisited.trailing_zeros() as usize % WORDS)?;
            unvisited &= unvisited - 1;
            let bits = u32::from_le_bytes(*self.words[2 * word..].first_chunk()?);
            Some((word as u32, (self.clock + self.cycles[word].into()).0 as i32, bits.into()))
        })
    }
}

/// Moves the cursor up to an uncommon token, or close to the end of `bytes`.
pub fn scan(bytes: &[u8], cursor: &mut Cursor, take: impl FnMut(&Block<'_>)) {
    dispatch!(Level::new(), simd => scan_blocks(simd, bytes, cursor, take));
}

#[inline(always)]
fn scan_blocks<S: Simd>(simd: S, bytes: &[u8], cursor: &mut Cursor, mut take: impl FnMut(&Block<'_>)) {
    while let Some(block) = bytes.get(cursor.position / 8..).and_then(<[u8]>::first_chunk) {
        if !begins_with_common_token(block) || scan_block(simd, block, cursor, &mut take) < WORDS {
            return;
        }
    }
}

fn begins_with_common_token(block: &Words) -> bool {
    matches!(u64::from(block[0] & 15), gfx9_prefix::MISC | gfx9_prefix::INST | gfx9_prefix::ISSUE)
}

/// Returns how many words it took: all, or those before the first uncommon token.
#[inline(always)]
fn scan_block<S: Simd>(
    simd: S,
    block: &Words,
    cursor: &mut Cursor,
    take: &mut impl FnMut(&Block<'_>),
) -> usize {
    let low: u16x32<S> = u8x64::from_slice(simd, &block[..2 * LANES]).bitcast();
    let high: u16x32<S> = u8x64::from_slice(simd, &block[2 * LANES..2 * WORDS]).bitcast();
    let issues = every_other_of_each_run(having([low, high], PREFIX, gfx9_prefix::ISSUE));
    let second_words = issues << 1;
    let insts = having([low, high], PREFIX, gfx9_prefix::INST) & !second_words;
    let common = issues | second_words | insts | having([low, high], NOT_PLAIN, gfx9_prefix::MISC);
    let taken = common.trailing_ones() as usize;
    if taken == 0 {
        return 0;
    }

    let mut cycles = [0; WORDS];
    running_cycles(deltas(simd, low, second_words)).store_slice(&mut cycles[..LANES]);
    (running_cycles(deltas(simd, high, second_words >> LANES)) + cycles[LANES - 1])
        .store_slice(&mut cycles[LANES..]);

    let (Cursor { position, clock }, in_front) = (*cursor, u64::MAX >> (WORDS - taken));
    take(&Block {
        position,
        issues: issues & in_front,
        insts: insts & in_front,
        words: block,
        clock,
        cycles: &cycles,
    });
    let spilled = usize::from(taken == WORDS) & (issues >> (WORDS - 1)) as usize;
    cursor.position += 16 * (taken + spilled);
    cursor.clock += cycles[taken - 1].into();
    taken
}

/// A bit for each word whose masked bits have this value.
#[inline(always)]
fn having<S: Simd>([low, high]: [u16x32<S>; 2], mask: u16, value: u64) -> u64 {
    (low & mask).simd_eq(value as u16).to_bitmask()
        | (high & mask).simd_eq(value as u16).to_bitmask() << LANES
}

/// The first, third and further odd-numbered bits of each run of ones.
///
/// The second word of an `ISSUE` can look like the start of another, but the first of a run is a real one.
#[inline(always)]
fn every_other_of_each_run(ones: u64) -> u64 {
    const EVEN: u64 = u64::MAX / 3;
    let odd_starts = ones & !(ones << 1) & !EVEN;
    // Adding a one at the start of a run carries through it, and clears it.
    let in_odd_runs = ones & !ones.wrapping_add(odd_starts);
    ones & (in_odd_runs ^ EVEN)
}

/// The cycles that each word adds to the clock. A block's come to less than 2^16.
#[inline(always)]
fn deltas<S: Simd>(simd: S, words: u16x32<S>, second_words: u64) -> u16x32<S> {
    let (long, short) = (GFX9.layout(gfx9_prefix::MISC).delta, GFX9.layout(gfx9_prefix::INST).delta);
    let is_misc = (words & PREFIX).simd_eq(gfx9_prefix::MISC as u16);
    let field = is_misc.select(words & long.place(u64::MAX) as u16, words & short.place(u64::MAX) as u16);
    let times_four = field >> (u32::from(long.first) - 2);
    mask16x32::from_bitmask(simd, second_words).select(u16x32::splat(simd, 0), times_four)
}

/// The sum of the deltas up to each word.
#[inline(always)]
fn running_cycles<S: Simd>(deltas: u16x32<S>) -> u16x32<S> {
    // First within each four words, which are one 64-bit lane.
    let fours: u64x8<S> = deltas.bitcast();
    let fours = fours + (fours << 16);
    let fours = fours + (fours << 32);
    let before = (fours >> 48).shift_elements_right::<1>(0);
    let before = before + before.shift_elements_right::<1>(0);
    let before = before + before.shift_elements_right::<2>(0);
    let before = before + before.shift_elements_right::<4>(0);
    let before = before | before << 16;
    (fours + (before | before << 32)).bitcast()
}
