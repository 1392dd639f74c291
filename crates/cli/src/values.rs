//! Parsers for the numbers that several commands take.

/// A whole number, in decimal or with `0x` or `0b`.
pub fn integer<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let lower = text.to_ascii_lowercase().replace('_', "");
    let parsed = match lower.strip_prefix("0b") {
        Some(digits) => u64::from_str_radix(digits, 2).ok(),
        None => wavetap::core::number::parse_integer(&lower),
    };
    let expected = || format!("expected a number of up to {} bits, such as 12 or 0xc", 8 * size_of::<T>());
    parsed.and_then(|number| number.try_into().ok()).ok_or_else(expected)
}

/// A number of bytes, which may end in `K`, `M` or `G` (or `KB`, `KiB` and so on) for a power of 1024.
pub fn size(text: &str) -> Result<u64, String> {
    let lower = text.to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(['k', 'm', 'g']).unwrap_or(lower.len()));
    let scale = match unit {
        "" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes =
        integer::<u64>(number.trim()).ok().zip(scale).and_then(|(number, scale)| number.checked_mul(scale));
    bytes.ok_or_else(|| "expected a size such as 256M, 1GiB or 0x10000000".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_units_and_refuse_what_overflows() {
        assert_eq!(["4096", "0x1b", "64M", "6 GiB"].map(size), [Ok(4096), Ok(27), Ok(64 << 20), Ok(6 << 30)]);
        assert!(["", "M", "1T", "-1", "1.5G", "99999999999999G"].iter().all(|text| size(text).is_err()));
        assert!(integer::<u32>("0x100000000").is_err());
    }
}
