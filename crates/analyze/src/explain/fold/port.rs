//! The pace of a port that the waves of a compute unit share: LDS, or the address path.
//!
//! While an access is waiting, the time from one issue to the next is the port's own pace and not the code's.

use super::costs::{self, Row};
use crate::explain::replay::Step;

const BATCH: usize = 1024;
/// Beyond this, which is 8 MB, the older half is resolved even if a sleeping wave might still add to it.
const MOST_ACCESSES: usize = 1 << 19;

#[derive(Clone, Copy, Debug)]
pub struct Access {
    issued: u64,
    stall: u32,
    row: u32,
}

impl Access {
    #[inline]
    pub fn of(step: &Step<'_>) -> Self {
        Self { issued: step.issue_start(), stall: step.stall as u32, row: step.row as u32 }
    }
}

#[derive(Debug, Default)]
pub struct Port {
    open: Vec<Access>,
    /// The accesses that the last batch left.
    left: usize,
    /// The last issue that was resolved.
    latest: u64,
}

impl Port {
    pub fn add(&mut self, accesses: &mut Vec<Access>) {
        self.open.append(accesses);
    }

    /// Resolves a batch, if one is due. No more accesses will be reported before `horizon`.
    pub fn advance(&mut self, horizon: u64, rows: &mut [Row]) {
        if self.open.len() >= (2 * self.left + BATCH).min(MOST_ACCESSES) {
            self.resolve(horizon, rows);
            if self.open.len() > MOST_ACCESSES / 2 {
                self.resolve(self.open[self.open.len() / 2].issued + 1, rows);
            }
            self.left = self.open.len();
        }
    }

    pub fn finish(&mut self, rows: &mut [Row]) {
        self.resolve(u64::MAX, rows);
    }

    fn resolve(&mut self, horizon: u64, rows: &mut [Row]) {
        // Each wave's accesses are in order already, which the stable sort makes use of. Of two that issue together,
        // the one that has waited longer was next in line.
        self.open.sort_by_key(|access| {
            u128::from(access.issued) << 64 | u128::from(!access.stall) << 32 | u128::from(access.row)
        });
        let passed = self.open.partition_point(|access| access.issued < horizon);
        for access in self.open.drain(..passed) {
            let Some(gap) = access.issued.checked_sub(self.latest) else { continue };
            if access.stall > 0 && gap <= access.stall.into() {
                let details = &mut rows[access.row as usize].details;
                details.turns += 1;
                costs::add(&mut details.turn_cycles, gap);
            }
            self.latest = access.issued;
        }
    }
}
