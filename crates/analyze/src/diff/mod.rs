//! What changed between two captures.
//!
//! Kernels, loops and instructions are paired by what they are, not by where they are, since a recompile
//! moves addresses and registers. Costs are cycles for the average traced wave, as two captures rarely
//! trace the same number of waves.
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
mod pairing;
mod result;

pub use self::result::*;
use crate::explain::Explanation;

/// Pairs the dispatches of two captures, and compares each pair.
pub fn diff(before: &[Explanation], after: &[Explanation]) -> Diff {
    let mut diff = Diff::default();
    for pair in pairing::dispatches(before, after) {
        match (pair.before.map(|index| &before[index]), pair.after.map(|index| &after[index])) {
            (Some(before), Some(after)) => diff.dispatches.push(changes::between(before, after)),
            (before, after) => {
                diff.only_before.extend(before.map(Side::of));
                diff.only_after.extend(after.map(Side::of));
            }
        }
    }
    diff
}
