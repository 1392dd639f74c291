//! Numbers as people read and write them.

const SIZE_UNITS: [(u32, &str); 3] = [(30, "GiB"), (20, "MiB"), (10, "KiB")];

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl TryInto<i128>) -> String {
    let number = number.try_into().unwrap_or(i128::MAX);
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `part` as a share of `whole`, such as `12.5%`, or `-` if `whole` is zero.
pub fn percent(part: f64, whole: f64) -> String {
    if whole == 0.0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * part / whole) }
}

/// `1 wave` or `1,024 waves`, for a noun whose plural adds an `s`.
pub fn counted(count: impl TryInto<i128>, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {}", plural(noun, count != "1"))
}

/// `noun`, with an `s` if there are several.
pub fn plural(noun: &str, several: bool) -> String {
    format!("{noun}{}", if several { "s" } else { "" })
}

/// `1536` as `1.5 KiB`.
pub fn rounded_size(bytes: u64) -> String {
    match SIZE_UNITS.into_iter().find(|&(shift, _)| bytes >> shift != 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / f64::from(1_u32 << shift)),
        None => format!("{bytes} B"),
    }
}

/// A size in the largest of KiB, MiB and GiB that divides it, if one does.
pub fn exact_size(bytes: u64) -> Option<String> {
    let (shift, unit) =
        SIZE_UNITS.into_iter().find(|&(shift, _)| bytes != 0 && bytes.trailing_zeros() >= shift)?;
    Some(format!("{} {unit}", grouped(bytes >> shift)))
}

/// A hexadecimal number, with or without `0x`.
pub fn parse_hex(text: &str) -> Option<u64> {
    u64::from_str_radix(hex_digits(text).unwrap_or(text), 16).ok()
}

/// A hexadecimal number that starts with `0x`.
pub fn parse_prefixed_hex(text: &str) -> Option<u64> {
    hex_digits(text).and(parse_hex(text))
}

/// A decimal number, or a hexadecimal one that starts with `0x`.
pub fn parse_integer(text: &str) -> Option<u64> {
    parse_prefixed_hex(text).or_else(|| text.parse().ok())
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_come_in_threes() {
        assert_eq!([0, 999, 1000, -1_234_567].map(grouped), ["0", "999", "1,000", "-1,234,567"]);
    }

    #[test]
    fn sizes_change_unit_at_1024() {
        assert_eq!([1023, 1536, 5 << 40].map(rounded_size), ["1023 B", "1.5 KiB", "5120.0 GiB"]);
        assert_eq!([0, 1536, 3 << 20].map(exact_size), [None, None, Some("3 MiB".to_owned())]);
    }

    #[test]
    fn a_prefix_decides_the_base() {
        assert_eq!(
            ["10", "0x10", "0X1f", "1f", "0x"].map(parse_integer),
            [Some(10), Some(16), Some(31), None, None]
        );
        assert_eq!(["10", "0x10", "0x0x1"].map(parse_hex), [Some(16), Some(16), None]);
        assert_eq!(parse_prefixed_hex("10"), None);
    }
}
