//! What changed between two captures.
//!
//! Kernels, loops and instructions are paired by what they are, not by where they are, since a recompile
//! moves addresses and registers. Costs are cycles for the average traced wave, as two captures rarely
//! trace the same number of waves.
//!
//! [`diff`] and [`diff_runs`] take all explanations at once. To hold few
//! at a time, [`pair`] their [`Outline`]s and then [`compare`] each set of partners.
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

use std::borrow::Borrow;

pub use self::listing::listing;
pub use self::pairing::{Outline, Partners, Position, pair};
pub use self::result::*;
use self::samples::Samples;
use crate::explain::Explanation;

/// Pairs the dispatches of two captures, and compares each pair.
pub fn diff(before: &[Explanation], after: &[Explanation]) -> Diff {
    diff_runs(&[Vec::from_iter(before)], &[Vec::from_iter(after)])
}

/// The same for several runs on each side, from whose scatter the noise is known.
pub fn diff_runs<E: Borrow<Explanation>>(before: &[Vec<E>], after: &[Vec<E>]) -> Diff {
    let outlines = |run: &Vec<E>| Vec::from_iter(run.iter().map(|found| Outline::of(found.borrow())));
    let [old, new] = [before, after].map(|side| Vec::from_iter(side.iter().map(outlines)));
    let mut diff = Diff::default();
    for partners in pair(&old, &new) {
        let [before, after] =
            [(before, &partners.before), (after, &partners.after)].map(|(runs, positions)| {
                Vec::from_iter(positions.iter().map(|at| runs[at.run][at.dispatch].borrow()))
            });
        match compare(&before, &after) {
            Some(changes) => diff.dispatches.push(changes),
            None => {
                diff.only_before.extend(before.first().map(|alone| Side::of(alone, 1)));
                diff.only_after.extend(after.first().map(|alone| Side::of(alone, 1)));
            }
        }
    }
    diff
}

/// Compares the runs of one dispatch on each side, unless a side has none.
pub fn compare(before: &[&Explanation], after: &[&Explanation]) -> Option<DispatchDiff> {
    Samples::of_sides(before, after).map(|[before, after]| changes::between(before, after))
}
