//! The fast loop for gfx9, whose tokens are whole 16-bit words.
//!
//! It takes `ISSUE`, `INST` and plain `MISC` tokens. Rather than hop from one to the next, it classes a block
//! of words at once, with the widest vectors that the processor has.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask16x32, u8x64, u16x32, u64x8};

use super::{Cursor, RUN, Run, Scanned};
use crate::token::{Field, GFX9, gfx9_prefix};

const WORDS: usize = 64;
const LANES: usize = 32;
/// With the second word of an `ISSUE` that begins in the last.
type Block = [u8; 2 * WORDS + 2];

const PREFIX: u16 = 0b1111;
/// A `MISC` with none of these bits only passes time.
const NOT_PLAIN: u16 = PREFIX | GFX9.layout(gfx9_prefix::MISC).field(Field::Type).place(u64::MAX) as u16;

pub fn scan(bytes: &[u8], run: &mut Run, cursor: &mut Cursor) {
    dispatch!(Level::new(), simd => scan_blocks(simd, bytes, run, cursor));
}

#[inline(always)]
fn scan_blocks<S: Simd>(simd: S, bytes: &[u8], run: &mut Run, cursor: &mut Cursor) {
    while cursor.count < RUN - WORDS {
        let Some(block) = bytes.get(cursor.position / 8..).and_then(<[u8]>::first_chunk) else { return };
        if !begins_with_common_token(block) || scan_block(simd, block, run, cursor) < WORDS {
            return;
        }
    }
}

fn begins_with_common_token(block: &Block) -> bool {
    matches!(u64::from(block[0] & 15), gfx9_prefix::MISC | gfx9_prefix::INST | gfx9_prefix::ISSUE)
}

/// Returns how many words it took: all, or those before the first uncommon token.
#[inline(always)]
fn scan_block<S: Simd>(simd: S, block: &Block, run: &mut Run, cursor: &mut Cursor) -> usize {
    let low: u16x32<S> = u8x64::from_slice(simd, &block[..2 * LANES]).bitcast();
    let high: u16x32<S> = u8x64::from_slice(simd, &block[2 * LANES..2 * WORDS]).bitcast();
    let issues = every_other_of_each_run(having([low, high], PREFIX, gfx9_prefix::ISSUE));
    let second_words = issues << 1;
    let kept = issues | having([low, high], PREFIX, gfx9_prefix::INST) & !second_words;
    let taken =
        (kept | second_words | having([low, high], NOT_PLAIN, gfx9_prefix::MISC)).trailing_ones() as usize;
    if taken == 0 {
        return 0;
    }

    let mut cycles = [0; WORDS];
    let halfway = running_cycles(deltas(simd, low, second_words), 0, &mut cycles[..LANES]);
    running_cycles(deltas(simd, high, second_words >> LANES), halfway, &mut cycles[LANES..]);

    let mut unvisited = kept & u64::MAX >> (WORDS - taken);
    let found = &mut run[cursor.count..][..unvisited.count_ones() as usize];
    for token in &mut *found {
        let word = unvisited.trailing_zeros() as usize % WORDS;
        let bits = u32::from_le_bytes(std::array::from_fn(|byte| block[2 * word + byte]));
        *token = Scanned { time: cursor.clock + cycles[word].into(), bits: bits.into() };
        unvisited &= unvisited.wrapping_sub(1);
    }
    let spilled = usize::from(taken == WORDS) & (issues >> (WORDS - 1)) as usize;
    cursor.position += 16 * (taken + spilled);
    cursor.clock += cycles[taken - 1].into();
    cursor.count += found.len();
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

/// Writes the sum of `before` and the deltas up to each word, and returns the last.
#[inline(always)]
fn running_cycles<S: Simd>(deltas: u16x32<S>, mut before: u64, sums: &mut [u16]) -> u64 {
    // Multiplying four 16-bit lanes by this adds each into those above it.
    const INTO_HIGHER_LANES: u64 = 0x0001_0001_0001_0001;
    let mut fours: u64x8<S> = deltas.bitcast();
    for four in fours.as_mut_slice() {
        *four = (*four + before).wrapping_mul(INTO_HIGHER_LANES);
        before = *four >> 48;
    }
    fours.bitcast::<u16x32<S>>().store_slice(sums);
    before
}
