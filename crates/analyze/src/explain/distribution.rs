//! Distributions of cycle counts, in memory that does not depend on the number of samples.

use serde::Serialize;

/// Each doubling of the value is cut into 2^5 bins, so a bin is at most 3% wide.
const PRECISION_BITS: u32 = 5;
/// A published histogram has at most this many buckets.
const MOST_BUCKETS: usize = 24;

/// How a number of cycles varied.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Distribution {
    /// The number of samples. All else is 0 if there are none.
    pub count: u64,
    /// The mean.
    pub mean: f64,
    /// The smallest sample.
    pub min: u64,
    /// The 10th percentile, to within 3%.
    pub p10: u64,
    /// The median, to within 3%.
    pub median: u64,
    /// The 90th percentile, to within 3%.
    pub p90: u64,
    /// The largest sample.
    pub max: u64,
    /// Adjoining buckets from `min` to `max`, which widen in proportion to the value.
    pub histogram: Vec<Bucket>,
}

/// One bar of a histogram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bucket {
    /// The smallest value that falls into it.
    pub from: u64,
    /// The largest value that falls into it.
    pub to: u64,
    /// The number of samples.
    pub count: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    count: u64,
    sum: u64,
}

/// Collects the samples of a [`Distribution`].
#[derive(Clone, Debug, Default)]
pub(super) struct Samples {
    bins: Vec<Bin>,
    range: Option<(u64, u64)>,
}

fn bin_of(value: u64) -> usize {
    let shift = (value | 1).ilog2().saturating_sub(PRECISION_BITS);
    ((u64::from(shift) << PRECISION_BITS) + (value >> shift)) as usize
}

fn first_value_of(bin: usize) -> u64 {
    let shift = (bin >> PRECISION_BITS).saturating_sub(1);
    ((bin - (shift << PRECISION_BITS)) as u64) << shift
}

impl Samples {
    #[inline]
    pub fn add(&mut self, value: u64) {
        self.add_to_bin(bin_of(value), Bin { count: 1, sum: value });
        self.widen((value, value));
    }

    pub fn merge(&mut self, other: &Self) {
        for (index, &bin) in other.bins.iter().enumerate() {
            self.add_to_bin(index, bin);
        }
        if let Some(range) = other.range {
            self.widen(range);
        }
    }

    fn add_to_bin(&mut self, index: usize, more: Bin) {
        if index >= self.bins.len() {
            self.bins.resize(index + 1, Bin::default());
        }
        let bin = &mut self.bins[index];
        bin.count += more.count;
        bin.sum = bin.sum.saturating_add(more.sum);
    }

    fn widen(&mut self, (low, high): (u64, u64)) {
        self.range = Some(self.range.map_or((low, high), |(min, max)| (min.min(low), max.max(high))));
    }

    pub fn distribution(&self) -> Distribution {
        let Some((min, max)) = self.range else { return Distribution::default() };
        let count = self.bins.iter().map(|bin| bin.count).sum();
        Distribution {
            count,
            mean: self.bins.iter().map(|bin| bin.sum as f64).sum::<f64>() / count as f64,
            min,
            p10: self.value_at_rank(count.div_ceil(10)),
            median: self.value_at_rank(count.div_ceil(2)),
            p90: self.value_at_rank(count - count / 10),
            max,
            histogram: self.histogram(min, max),
        }
    }

    /// The mean of the bin that holds the sample with this rank, counted from 1.
    fn value_at_rank(&self, rank: u64) -> u64 {
        let mut passed = 0;
        let holder = self.bins.iter().find(|bin| {
            passed += bin.count;
            passed >= rank
        });
        holder.and_then(|bin| bin.sum.checked_div(bin.count)).unwrap_or(0)
    }

    fn histogram(&self, min: u64, max: u64) -> Vec<Bucket> {
        let (first, last) = (bin_of(min), bin_of(max));
        let step = (last - first + 1).div_ceil(MOST_BUCKETS);
        let bucket = |start: usize| Bucket {
            from: first_value_of(start).max(min),
            to: if start + step > last { max } else { first_value_of(start + step) - 1 },
            count: self.bins[start..].iter().take(step).map(|bin| bin.count).sum(),
        };
        (first..=last).step_by(step).map(bucket).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distribution(values: impl IntoIterator<Item = u64>) -> Distribution {
        let mut samples = Samples::default();
        values.into_iter().for_each(|value| samples.add(value));
        samples.distribution()
    }

    #[test]
    fn bins_adjoin() {
        for bin in 1..=bin_of(u64::MAX) {
            assert_eq!(bin_of(first_value_of(bin)), bin);
            assert_eq!(bin_of(first_value_of(bin) - 1), bin - 1);
        }
    }

    #[test]
    fn equal_samples_give_exact_percentiles() {
        let found = distribution([12_345; 7]);
        assert_eq!((found.p10, found.median, found.p90), (12_345, 12_345, 12_345));
        assert_eq!(found.histogram, [Bucket { from: 12_345, to: 12_345, count: 7 }]);
    }

    #[test]
    fn percentiles_are_within_three_percent() {
        let found = distribution(1..=10_000);
        for (value, exact) in [(found.p10, 1000), (found.median, 5000), (found.p90, 9000)] {
            assert!(value.abs_diff(exact) * 100 <= exact * 3, "{value} for {exact}");
        }
        assert_eq!(found.histogram.iter().map(|bucket| bucket.count).sum::<u64>(), 10_000);
        assert!(found.histogram.len() <= MOST_BUCKETS);
    }
}
