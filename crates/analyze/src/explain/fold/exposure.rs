//! Which of a wave's lost cycles no work on its SIMD covered.
//!
//! Waves arrive piece by piece and out of step, so a stretch of lost cycles is kept until every wave of
//! the SIMD has passed it.

use std::ops::Range;

use super::busy::{BusyCycles, Marks};
use super::costs::Row;
use crate::explain::Cause;

/// While a sleeping wave holds the others up, this much is kept, which is 8 MB. Then it is left behind.
const MOST_STRETCHES: usize = 1 << 17;
const MOST_PAGES: usize = 1 << 13;
/// Lists are used again, as long as they have no more room than this together.
const MOST_SPARE_STRETCHES: usize = 1 << 19;
/// Decoded output delivers each wave whole, so there must be room for the stretches of a full SIMD's pieces.
const ROOM_IN_PIECES: usize = 32;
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
pub struct Stretch {
    cycles: Range<u64>,
    row: u32,
    cause: Cause,
}

/// When one piece of a wave worked, and which cycles it lost.
#[derive(Debug, Default)]
pub struct Activity {
    busy: Marks,
    /// In order of time.
    lost: Vec<Stretch>,
}

impl Activity {
    #[inline(always)]
    pub fn work(&mut self, cycles: Range<u64>) {
        self.busy.mark(cycles.start..cycles.end.min(cycles.start + LONGEST_WORK));
    }

    #[inline]
    pub fn lose(&mut self, cycles: Range<u64>, row: usize, cause: Cause) {
        // Whether a stretch is empty cannot be predicted, so it is pushed anyway and then dropped.
        let kept = self.lost.len() + usize::from(!cycles.is_empty());
        self.lost.push(Stretch { cycles, row: row as u32, cause });
        self.lost.truncate(kept);
    }
}

#[derive(Debug, Default)]
pub struct Exposure {
    past: Past,
    /// A list for each piece, in the order in which they came.
    open: Vec<Vec<Stretch>>,
    spare: Vec<Vec<Stretch>>,
    longest_piece: usize,
}

/// The work up to a time at which all waves have arrived.
#[derive(Debug, Default)]
struct Past {
    busy: BusyCycles,
    /// The bitmap is gone before this time.
    start: u64,
    end: u64,
}

/// The stretches of one piece, which can be resolved beside those of the others.
pub struct Due<'a> {
    past: &'a Past,
    stretches: &'a mut Vec<Stretch>,
}

impl Exposure {
    /// Leaves the activity empty, for another piece.
    pub fn add(&mut self, activity: &mut Activity) {
        self.past.busy.add(&mut activity.busy);
        if !activity.lost.is_empty() {
            self.open.push(std::mem::replace(&mut activity.lost, self.spare.pop().unwrap_or_default()));
        }
    }

    /// Notes that other waves' pieces may be as far out of step as one of this length.
    pub fn make_room(&mut self, piece_length: usize) {
        self.longest_piece = self.longest_piece.max(piece_length);
    }

    /// What can be resolved, given that no more work will be reported before `horizon`.
    pub fn due(&mut self, horizon: u64) -> impl Iterator<Item = Due<'_>> {
        self.tidy();
        self.past.end = self.past.end.max(self.bounded(horizon));
        let past = &self.past;
        let due = self.open.iter_mut().filter(|stretches| stretches[0].cycles.start < past.end);
        due.map(move |stretches| Due { past, stretches })
    }

    /// Resolves all that is due.
    pub fn resolve(&mut self, horizon: u64, rows: &mut impl Ledger) {
        self.due(horizon).for_each(|due| due.resolve(rows));
    }

    /// Resolves what is left, and gives the SIMD's busy cycles.
    pub fn finish(&mut self, rows: &mut impl Ledger) -> u64 {
        self.resolve(u64::MAX, rows);
        self.tidy();
        self.past.busy.forgotten
    }

    /// The row of the first stretch that is not yet resolved.
    pub fn oldest_open(&self) -> Option<u32> {
        self.open.iter().flatten().next().map(|stretch| stretch.row)
    }

    /// Forgets what has been resolved.
    fn tidy(&mut self) {
        self.spare.extend(self.open.extract_if(.., |stretches| stretches.is_empty()));
        if self.spare.iter().map(Vec::capacity).sum::<usize>() > MOST_SPARE_STRETCHES {
            self.spare.clear();
        }
        self.past.start = self.past.busy.forget_before(self.past.end);
    }

    /// The horizon, or a later time if too much lies behind it.
    fn bounded(&self, horizon: u64) -> u64 {
        let room = MOST_STRETCHES.max(ROOM_IN_PIECES * self.longest_piece);
        let behind =
            self.open.iter().map(|all| &all[all.partition_point(|stretch| stretch.cycles.end <= horizon)..]);
        let (count, horizon) = (
            behind.clone().map(<[_]>::len).sum::<usize>(),
            horizon.max(self.past.busy.start_of_last(MOST_PAGES)),
        );
        if count <= room {
            return horizon;
        }
        let mut ends: Vec<u64> = behind.flatten().map(|stretch| stretch.cycles.end).collect();
        horizon.max(*ends.select_nth_unstable(count - room / 2).1)
    }
}

impl Due<'_> {
    pub fn resolve(self, rows: &mut impl Ledger) {
        let (&Past { ref busy, start, end }, stretches) = (self.past, self.stretches);
        let (mut busy_before, due) =
            (busy.counter(), stretches.partition_point(|stretch| stretch.cycles.start < end));
        for Stretch { cycles, row, cause } in &stretches[..due] {
            let cycles = cycles.start..cycles.end.min(end);
            let earlier = busy_before(cycles.start);
            let mut covered = busy_before(cycles.end) - earlier;
            if cycles.start < start {
                // The wave was left behind: take the SIMD to have been as busy as on average.
                let unseen = cycles.end.min(start) - cycles.start;
                covered += (unseen as f64 * busy.forgotten as f64 / start as f64) as u64;
            }
            rows.expose(*row, *cause, (cycles.end - cycles.start).saturating_sub(covered));
        }
        let unfinished = stretches[..due].last_mut().filter(|last| last.cycles.end > end);
        let finished = due
            - unfinished.map_or(0, |last| {
                last.cycles.start = end;
                1
            });
        stretches.drain(..finished);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explain::Causes;

    #[test]
    fn a_sleeping_wave_does_not_make_memory_grow() {
        let (mut exposure, mut rows) = (Exposure::default(), vec![Row::default()]);
        let (mut activity, rounds) = (Activity::default(), 6 * MOST_STRETCHES as u64);
        for piece in (0..rounds).step_by(1024) {
            for start in (piece..piece + 1024).map(|round| round * 16) {
                activity.work(start..start + 4);
                activity.lose(start + 4..start + 16, 0, Cause::WaitLds);
            }
            exposure.add(&mut activity);
            exposure.resolve(0, &mut rows);
            assert!(exposure.open.iter().map(Vec::len).sum::<usize>() <= MOST_STRETCHES);
        }
        activity.lose(0..rounds * 16, 0, Cause::Barrier);
        exposure.add(&mut activity);
        assert_eq!(exposure.finish(&mut rows), rounds * 4);

        let mut causes = Causes::default();
        rows[0].charge(Cause::WaitLds, 0);
        rows[0].charge(Cause::Barrier, 0);
        rows[0].add_to(&mut causes);
        assert_eq!(causes[Cause::WaitLds].exposed, rounds * 12);
        assert_eq!(causes[Cause::Barrier].exposed, rounds * 12);
    }
}
