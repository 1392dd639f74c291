//! Numbers and places, as findings and notes put them.

use wavetap_core::number::{grouped, plural, rounded_size};

use crate::explain::{Explanation, Site};

/// A rounded number with separators, or with one decimal if it is small and not whole.
pub fn number(value: f64) -> String {
    if value < 9.95 && (value - value.round()).abs() >= 0.05 {
        return format!("{value:.1}");
    }
    grouped(value.round_ties_even() as i128)
}

pub fn counted(value: f64, noun: &str) -> String {
    let number = number(value);
    format!("{number} {}", plural(noun, number != "1"))
}

pub fn percent(share: f64) -> String {
    format!("{}%", number(100.0 * share))
}

/// Such as `s_waitcnt vmcnt(0) at 0x22c4 (gemm.py:151)`. Only a wait's operands are worth their room.
pub fn instruction(site: &Site) -> String {
    let name = if site.text.starts_with("s_wait") || site.mnemonic() == "s_nop" {
        &site.text
    } else {
        site.mnemonic()
    };
    format!("{name} at {}", site.place())
}

/// Such as ` in loop 2`. It is empty for a kernel without loops.
pub fn region(explanation: &Explanation, in_loop: Option<usize>) -> String {
    match in_loop {
        Some(index) => format!(" in loop {}", index + 1),
        None if explanation.loops.is_empty() => String::new(),
        None => " outside the loops".to_owned(),
    }
}

pub fn size(bytes: f64) -> String {
    rounded_size(bytes as u64)
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_as_precise_as_they_are_small() {
        assert_eq!([0.0, 1.02, 2.5, 12.4, 1448.6].map(super::number), ["0", "1", "2.5", "12", "1,449"]);
    }
}
