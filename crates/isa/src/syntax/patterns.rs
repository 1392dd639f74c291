//! The two lane patterns that have too many values for a table.

use std::fmt;

use wavetap_core::Bits;

fn lanes(out: &mut fmt::Formatter<'_>, value: u64, count: u8, width: u8) -> fmt::Result {
    (0..count).try_for_each(|lane| {
        write!(out, "{}{}", if lane == 0 { "" } else { "," }, Bits::at(lane * width, width).of(value))
    })
}

/// The lane that each of eight reads from.
pub(super) fn dpp8(out: &mut fmt::Formatter<'_>, value: u64) -> fmt::Result {
    out.write_str("[")?;
    lanes(out, value, 8, 3)?;
    out.write_str("]")
}

/// The offset of `ds_swizzle_b32`, whose top bits choose a mode.
pub(super) fn swizzle(out: &mut fmt::Formatter<'_>, offset: u64) -> fmt::Result {
    let [low, middle, high] = [0, 5, 10].map(|first| Bits::at(first, 5).of(offset));
    match offset {
        ..0x8000 => masks(out, low, middle, high),
        0x8000..0x8100 => {
            out.write_str("swizzle(QUAD_PERM,")?;
            lanes(out, offset, 4, 2)?;
            out.write_str(")")
        }
        0x8100..0xc000 => write!(out, "{offset}"),
        0xc000..0xe000 => write!(out, "swizzle(ROTATE,{},{middle})", high & 1),
        0xe000.. => write!(out, "swizzle(FFT,{low})"),
    }
}

/// Each of 32 lanes reads from `(lane & and | or) ^ xor`. The common cases have names.
fn masks(out: &mut fmt::Formatter<'_>, and: u64, or: u64, xor: u64) -> fmt::Result {
    let group = 32 - and;
    match (and, or, xor) {
        (31, 0, _) if xor.is_power_of_two() => write!(out, "swizzle(SWAP,{xor})"),
        (31, 0, 1..) if (xor + 1).is_power_of_two() => write!(out, "swizzle(REVERSE,{})", xor + 1),
        (..31, _, 0) if group.is_power_of_two() && or < group => {
            write!(out, "swizzle(BROADCAST,{group},{or})")
        }
        _ => {
            out.write_str("swizzle(BITMASK_PERM,\"")?;
            for bit in (0..5).rev() {
                // Each bit of the lane's number is cleared, set, preserved or inverted.
                let (is_kept, is_set_from_zero) = ((and & !or) >> bit & 1, (or ^ xor) >> bit & 1);
                out.write_str(["0", "1", "p", "i"][(2 * is_kept + is_set_from_zero) as usize])?;
            }
            out.write_str("\")")
        }
    }
}
