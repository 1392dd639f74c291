//! How much a figure varies from workgroup to workgroup, or from run to run.
//!
//! Workgroups are dealt into a few groups, and every figure is also summed per group. The scatter of the
//! groups then gives the standard error of any sum of figures, such as a source line's, without keeping
//! anything per wave. The waves of one workgroup wait for each other and share out roles, so they are one sample.

use std::collections::VecDeque;
use std::iter::Sum;
use std::ops::AddAssign;

use wavetap_decode::Wave;

pub const GROUPS: usize = 16;
/// A workgroup has at most 32 waves, and real traces show them starting at most 4 cycles apart.
const LAUNCH_CYCLES: u64 = 256;
/// More waves than a compute unit holds at once.
const REMEMBERED_WAVES: usize = 128;

/// Deals the workgroups of one engine into groups. The deal can be repeated.
///
/// Not every trace names workgroups. Those that start together then count as one, which errs towards more noise.
#[derive(Debug)]
pub struct Workgroups {
    engine: usize,
    dealt: usize,
    /// The latest waves, each with the number of its workgroup.
    recent: VecDeque<(Wave, usize)>,
}

impl Workgroups {
    pub fn new(engine: u32) -> Self {
        Self { engine: engine as usize, dealt: 0, recent: VecDeque::new() }
    }

    /// To be asked once for each wave.
    pub fn group_of(&mut self, wave: &Wave) -> usize {
        let launcher = |wave: &Wave| (wave.place.cu, wave.dispatcher, wave.workgroup);
        let is_sibling = |(other, _): &&(Wave, usize)| {
            launcher(other) == launcher(wave) && other.begin.0.abs_diff(wave.begin.0) <= LAUNCH_CYCLES
        };
        // A wave that takes over the slot of another is not of its workgroup.
        let has_room = |&number: &usize| {
            !self.recent.iter().any(|(other, its)| (*its, other.place) == (number, wave.place))
        };
        let sibling = self.recent.iter().rev().find(is_sibling).map(|&(_, number)| number).filter(has_room);
        let number = sibling.unwrap_or(self.dealt);
        self.dealt += usize::from(sibling.is_none());
        self.recent.push_back((*wave, number));
        if self.recent.len() > REMEMBERED_WAVES {
            self.recent.pop_front();
        }
        // Each round starts one group further on, so that a pattern in the grid does not fall into the groups.
        (self.engine + number + number / GROUPS) % GROUPS
    }
}

/// One figure, summed over the waves of each group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grouped([u64; GROUPS]);

/// A mean, and the scatter of the samples behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    /// The number of groups, less one.
    freedom: usize,
    /// The sum of their squared distances from the mean.
    scatter: f64,
    samples: f64,
}

impl Grouped {
    #[inline]
    pub fn add(&mut self, group: usize, amount: u64) {
        let sum = &mut self.0[group % GROUPS];
        *sum = sum.saturating_add(amount);
    }

    pub fn total(&self) -> u64 {
        self.0.into_iter().fold(0, u64::saturating_add)
    }

    /// The sum and the number of waves of each group that has any.
    pub fn with_sizes(&self, waves: &Self) -> impl Iterator<Item = (f64, f64)> + Clone + use<> {
        let groups = self.0.into_iter().zip(waves.0).filter(|&(_, waves)| waves > 0);
        groups.map(|(sum, waves)| (sum as f64, waves as f64))
    }
}

impl Estimate {
    /// From the sum and the number of the samples in each group.
    pub fn of_groups(groups: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let samples: f64 = groups.clone().map(|(_, count)| count).sum();
        let mean = groups.clone().fold(0.0, |total, (sum, _)| total + sum) / samples.max(1.0);
        let scatter = groups.clone().map(|(sum, count)| (sum - count * mean).powi(2) / count).sum();
        Self { mean, freedom: groups.count().saturating_sub(1), scatter, samples }
    }

    pub fn of_samples(samples: impl Iterator<Item = f64> + Clone) -> Self {
        Self::of_groups(samples.map(|sample| (sample, 1.0)))
    }

    /// Half the width of the mean's 95% confidence interval, unless there is only one group.
    pub fn margin(&self) -> Option<f64> {
        margin(self.scatter / self.samples, self.freedom)
    }

    /// The same for the difference of two means whose samples scatter alike. One may have a single sample.
    pub fn pooled_margin(&self, other: &Self) -> Option<f64> {
        let weight = 1.0 / self.samples + 1.0 / other.samples;
        margin((self.scatter + other.scatter) * weight, self.freedom + other.freedom)
    }
}

fn margin(scatter: f64, freedom: usize) -> Option<f64> {
    let margin = (freedom > 0).then(|| student_t(freedom) * (scatter / freedom as f64).sqrt());
    margin.filter(|margin| margin.is_finite())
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
    use wavetap_core::Cycle;

    use super::*;

    fn wave(simd: u8, begin: i64) -> Wave {
        let mut wave = Wave::default();
        (wave.place.simd, wave.begin) = (simd, Cycle(begin));
        wave
    }

    /// Each sample is a workgroup of one wave.
    fn estimate(samples: impl IntoIterator<Item = u64>) -> Estimate {
        let (mut sums, mut waves, mut workgroups) =
            (Grouped::default(), Grouped::default(), Workgroups::new(0));
        for sample in samples {
            let group = workgroups.group_of(&wave(0, 0));
            sums.add(group, sample);
            waves.add(group, 1);
        }
        Estimate::of_groups(sums.with_sizes(&waves))
    }

    #[test]
    fn waves_that_start_together_are_one_sample() {
        let mut workgroups = Workgroups::new(3);
        let waves = [wave(0, 0), wave(1, 4), wave(2, 5000), wave(3, 8), wave(2, 5100)];
        assert_eq!(waves.map(|wave| workgroups.group_of(&wave)), [3, 3, 4, 3, 5]);
    }

    #[test]
    fn equal_workgroups_have_no_noise_and_that_of_one_is_unknown() {
        assert_eq!([estimate([700; 9]).margin(), estimate([700]).margin()], [Some(0.0), None]);
    }

    #[test]
    fn the_margin_is_about_two_standard_errors() {
        // The standard deviation is 100, so the standard error of 400 samples is 5.
        let found = estimate(
            (0..400_u64).map(|wave| 900 + u64::from((wave * wave * 7919 % 1009).count_ones() % 2) * 200),
        );
        assert!((6.0..16.0).contains(&found.margin().unwrap()), "{found:?}");
    }

    #[test]
    fn the_pooled_margin_is_that_of_a_two_sample_t_test() {
        let of = |samples: &[f64]| Estimate::of_samples(samples.iter().copied());
        // The pooled deviation is 10, and t is 2.78 for 4 degrees of freedom and 4.30 for 2.
        let (three, one) = (of(&[90.0, 100.0, 110.0]), of(&[500.0]));
        let margins = [three.pooled_margin(&three), three.pooled_margin(&one), one.pooled_margin(&one)];
        assert_eq!(margins.map(|margin| margin.map(f64::round)), [Some(23.0), Some(50.0), None]);
    }
}
