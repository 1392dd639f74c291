//! Shares out the instructions that a page may draw.

use std::collections::{BTreeMap, BTreeSet};

use wavetap_analyze::explain::Explanation;

/// What is left for the dispatches that have not had their share.
pub(super) struct Budget {
    pub instructions: u64,
    pub dispatches: usize,
}

impl Budget {
    /// Gives each of the next dispatches an equal share, and passes on what the small ones do not need.
    pub fn share(&mut self, needs: &[u64]) -> Vec<u64> {
        let mut smallest_first: Vec<usize> = (0..needs.len()).collect();
        smallest_first.sort_by_key(|&index| needs[index]);
        let mut shares = vec![0; needs.len()];
        for index in smallest_first {
            shares[index] = needs[index].min(self.instructions / self.dispatches as u64);
            self.instructions -= shares[index];
            self.dispatches -= 1;
        }
        shares
    }
}

/// The engines of a dispatch that are worth recording. What each executed is known only afterwards, and until
/// then its busy cycles stand in for that.
pub(super) struct Plan {
    allowance: u64,
    /// The engine of the slowest wave is the one to see, if not all can be.
    favourite: u32,
    /// The instructions that each is expected to draw.
    expected: BTreeMap<u32, u64>,
    is_whole: bool,
}

impl Plan {
    pub fn new(explanation: &Explanation, allowance: u64) -> Self {
        let mut busy = BTreeMap::<u32, f64>::new();
        for simd in &explanation.simds {
            *busy.entry(simd.engine).or_default() += simd.busy_cycles.max(1) as f64;
        }
        let (all, executed) = (busy.values().sum::<f64>(), explanation.waves.instructions);
        let needs = Vec::from_iter(busy.values().map(|own| (executed as f64 * own / all) as u64));
        let slowest = explanation.waves.slowest.as_ref().map(|wave| wave.engine);
        let favourite = slowest.or(busy.keys().next().copied()).unwrap_or(0);
        let shares =
            among_engines(allowance, &needs, busy.keys().position(|&one| one == favourite).unwrap_or(0));
        let expected = busy.into_keys().zip(shares).filter(|&(_, share)| share > 0).collect();
        Self { allowance, favourite, expected, is_whole: allowance >= executed }
    }

    /// None if the engine is not to be recorded.
    pub fn expected(&self, engine: u32) -> Option<u64> {
        self.expected.get(&engine).copied().or(self.is_whole.then_some(0))
    }

    /// The engines to draw, given the instructions of each one that was recorded whole.
    pub fn drawn(&self, engines: &[(u32, Option<u64>)]) -> BTreeSet<u32> {
        let needs = Vec::from_iter(engines.iter().map(|&(_, whole)| whole.unwrap_or(u64::MAX)));
        let favourite = engines.iter().position(|&(engine, _)| engine == self.favourite).unwrap_or(0);
        let shares = among_engines(self.allowance, &needs, favourite);
        let is_drawn = |&(_, share): &(_, u64)| share > 0 || self.is_whole;
        engines.iter().zip(shares).filter(is_drawn).map(|(&(engine, _), _)| engine).collect()
    }
}

/// Gives the engine at `favourite` all that it can use, then as many whole engines as fit.
///
/// The waves of an engine contend with each other, so a few whole engines say more than a part of each.
fn among_engines(total: u64, needs: &[u64], favourite: usize) -> Vec<u64> {
    let first = needs.get(favourite).map_or(0, |&need| need.min(total));
    let mut left = total - first;
    let share = |(index, &need): (usize, &u64)| {
        if index == favourite {
            return first;
        }
        let share = if need <= left { need } else { 0 };
        left -= share;
        share
    };
    needs.iter().enumerate().map(share).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_dispatches_stay_whole() {
        assert_eq!(Budget { instructions: 100, dispatches: 4 }.share(&[500, 10, 0, 60]), [45, 10, 0, 45]);
        let mut budget = Budget { instructions: 100, dispatches: 2 };
        assert_eq!([budget.share(&[30]), budget.share(&[70])], [[30], [70]]);
    }

    #[test]
    fn only_the_favourite_engine_is_ever_cut() {
        assert_eq!(among_engines(100, &[40, 40, 50, 10], 2), [40, 0, 50, 10]);
        assert_eq!(among_engines(30, &[40, 40], 1), [0, 30]);
    }
}
