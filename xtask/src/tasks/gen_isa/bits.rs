//! Fields of an instruction, each given as the mask of its bits.

use std::iter;

/// `width` bits from `low` up.
pub const fn field(low: u32, width: u32) -> u128 {
    (!u128::MAX.unbounded_shl(width)).unbounded_shl(low)
}

/// Each bit of a mask, lowest first.
pub fn each_bit(mut mask: u128) -> impl Iterator<Item = u128> {
    iter::from_fn(move || {
        let bit = mask & mask.wrapping_neg();
        mask ^= bit;
        (bit != 0).then_some(bit)
    })
}

/// The lowest bit and the width of a mask's first run.
fn first_run(mask: u128) -> (u32, u32) {
    let low = mask.trailing_zeros();
    (low, (mask >> low).trailing_ones())
}

/// The value of a field.
pub fn get(bits: u128, mask: u128) -> u64 {
    if mask == 0 {
        return 0;
    }
    let (low, width) = first_run(mask);
    let run = field(low, width);
    ((bits & run) >> low) as u64 | get(bits, mask & !run).unbounded_shl(width)
}

/// `bits` with a field set to the low bits of `value`.
pub fn with(bits: u128, mask: u128, value: u64) -> u128 {
    if mask == 0 {
        return bits;
    }
    let (low, width) = first_run(mask);
    let run = field(low, width);
    with(bits & !run | u128::from(value) << low & run, mask & !run, value.unbounded_shr(width))
}

/// The largest value of a field.
pub fn largest(mask: u128) -> u64 {
    get(u128::MAX, mask)
}

/// All the bits from a field's lowest to its highest.
pub fn span(mask: u128) -> u128 {
    field(mask.trailing_zeros(), 128 - mask.leading_zeros() - mask.trailing_zeros())
}
