//! Shares out the instructions that a page may draw.

/// Gives every dispatch an equal share of `total`, and passes on what the small ones do not need.
pub(super) fn among_dispatches(total: u64, needs: &[u64]) -> Vec<u64> {
    let mut smallest_first: Vec<usize> = (0..needs.len()).collect();
    smallest_first.sort_by_key(|&index| needs[index]);
    let mut shares = vec![0; needs.len()];
    let mut left = total;
    for (served, &index) in smallest_first.iter().enumerate() {
        shares[index] = needs[index].min(left / (needs.len() - served) as u64);
        left -= shares[index];
    }
    shares
}

/// Gives the engine at `favourite` all that it can use, then as many whole engines as fit.
///
/// The waves of an engine contend with each other, so a few whole engines say more than a part of each.
pub(super) fn among_engines(total: u64, needs: &[u64], favourite: usize) -> Vec<u64> {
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
        assert_eq!(among_dispatches(100, &[500, 10, 0, 60]), [45, 10, 0, 45]);
        assert_eq!(among_dispatches(100, &[70, 30]), [70, 30]);
    }

    #[test]
    fn only_the_favourite_engine_is_ever_cut() {
        assert_eq!(among_engines(100, &[40, 40, 50, 10], 2), [40, 0, 50, 10]);
        assert_eq!(among_engines(30, &[40, 40], 1), [0, 30]);
    }
}
