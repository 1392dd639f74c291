//! What changed between two captures.
//!
//! Kernels, loops and instructions are paired by what they are, not by where they are, since a recompile
//! moves addresses and registers. Costs are cycles for the average traced wave, as two captures rarely
//! trace the same number of waves.
//!
//! [`diff`] takes one run for each side, and all its explanations at once. For several runs, or to hold few
//! explanations at a time, [`pair`] their [`Outline`]s and then [`compare`] each set of partners.
//!
//! ```no_run
//! use wavetap_analyze::{diff::diff, explain::explain};
//! use wavetap_store::{Capture, Options};
//!
//! let [before, after] = ["before", "after"].map(|path| Capture::open(&[path.into()], &Options::default()));
//! let [before, after] = [before?, after?].map(|capture| Vec::from_iter(capture.dispatches.iter().map(explain)));
//! assert!(!diff(&before, &after).is_slower_by_more_than(0.05));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod instructions;
mod lines;
mod listing;
mod matching;
mod mix;
mod pairing;
mod result;
mod samples;

pub use self::listing::listing;
pub use self::pairing::{Outline, Partners, Position, pair};
pub use self::result::*;
use self::samples::Samples;
use crate::explain::Explanation;

/// Pairs the dispatches of two captures, and compares each pair.
pub fn diff(before: &[Explanation], after: &[Explanation]) -> Diff {
    let [old, new] = [before, after].map(|side| [side.iter().map(Outline::of).collect()]);
    let mut diff = Diff::default();
    for partners in pair(&old, &new) {
        let before = Vec::from_iter(partners.before.iter().map(|found| &before[found.dispatch]));
        let after = Vec::from_iter(partners.after.iter().map(|found| &after[found.dispatch]));
        match compare(&before, &after) {
            Some(changes) => diff.dispatches.push(changes),
            None => {
                diff.only_before.extend(before.iter().map(|alone| Side::of(alone, 1)));
                diff.only_after.extend(after.iter().map(|alone| Side::of(alone, 1)));
            }
        }
    }
    diff
}

/// Compares the runs of one dispatch on each side, unless a side has none.
pub fn compare(before: &[&Explanation], after: &[&Explanation]) -> Option<DispatchDiff> {
    Samples::of_sides(before, after).map(|[before, after]| changes::between(before, after))
}
