//! The time in which at least one wave was somewhere: the length of a union of intervals.

use std::ops::Range;

const BATCH: usize = 64;
/// Beyond this, the older half counts as final even if a sleeping wave might still overlap it.
/// Decoded output delivers each wave whole, so there is room for a long wave's.
const MOST_INTERVALS: usize = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct Presence {
    open: Vec<Range<u64>>,
    /// The intervals that the last batch left.
    left: usize,
    /// All before this time is in `total`.
    counted: u64,
    total: u64,
}

impl Presence {
    /// No later interval will start before `horizon`.
    pub fn add(&mut self, cycles: Range<u64>, horizon: u64) {
        match self.open.last_mut() {
            Some(last) if last.start <= cycles.start && cycles.start <= last.end => {
                last.end = last.end.max(cycles.end)
            }
            _ => self.open.push(cycles),
        }
        if self.open.len() >= 2 * self.left + BATCH {
            self.count_until(horizon);
            if self.open.len() > MOST_INTERVALS {
                self.count_until(self.open[self.open.len() / 2].end);
            }
            self.left = self.open.len();
        }
    }

    pub fn finish(&mut self) -> u64 {
        self.count_until(u64::MAX);
        self.total
    }

    fn count_until(&mut self, horizon: u64) {
        self.open.sort_by_key(|cycles| cycles.start);
        self.open.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        let passed = self.open.partition_point(|cycles| cycles.start <= horizon);
        for cycles in self.open.drain(..passed) {
            self.total += cycles.end.saturating_sub(cycles.start.max(self.counted));
            self.counted = self.counted.max(cycles.end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_waves_out_of_step_count_once() {
        let mut presence = Presence::default();
        for piece in (0..10).map(|piece| piece * 10_000) {
            for offset in [0, 30] {
                for start in (piece + offset..piece + 10_000).step_by(100) {
                    presence.add(start..start + 50, piece);
                }
            }
        }
        assert_eq!(presence.finish(), 1000 * 80);
    }
}
