//! All instructions of two dispatches in one listing.

use super::matching::Pair;
use super::samples::{Samples, Sides};
use super::{InstructionChange, instructions, pairing};
use crate::explain::Explanation;

/// Every instruction that ran on either side, changed or not, with the figures of [`compare`](super::compare).
///
/// The order is that of the second side's code. An instruction that is gone follows the one that came before it.
/// The listing is empty unless both sides have code.
pub fn listing(before: &[&Explanation], after: &[&Explanation]) -> Vec<InstructionChange> {
    let Some([before, after]) = Samples::of_sides(before, after) else { return Vec::new() };
    let (old, new) = (before.typical, after.typical);
    if old.instructions.is_empty() || new.instructions.is_empty() {
        return Vec::new();
    }
    let pairs = instructions::pair(old, new, &pairing::loops(old, new));
    Sides::new(&before, &after).instructions(&in_order(pairs))
}

fn in_order(mut pairs: Vec<Pair>) -> Vec<Pair> {
    pairs.sort_by_key(|pair| pair.before);
    let mut latest = None;
    let place = |pair: Pair| {
        latest = pair.before.and(pair.after).or(latest);
        ((pair.after.or(latest), pair.after.is_none()), pair)
    };
    let mut placed: Vec<_> = pairs.into_iter().map(place).collect();
    placed.sort_by_key(|&(place, _)| place);
    placed.into_iter().map(|(_, pair)| pair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_gone_follows_its_old_neighbour() {
        let pairs =
            |all: [(Option<usize>, Option<usize>); 5]| all.map(|(before, after)| Pair { before, after });
        let [first_gone, kept, gone, last, new] = pairs([
            (Some(0), None),
            (Some(1), Some(0)),
            (Some(2), None),
            (Some(3), Some(2)),
            (None, Some(1)),
        ]);
        assert_eq!(in_order(vec![first_gone, kept, gone, last, new]), [first_gone, kept, gone, new, last]);
    }
}
