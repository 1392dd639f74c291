//! Which of a wave's lost cycles no work on its SIMD covered.
//!
//! Waves arrive piece by piece and out of step, so a stretch of lost cycles is kept until every wave of
//! the SIMD has passed it.

use std::ops::Range;

use super::busy::BusyCycles;
use super::costs::Row;
use crate::explain::Cause;

/// Stretches are resolved in batches of at least this many.
const BATCH: usize = 1024;
/// While a sleeping wave holds the others up, this much is kept, which is 10 MB. Then it is left behind.
const MOST_STRETCHES: usize = 1 << 18;
const MOST_PAGES: usize = 1 << 14;
/// Decoded output delivers each wave whole, so there must be room for the stretches of a full SIMD's pieces.
const ROOM_IN_PIECES: usize = 64;
/// No instruction works for longer. It bounds what a corrupt duration can cost.
const LONGEST_WORK: u64 = 512;

/// Where exposed cycles are booked, by the row that they were lost with.
pub trait Ledger {
    fn expose(&mut self, row: u32, cause: Cause, cycles: u64);
}

impl Ledger for Vec<Row> {
    #[inline]
    fn expose(&mut self, row: u32, cause: Cause, cycles: u64) {
        self[row as usize].expose(cause, cycles);
    }
}

#[derive(Debug)]
struct Stretch {
    cycles: Range<u64>,
    row: u32,
    cause: Cause,
}

#[derive(Debug, Default)]
pub struct Exposure {
    busy: BusyCycles,
    open: Vec<Stretch>,
    /// The stretches and the pages that the last batch left.
    left: (usize, usize),
    longest_piece: usize,
    /// The bitmap is gone before this time.
    forgotten: u64,
    /// The busy cycles that it had there.
    forgotten_busy: u64,
}

impl Exposure {
    #[inline(always)]
    pub fn work(&mut self, cycles: Range<u64>) {
        self.busy.mark(cycles.start..cycles.end.min(cycles.start + LONGEST_WORK));
    }

    #[inline]
    pub fn lose(&mut self, cycles: Range<u64>, row: usize, cause: Cause) {
        // Whether a stretch is empty cannot be predicted, so it is pushed anyway and then dropped.
        let kept = self.open.len() + usize::from(!cycles.is_empty());
        self.open.push(Stretch { cycles, row: row as u32, cause });
        self.open.truncate(kept);
    }

    /// Resolves a batch, if one is due. No more work will be reported before `horizon`.
    pub fn advance(&mut self, horizon: u64, piece_length: usize, rows: &mut impl Ledger) {
        self.longest_piece = self.longest_piece.max(piece_length);
        let room = MOST_STRETCHES.max(ROOM_IN_PIECES * self.longest_piece);
        let is_due = self.open.len() >= (2 * self.left.0 + BATCH).min(room)
            || self.busy.pages() >= (2 * self.left.1 + BATCH / 8).min(MOST_PAGES);
        if !is_due {
            return;
        }
        self.resolve(horizon, rows);
        if self.open.len() > room / 2 {
            let mut ends: Vec<u64> = self.open.iter().map(|stretch| stretch.cycles.end).collect();
            self.resolve(*ends.select_nth_unstable(self.open.len() / 2).1, rows);
        }
        if self.busy.pages() > MOST_PAGES / 2 {
            self.resolve(self.busy.middle().unwrap_or(horizon), rows);
        }
        self.left = (self.open.len(), self.busy.pages());
    }

    /// Resolves what is left, and gives the SIMD's busy cycles.
    pub fn finish(&mut self, rows: &mut impl Ledger) -> u64 {
        self.resolve(u64::MAX, rows);
        self.forgotten_busy
    }

    /// The row of the earliest stretch that is not yet resolved.
    pub fn oldest_open(&self) -> Option<u32> {
        self.open.first().map(|stretch| stretch.row)
    }

    /// Resolves all that lies before `horizon`.
    pub fn resolve(&mut self, horizon: u64, rows: &mut impl Ledger) {
        let Self { busy, open, forgotten, forgotten_busy, .. } = self;
        let horizon = horizon.max(*forgotten);
        open.retain_mut(|Stretch { cycles, row, cause }| {
            let end = cycles.end.min(horizon);
            if cycles.start < end {
                let mut covered = busy.count(cycles.start.max(*forgotten)..end);
                if cycles.start < *forgotten {
                    // The wave was left behind: take the SIMD to have been as busy as on average.
                    let unseen = end.min(*forgotten) - cycles.start;
                    covered += (unseen as f64 * *forgotten_busy as f64 / *forgotten as f64) as u64;
                }
                let exposed = (end - cycles.start).saturating_sub(covered);
                rows.expose(*row, *cause, exposed);
                cycles.start = end;
            }
            !cycles.is_empty()
        });
        *forgotten_busy += busy.forget_before(horizon);
        *forgotten = BusyCycles::page_start(horizon);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explain::Causes;

    #[test]
    fn a_sleeping_wave_does_not_make_memory_grow() {
        let (mut exposure, mut rows) = (Exposure::default(), vec![Row::default()]);
        let rounds = 3 * MOST_STRETCHES as u64;
        for start in (0..rounds).map(|round| round * 16) {
            exposure.work(start..start + 4);
            exposure.lose(start + 4..start + 16, 0, Cause::WaitLds);
            exposure.advance(0, 1, &mut rows);
            assert!(exposure.open.len() <= MOST_STRETCHES);
        }
        exposure.lose(0..rounds * 16, 0, Cause::Barrier);
        assert_eq!(exposure.finish(&mut rows), rounds * 4);

        let mut causes = Causes::default();
        rows[0].charge(Cause::WaitLds, 0);
        rows[0].charge(Cause::Barrier, 0);
        rows[0].add_to(&mut causes);
        assert_eq!(causes[Cause::WaitLds].exposed, rounds * 12);
        assert_eq!(causes[Cause::Barrier].exposed, rounds * 12);
    }
}
