//! What `--kernel` matches, when recording and when reading.

use std::fmt;
use std::str::FromStr;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::BadSelection;

/// Matches a kernel's symbol or demangled name, as plain text or as a regular expression.
///
/// Plain text counts too, because a pasted C++ signature is rarely the expression that it looks like.
#[derive(Clone, Debug)]
pub struct KernelPattern {
    text: String,
    regex: Result<Regex, regex_lite::Error>,
}

impl KernelPattern {
    /// A pattern that may match anywhere in a name.
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), regex: Regex::new(text) }
    }

    /// Whether it matches `name`.
    pub fn matches(&self, name: &str) -> bool {
        name.contains(&self.text) || self.regex.as_ref().is_ok_and(|regex| regex.is_match(name))
    }
}

impl fmt::Display for KernelPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}

/// A [`KernelPattern`] that has been checked, since a slip in it would waste a whole run.
///
/// It must be a regular expression, or have paired brackets as a C++ name does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(KernelPattern);

impl Pattern {
    pub(crate) fn matches(&self, name: &str) -> bool {
        self.0.matches(name)
    }
}

impl FromStr for Pattern {
    type Err = BadSelection;

    fn from_str(text: &str) -> Result<Self, BadSelection> {
        let pattern = KernelPattern::new(text);
        let count = |bracket| text.matches(bracket).count();
        let is_paired =
            [('(', ')'), ('[', ']'), ('{', '}')].iter().all(|&(open, close)| count(open) == count(close));
        // No name begins with a star, which is a shell's wildcard.
        let could_be_a_name = is_paired && !text.starts_with(['*', '?', '+']);
        match &pattern.regex {
            Err(error) if !could_be_a_name => Err(BadSelection::Pattern(error.to_string())),
            _ => Ok(Self(pattern)),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.text == other.0.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recording_and_reading_choose_the_same_kernels() {
        let name = "void fill<4, main()::{lambda(int)#1}>(float*, int)";
        for (text, matches) in
            [(name, true), ("(float*, int)", true), ("^void f.ll<\\d", true), ("^fill", false)]
        {
            assert_eq!(KernelPattern::new(text).matches(name), matches, "{text}");
            assert_eq!(text.parse::<Pattern>().unwrap().matches(name), matches, "{text}");
        }
        assert!(["gemm(a|b", "*gemm*"].iter().all(|slip| slip.parse::<Pattern>().is_err()));
    }
}
