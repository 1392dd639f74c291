//! How much a figure varies from wave to wave.
//!
//! Waves are dealt at random into a few groups, and every figure is also summed per group. The scatter of
//! the groups then gives the standard error of any sum of figures, such as a source line's, without
//! keeping anything per wave.

use std::iter::Sum;
use std::ops::AddAssign;

pub const GROUPS: usize = 16;

/// The group of a wave. It depends on nothing else, so results can be repeated.
pub fn group_of(engine: u32, wave: u64) -> usize {
    const ODD_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (wave ^ u64::from(engine) << 40).wrapping_add(1).wrapping_mul(ODD_MIXER);
    ((mixed ^ mixed >> 29).wrapping_mul(ODD_MIXER) >> 32) as usize % GROUPS
}

/// One figure, summed over the waves of each group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grouped([u64; GROUPS]);

/// A mean over waves, and how well it is known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    /// Half the width of its 95% confidence interval. It is 0 if there is only one sample.
    pub margin: f64,
}

impl Grouped {
    #[inline]
    pub fn add(&mut self, group: usize, amount: u64) {
        let sum = &mut self.0[group % GROUPS];
        *sum = sum.saturating_add(amount);
    }

    /// The figure for one wave, given the number of waves in each group.
    pub fn per_wave(&self, waves: &Self) -> Estimate {
        let groups = self.0.iter().zip(waves.0).filter(|&(_, waves)| waves > 0);
        Estimate::of_groups(&groups.map(|(&sum, waves)| (sum as f64, waves as f64)).collect::<Vec<_>>())
    }
}

impl Estimate {
    /// From the sum and the number of the samples in each group.
    pub fn of_groups(groups: &[(f64, f64)]) -> Self {
        let samples: f64 = groups.iter().map(|&(_, count)| count).sum();
        let mean = groups.iter().map(|&(sum, _)| sum).sum::<f64>() / samples.max(1.0);
        let Some(freedom @ 1..) = groups.len().checked_sub(1) else { return Self { mean, margin: 0.0 } };
        let scatter: f64 = groups.iter().map(|&(sum, count)| (sum - count * mean).powi(2) / count).sum();
        Self { mean, margin: student_t(freedom) * (scatter / freedom as f64 / samples).sqrt() }
    }
}

/// The two-sided 95% quantile of Student's t distribution.
fn student_t(freedom: usize) -> f64 {
    match freedom {
        1 => 12.71,
        2 => 4.30,
        3 => 3.18,
        _ => 1.96 + 2.4 / freedom as f64 + 3.3 / (freedom as f64).powi(2),
    }
}

impl AddAssign<&Self> for Grouped {
    fn add_assign(&mut self, other: &Self) {
        other.0.iter().enumerate().for_each(|(group, &amount)| self.add(group, amount));
    }
}

impl<'a> Sum<&'a Self> for Grouped {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum += part;
            sum
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(samples: impl IntoIterator<Item = u64>) -> Estimate {
        let (mut sums, mut waves) = (Grouped::default(), Grouped::default());
        for (wave, sample) in (0..).zip(samples) {
            sums.add(group_of(0, wave), sample);
            waves.add(group_of(0, wave), 1);
        }
        sums.per_wave(&waves)
    }

    #[test]
    fn equal_waves_have_no_noise() {
        assert_eq!(estimate([700; 9]), Estimate { mean: 700.0, margin: 0.0 });
    }

    #[test]
    fn the_margin_is_about_two_standard_errors() {
        // The standard deviation is 100, so the standard error of 400 samples is 5.
        let found = estimate((0..400).map(|wave| 900 + wave % 2 * 200));
        assert_eq!(found.mean, 1000.0);
        assert!((6.0..16.0).contains(&found.margin), "{found:?}");
    }
}
