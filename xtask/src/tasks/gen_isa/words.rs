//! The words of LLVM's text.

/// The mnemonic, and all that follows it.
pub fn split_mnemonic(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

/// The words after the mnemonic. Comments and parentheses hold a word together, but for those of `hwreg`,
/// whose parts come from separate bits. A second space belongs to the word after it.
pub fn words(text: &str) -> Vec<&str> {
    let text = split_mnemonic(text).1;
    let bytes = text.as_bytes();
    let (mut words, mut start, mut depth) = (Vec::with_capacity(12), 0, 0);
    let mut index = 0;
    while index < bytes.len() {
        match bytes[index] {
            b'(' if &text[start..index] != "hwreg" => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b'*' => depth += if index > 0 && bytes[index - 1] == b'/' { 1 } else { -1 },
            b' ' if depth == 0 && index > start => {
                words.push(&text[start..index]);
                start = index + 1;
            }
            _ => {}
        }
        index += 1;
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

/// How many words are in the list that commas part.
pub fn listed(words: &[&str]) -> usize {
    words.iter().rposition(|word| word.ends_with(',')).map_or(0, |last| last + 2)
}

/// What stands before an operand, the operand, and what stands after it, as in `[`, `v1` and `],`.
pub fn punctuation(word: &str) -> (&str, &str, &str) {
    let start = word.len() - word.trim_start().trim_start_matches('[').len();
    let mut operand = word[start..].trim_end_matches(',');
    if operand.ends_with("]]") || (operand.ends_with(']') && !operand.contains('[')) {
        operand = &operand[..operand.len() - 1];
    }
    (&word[..start], operand, &word[start + operand.len()..])
}

/// What a modifier has in common with its other values, such as `offset`. All bare numbers have one name.
pub fn name(word: &str) -> &str {
    match word.as_bytes()[0] {
        b'0'..=b'9' | b'-' => "0",
        _ => word.split([':', '(']).next().unwrap_or(word),
    }
}

/// A word around its number, or around a range such as `[4:7]`.
#[derive(Clone, Copy, PartialEq)]
pub struct Numbered<'a> {
    pub before: &'a str,
    pub first: u64,
    /// How far a range's last number is from its first.
    pub span: Option<u64>,
    pub after: &'a str,
}

impl<'a> Numbered<'a> {
    pub fn of(word: &'a str) -> Option<Self> {
        let digits =
            |text: &'a str| text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let value = if word.contains('[') { 0 } else { word.find(':').unwrap_or(0) };
        let (before, rest) = word.split_at(value + word[value..].find(|c: char| c.is_ascii_digit())?);
        let (first, after) = digits(rest);
        let first = first.parse::<u64>().ok().filter(|number| number.to_string() == first)?;
        match after.strip_prefix(':').filter(|_| before.ends_with('[')).map(digits) {
            Some((last, after)) => {
                Some(Self { before, first, span: Some(last.parse::<u64>().ok()? - first), after })
            }
            None => Some(Self { before, first, span: None, after }),
        }
    }

    /// The same for a numbered register.
    pub fn register(word: &'a str) -> Option<Self> {
        Self::of(word).filter(|it| matches!(it.before.trim_end_matches('['), "v" | "s" | "a"))
    }
}
