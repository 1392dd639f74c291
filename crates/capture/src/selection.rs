//! Which dispatches to trace.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Pattern;

/// How the names of HIP's own copy and fill kernels start.
const RUNTIME_KERNEL_PREFIX: &str = "__amd_rocclr_";

/// Which dispatches to trace. The default is the first launch of each of the program's own kernels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Selection {
    /// Only kernels whose name holds a match.
    pub include: Option<Pattern>,
    /// No kernels whose name holds a match.
    pub exclude: Option<Pattern>,
    /// Which launches of each kernel.
    pub iterations: Iterations,
    /// Only these GPUs, by index. Empty means all.
    pub gpus: Vec<u32>,
    /// Trace this many dispatches in a row from each chosen one, whatever their kernel. 0 is as 1.
    pub consecutive: u32,
}

impl Selection {
    /// Whether the patterns accept a kernel, by its symbol or by its demangled name.
    pub fn wants_kernel(&self, symbol: &str, demangled: &str) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(symbol) || pattern.matches(demangled);
        let included = self.include.as_ref().map_or(!symbol.starts_with(RUNTIME_KERNEL_PREFIX), matches);
        included && !self.exclude.as_ref().is_some_and(matches)
    }

    /// Whether dispatches on the GPU of this index are traced.
    pub fn wants_gpu(&self, index: u32) -> bool {
        self.gpus.is_empty() || self.gpus.contains(&index)
    }
}

/// A pattern or a list of iterations that cannot be understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadSelection {
    /// Not a regular expression.
    #[error("not a regular expression: {0}")]
    Pattern(String),
    /// Not a list of iterations.
    #[error("expected launches counted from 1, such as 3, 2-5, 4-, 1,3,8-9 or all; found {0:?}")]
    Iterations(String),
}

/// Launches of a kernel, counted from 1: `3`, `2-5`, `4-`, `all`, or rocprofv3's `[1, 3, [8-12]]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Iterations(Vec<RangeInclusive<u64>>);

impl Iterations {
    /// Whether this launch is among them.
    pub fn contains(&self, iteration: u64) -> bool {
        self.0.iter().any(|range| range.contains(&iteration))
    }
}

impl Default for Iterations {
    fn default() -> Self {
        Self(vec![1..=1])
    }
}

impl FromStr for Iterations {
    type Err = BadSelection;

    fn from_str(text: &str) -> Result<Self, BadSelection> {
        let items = text.split(['[', ']', ',', ' ']).filter(|item| !item.is_empty());
        let ranges: Option<Vec<_>> = items.map(parse_range).collect();
        let ranges = ranges.filter(|ranges| !ranges.is_empty());
        ranges.map(Self).ok_or_else(|| BadSelection::Iterations(text.to_owned()))
    }
}

fn parse_range(item: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = if item == "all" { ("1", "") } else { item.split_once('-').unwrap_or((item, item)) };
    let range = first.parse().ok()?..=if last.is_empty() { u64::MAX } else { last.parse().ok()? };
    // rocprofv3 users write 0-2 and get launches 1 and 2, so only a range without any launch is refused.
    (!range.is_empty() && *range.end() > 0).then_some(range)
}

impl fmt::Display for Iterations {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items = self.0.iter().map(|range| match (*range.start(), *range.end()) {
            (first, u64::MAX) => format!("{first}-"),
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        });
        formatter.pad(&Vec::from_iter(items).join(","))
    }
}

macro_rules! stored_as_text {
    ($($name:ty),*) => {$(
        impl TryFrom<String> for $name {
            type Error = BadSelection;

            fn try_from(text: String) -> Result<Self, BadSelection> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    )*};
}
stored_as_text!(Pattern, Iterations);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iterations_take_our_spelling_and_rocprofv3s() {
        for (text, meaning) in [("3", "3"), ("[1, 3, [8-12]]", "1,3,8-12"), ("4-", "4-"), ("all", "1-")] {
            assert_eq!(text.parse::<Iterations>().unwrap().to_string(), meaning);
        }
        for text in ["", "[]", "0", "5-2", "-3", "two", "1-2-3"] {
            assert_eq!(text.parse::<Iterations>(), Err(BadSelection::Iterations(text.to_owned())));
        }
    }

    #[test]
    fn patterns_see_both_names_and_exclusion_wins() {
        let mut selection = Selection { include: "^gemm<".parse().ok(), ..Selection::default() };
        assert!(selection.wants_kernel("_Z4gemmIfEvv", "gemm<float>()"));
        assert!(!selection.wants_kernel("_Z4copyv", "copy()"));
        selection.exclude = "IfE".parse().ok();
        assert!(!selection.wants_kernel("_Z4gemmIfEvv", "gemm<float>()"));
    }

    #[test]
    fn the_runtimes_own_kernels_must_be_asked_for() {
        let name = "__amd_rocclr_copyBuffer";
        assert!(!Selection::default().wants_kernel(name, name));
        assert!(Selection { include: "copy".parse().ok(), ..Selection::default() }.wants_kernel(name, name));
    }
}
