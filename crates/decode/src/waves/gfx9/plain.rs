//! Pairs nearly all of a gfx9 wave's tokens, a block at a time and with the widest vectors that the processor has.
//!
//! It gives the same as [`pairing`](super::pairing) does token by token, and leaves to that any block that is not
//! plain. In a plain block the wave issues once in a beat at most, each stall ends with the next issue, and each
//! `INST` comes promptly and before the second issue behind its own.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};
use wavetap_core::Cycle;

use super::BEAT;
use super::opcode::OPCODES;
use super::overlaps::Overlap;
use super::pairing::{Latest, OVERDUE, draft};
use super::tag;
use super::wave::{Gfx9Wave, NOT_STALLED};
use crate::scan::{Deal, issue_code};
use crate::{Category, Instruction, WaveState};

/// The most issue tokens in a block, and the fewest that are worth one.
pub const BLOCK: usize = 255;
const SHORTEST_BLOCK: usize = 8;
const ROWS: usize = BLOCK + 1;
const LANES: usize = 16;

/// With room for a vector that begins in the last row.
type Column = [i32; ROWS + 2 * LANES];
/// A bit for each row.
type Rows = [u64; ROWS / 64];

/// A row for each issue or wait. Row 0 is the wave's newest draft. Times count from the base of the deals.
pub struct Block {
    time: Column,
    tag: Column,
    /// Those of the wave's token before, which may be a stall.
    time_before: Column,
    tag_before: Column,
    /// Those of its `INST`, with the opcode's lag. A wait has the next one's.
    inst_time: Column,
    inst_tag: Column,
    lag: Column,
    /// These three are as in its draft.
    stall: Column,
    duration: Column,
    new_tag: Column,
    may_overlap: Rows,
    stalls_or_waits: Rows,
}

impl Default for Block {
    fn default() -> Self {
        let (column, rows) = ([0; _], [0; _]);
        Self {
            time: column,
            tag: column,
            time_before: column,
            tag_before: column,
            inst_time: column,
            inst_tag: column,
            lag: column,
            stall: column,
            duration: column,
            new_tag: column,
            may_overlap: rows,
            stalls_or_waits: rows,
        }
    }
}

/// The block is not plain.
pub struct Unusual;

impl Gfx9Wave {
    /// Takes deals of one section from the front of both lists, if the wave is ready for a block.
    pub fn pair_plain(
        &mut self,
        base: Cycle,
        [issues, insts]: [&mut &[Deal]; 2],
        overlaps: &mut Vec<Overlap>,
        block: &mut Block,
    ) -> Result<(), Unusual> {
        let Some((newest, stall)) = self.lone_draft(base).filter(|_| issues.len() >= SHORTEST_BLOCK) else {
            return Ok(());
        };
        let rows = block.sift(newest, stall, &issues[..issues.len().min(BLOCK)])?;
        // A row needs the two behind it. The one behind those that are done becomes the newest draft.
        let (done, inst_count) = block.align(rows.saturating_sub(2), insts);
        if done == 0 {
            return Ok(());
        }
        dispatch!(Level::new(), simd => block.compute(simd, done))?;

        self.track.instructions.pop();
        self.tags.pop();
        block.write_overlaps(
            done,
            Overlap::new(insts[0], self.latest.inst, self.latest.reach - newest.time(base)),
            overlaps,
        );
        self.write_drafts(base, done, block);
        let stalls = self.write_states(base, done, block);
        (*issues, *insts) = (&issues[done + stalls..], &insts[inst_count..]);
        Ok(())
    }

    /// The newest draft and its stall, if it alone is pending and nothing about it is unusual.
    fn lone_draft(&self, base: Cycle) -> Option<(Deal, i32)> {
        let (&[newest], &[tag]) = (&self.track.instructions[self.pending..], &self.tags[self.pending..])
        else {
            return None;
        };
        let is_plain = newest.category == Category::Pending
            && self.stalled_at == NOT_STALLED
            && self.latest.is_clear_of(newest.time)
            && self.track.timeline.has_executed_until(newest.time);
        // Half the range, so that no difference overflows.
        let [cycles, stall] =
            [newest.time - base, newest.stall.into()].map(|cycles| i32::try_from(2 * i128::from(cycles)));
        is_plain.then_some((Deal::of_tag(tag).at(cycles.ok()? / 2), stall.ok()? / 2))
    }

    fn write_drafts(&mut self, base: Cycle, done: usize, block: &Block) {
        let columns = block.time.iter().zip(&block.new_tag).zip(block.stall.iter().zip(&block.duration));
        self.track.instructions.extend(columns.take(done).map(|((&time, &tag), (&stall, &duration))| {
            Instruction {
                time: base + time.into(),
                duration,
                stall: stall as u32,
                line: None,
                category: tag::category(tag as u32),
            }
        }));
        self.tags.extend(block.new_tag[..done].iter().map(|&tag| tag as u32));

        let (last, newest) = (done - 1, block.issue(done));
        let issued = block.issue(last).time(base);
        self.latest = match block.issue(last).code() {
            issue_code::WAIT => Latest { issued, ..Latest::NONE },
            _ => Latest {
                issued,
                reach: base + block.reach(last),
                inst: block.inst_tag[last] as u32,
                ..Latest::NONE
            },
        };
        self.pending = self.tags.len();
        self.track.instructions.push(draft(newest, newest.time(base), block.stall[done].into()));
        self.tags.push(newest.tag());
    }

    /// Returns how many stalls there were.
    fn write_states(&mut self, base: Cycle, done: usize, block: &Block) -> usize {
        let timeline = &mut self.track.timeline;
        if timeline.keeps_spans {
            for_each_row(block.stalls_or_waits, done + 1, |row| {
                let (before, time) = (base + block.time_before[row].into(), base + block.time[row].into());
                if block.stall[row] != 0 {
                    timeline.interrupt(WaveState::Stalled, before, time);
                } else {
                    timeline.mark = timeline.mark.max(before);
                    self.open_waits.push(timeline.open_wait(time + BEAT));
                }
            });
        }
        timeline.mark = timeline.mark.max(block.issue(done).time(base));
        block.stall[1..=done].iter().map(|&stall| u32::from(stall != 0)).sum::<u32>() as usize
    }
}

/// From row 1 on.
#[inline(always)]
fn for_each_row(mut rows: Rows, end: usize, mut visit: impl FnMut(usize)) {
    rows[0] &= !1;
    for (first, mut bits) in (0..end).step_by(64).zip(rows) {
        bits &= u64::MAX >> (first + 64).saturating_sub(end);
        while bits != 0 {
            visit((first + bits.trailing_zeros() as usize) % ROWS);
            bits &= bits - 1;
        }
    }
}

/// A bit of the issue codes that all but a stall have.
const GOES_ON: u32 = issue_code::ISSUE & issue_code::WAIT;

impl Block {
    fn issue(&self, row: usize) -> Deal {
        Deal::of_tag(self.tag[row] as u32).at(self.time[row])
    }

    /// As in [`Latest`].
    fn reach(&self, row: usize) -> i64 {
        i64::from(self.inst_time[row] - self.lag[row]) + BEAT
    }

    /// Stalls are as good as random. So each token is written as a row, and the next overwrites a stall.
    /// Returns the number of rows.
    #[inline(never)]
    fn sift(&mut self, newest: Deal, stall: i32, issues: &[Deal]) -> Result<usize, Unusual> {
        let (mut time, mut tag) = (newest.cycles(), newest.tag());
        (self.time[0], self.tag[0], self.time_before[0]) = (time, tag as i32, time - stall);
        self.tag_before[0] = if stall == 0 { issue_code::ISSUE } else { issue_code::STALL } as i32;
        let (mut rows, mut one_of_two_goes_on) = (1, GOES_ON);
        for issue in issues {
            let row = rows % ROWS;
            (self.time_before[row], self.tag_before[row]) = (time, tag as i32);
            one_of_two_goes_on &= tag | issue.tag();
            (time, tag) = (issue.cycles(), issue.tag());
            (self.time[row], self.tag[row]) = (time, tag as i32);
            rows += usize::from(tag & GOES_ON != 0);
        }
        if one_of_two_goes_on == 0 { Err(Unusual) } else { Ok(rows) }
    }

    /// Gives the first rows their `INST`s. Returns for how many there were enough, and how many those took.
    #[inline(never)]
    fn align(&mut self, rows: usize, insts: &[Deal]) -> (usize, usize) {
        let mut taken = 0;
        for row in 0..rows.min(ROWS) {
            let Some(inst) = insts.get(taken) else { return (row, taken) };
            (self.inst_time[row], self.inst_tag[row]) = (inst.cycles(), inst.tag() as i32);
            self.lag[row] = OPCODES[inst.code() as usize % OPCODES.len()].lag.into();
            taken += usize::from(self.tag[row] as u32 & issue_code::STALL == 0);
        }
        (rows, taken)
    }

    /// Checks the first `done` rows and the stall of the next, and fills in their drafts.
    #[inline(always)]
    fn compute<S: Simd>(&mut self, simd: S, done: usize) -> Result<(), Unusual> {
        (self.may_overlap, self.stalls_or_waits) = ([0; _], [0; _]);
        let (zero, beat) = (i32x16::splat(simd, 0), BEAT as i32);
        for first in (0..=done.min(BLOCK)).step_by(LANES) {
            let load =
                |column: &Column, ahead: usize| i32x16::from_slice(simd, &column[first + ahead..][..LANES]);
            let is_wait = |tags: i32x16<S>| (tags & 3).simd_eq(issue_code::WAIT as i32);
            let (time, tag, inst_tag) = (load(&self.time, 0), load(&self.tag, 0), load(&self.inst_tag, 0));
            let (waits, has_stalled) =
                (is_wait(tag), (load(&self.tag_before, 0) & GOES_ON as i32).simd_eq(0));
            let stall = has_stalled.select(time - load(&self.time_before, 0), zero);
            let (delay, lag) = (load(&self.inst_time, 0) - time, load(&self.lag, 0));

            let next_is_early = load(&self.time_before, 1).simd_le(time)
                & (load(&self.tag_before, 1) & GOES_ON as i32).simd_eq(0)
                | load(&self.time, 1).simd_le(time);
            let inst_is_odd =
                inst_tag.simd_lt(tag) | inst_tag.simd_gt(load(&self.tag, 2)) | delay.simd_gt(OVERDUE as i32);
            let odd_rows = (next_is_early | inst_is_odd & !waits).to_bitmask();
            let odd_stalls = (has_stalled & (waits | stall.simd_le(0))).to_bitmask();
            let rows_before = |end: usize| !(u64::MAX << (end - first).min(LANES));
            if odd_rows & rows_before(done) | odd_stalls & rows_before(done + 1) != 0 {
                return Err(Unusual);
            }

            // Lane by lane as `tag::identified`.
            let extra = (delay - (lag & beat)).max(zero);
            let turning = extra.simd_gt(0).select((lag & 3) << tag::TURNING_SHIFT, zero);
            let new_tag = waits.select(tag | tag::WAIT as i32, inst_tag | turning | tag::PLAIN as i32);
            let duration = waits.select(zero, extra) + beat;
            // Whether the next row's `INST` may find this one unfinished.
            let next_overlaps = !(waits | is_wait(load(&self.tag, 1)))
                & load(&self.inst_tag, 1).simd_lt(load(&self.tag, 2))
                & (time + delay - lag + beat).simd_gt(load(&self.time, 1));

            stall.store_slice(&mut self.stall[first..][..LANES]);
            duration.store_slice(&mut self.duration[first..][..LANES]);
            new_tag.store_slice(&mut self.new_tag[first..][..LANES]);
            self.may_overlap[first / 64] |= next_overlaps.to_bitmask() << (first % 64);
            self.stalls_or_waits[first / 64] |= (has_stalled | waits).to_bitmask() << (first % 64);
        }
        Ok(())
    }

    fn write_overlaps(&self, done: usize, of_first_row: Overlap, overlaps: &mut Vec<Overlap>) {
        overlaps.extend((self.inst_tag[0] < self.tag[1]).then_some(of_first_row));
        let mut carry = 0;
        let of_next_rows = self.may_overlap.map(|bits| bits << 1 | std::mem::replace(&mut carry, bits >> 63));
        for_each_row(of_next_rows, done, |row| {
            let (earlier, slack) =
                (self.inst_tag[row - 1] as u32, self.reach(row - 1) - i64::from(self.time[row]));
            overlaps.push(Overlap::new(Deal::of_tag(self.inst_tag[row] as u32), earlier, slack));
        });
    }
}
