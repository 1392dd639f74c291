//! Pairs the items of two lists, in time that grows little faster than they do.

use std::collections::BTreeMap;

/// How many items of the other list each one is scored against.
const NEIGHBOURS: usize = 64;
/// What one round leaves lies closer together in the next.
const ROUNDS: usize = 4;

/// Two indices that stand for the same thing, or one that has no partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub before: Option<usize>,
    pub after: Option<usize>,
}

/// The pairs found so far between two lists.
pub struct Matching {
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Matching {
    pub fn new(before: usize, after: usize) -> Self {
        Self { partners: vec![None; before], is_taken: vec![false; after] }
    }

    /// Pairs the two, unless one has a partner already.
    pub fn pair(&mut self, before: usize, after: usize) {
        if self.partners[before].is_none() && !self.is_taken[after] {
            (self.partners[before], self.is_taken[after]) = (Some(after), true);
        }
    }

    /// Pairs what is left and has equal keys, first with first.
    pub fn pair_equal<K: Ord>(&mut self, before: impl Fn(usize) -> K, after: impl Fn(usize) -> K) {
        let mut waiting: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        self.free_after()
            .into_iter()
            .rev()
            .for_each(|index| waiting.entry(after(index)).or_default().push(index));
        for index in self.free_before() {
            if let Some(partner) = waiting.get_mut(&before(index)).and_then(Vec::pop) {
                self.pair(index, partner);
            }
        }
    }

    /// Pairs what is left and scores at least `threshold`, the best first, and in order where they tie.
    ///
    /// To score all against all would be quadratic. So each is scored against those at about the same place among
    /// what is left, which in a short list are all.
    pub fn pair_best(&mut self, threshold: f64, score: impl Fn(usize, usize) -> f64) {
        for _ in 0..ROUNDS {
            let (free_before, free_after) = (self.free_before(), self.free_after());
            let mut candidates = Vec::new();
            let mut consider = |before, after| {
                candidates
                    .extend(Some((score(before, after), before, after)).filter(|found| found.0 >= threshold));
            };
            if free_before.len() >= free_after.len() {
                neighbours(&free_before, &free_after).for_each(|(before, after)| consider(before, after));
            } else {
                neighbours(&free_after, &free_before).for_each(|(after, before)| consider(before, after));
            }
            candidates.sort_by(|one, other| {
                other.0.total_cmp(&one.0).then((one.1, one.2).cmp(&(other.1, other.2)))
            });
            let is_last = candidates.is_empty() || free_before.len().min(free_after.len()) <= NEIGHBOURS;
            candidates.into_iter().for_each(|(_, before, after)| self.pair(before, after));
            if is_last {
                return;
            }
        }
    }

    pub fn into_pairs(self) -> Vec<Pair> {
        let added = self.free_after().into_iter().map(|index| Pair { before: None, after: Some(index) });
        let known =
            self.partners.iter().enumerate().map(|(index, &after)| Pair { before: Some(index), after });
        known.chain(added).collect()
    }

    fn free_before(&self) -> Vec<usize> {
        (0..self.partners.len()).filter(|&index| self.partners[index].is_none()).collect()
    }

    fn free_after(&self) -> Vec<usize> {
        (0..self.is_taken.len()).filter(|&index| !self.is_taken[index]).collect()
    }
}

/// Each item of the longer list, with those around the same place in the shorter one.
fn neighbours<'a>(longer: &'a [usize], shorter: &'a [usize]) -> impl Iterator<Item = (usize, usize)> + 'a {
    longer.iter().enumerate().flat_map(move |(rank, &one)| {
        let middle = rank * shorter.len() / longer.len();
        let first = middle.saturating_sub(NEIGHBOURS / 2).min(shorter.len().saturating_sub(NEIGHBOURS));
        shorter[first..].iter().take(NEIGHBOURS).map(move |&other| (one, other))
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn long_lists_are_paired_with_a_bounded_number_of_scores() {
        // Every hundredth item is new, and moves those behind it.
        let after: Vec<Option<usize>> = (0..5000)
            .flat_map(|item| [Some(Some(item)), (item % 100 == 0).then_some(None)])
            .flatten()
            .collect();
        let (mut matching, scores) = (Matching::new(5000, after.len()), Cell::new(0));
        matching.pair_best(0.5, |one, other| {
            scores.set(scores.get() + 1);
            f64::from(after[other] == Some(one))
        });
        assert!(
            matching
                .into_pairs()
                .iter()
                .all(|pair| pair.after.map(|index| after[index]) == Some(pair.before))
        );
        assert!(scores.get() <= NEIGHBOURS * after.len());
    }
}
