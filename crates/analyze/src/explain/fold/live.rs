//! Folds the pieces of one wave. It needs nothing of the other waves.

use wavetap_decode::{Wave, WaveEnd, WavePiece};

use super::costs::Row;
use super::loops::{LoopTally, Loops, Spot};
use super::track::{Journal, Tables, Track};
use super::waves::FinishedWave;
use crate::explain::replay::{LineFacts, WaveReplay, cycles, row_of};

/// What one thread has added up. All its figures are whole numbers, so the order does not matter.
#[derive(Debug, Default)]
pub struct Sums {
    pub rows: Vec<Row>,
    pub loops: Vec<LoopTally>,
}

impl Sums {
    /// Makes room for the lines and loops that are new.
    pub fn grow(&mut self, spots: &[Spot], loops: &Loops) {
        self.rows.resize_with(spots.len(), Row::default);
        self.loops.extend_from_slice(&loops.tallies[self.loops.len()..]);
    }
}

#[derive(Debug)]
pub struct LiveWave {
    /// The index of its SIMD in the fold.
    pub simd: usize,
    pub replay: WaveReplay,
    pub track: Track,
    /// Set once it has retired.
    end: u64,
}

impl LiveWave {
    pub fn new(engine: u32, wave: &Wave, simd: usize, group: usize) -> Self {
        Self { simd, replay: WaveReplay::new(wave), track: Track::new(engine, wave, simd, group), end: 0 }
    }

    pub fn fold(
        &mut self,
        piece: &WavePiece<'_>,
        facts: &LineFacts<'_>,
        spots: &[Spot],
        sums: &mut Sums,
        journal: &mut Journal,
    ) {
        let (Self { replay, track, .. }, Sums { rows, loops }) = (&mut *self, &mut *sums);
        let barrier_has_message = facts.timing().barrier_has_message;
        let mut tables = Tables { rows, spots, loops, journal, barrier_has_message };
        replay.feed_known(piece, facts, |step| track.step(step, &mut tables));
        let inferred =
            piece.inferred.iter().filter_map(|&index| piece.instructions.get(index as usize)?.line);
        inferred.for_each(|line| rows[row_of(line)].details.inferred_hits += 1);
        track.end_piece(replay.reached());
        match piece.end {
            None => track.loops.pause(replay.reached(), loops),
            end => self.retire(end, sums),
        }
    }

    /// Without an `end`, the trace could not be read any further.
    pub fn retire(&mut self, end: Option<WaveEnd>, sums: &mut Sums) {
        let reached = self.replay.reached();
        let overrun = end.map_or(0, |end| reached.saturating_sub(cycles(end.time)));
        self.end = reached - self.track.refund(overrun, &mut sums.rows);
        self.track.loops.finish(self.end, end.is_some_and(|end| end.complete), &mut sums.loops);
    }

    pub fn finished(&self, is_complete: bool) -> FinishedWave<'_> {
        self.track.finished(self.end, self.replay.executed(), is_complete)
    }
}
