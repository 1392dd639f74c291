//! The fast loop for gfx10 and later, whose tokens are a few nibbles long.

use std::sync::OnceLock;

use wavetap_core::Cycle;

use super::Cursor;
use super::chunk::{is_dealt, only_passes_time};
use crate::token::{Format, formats};

/// The tokens of one run. They stay in the processor's nearest cache.
pub const RUN: usize = 1 << 9;
pub type Run = [Scanned; RUN];

/// A token's time, as cycles of its section, and its first 32 bits. Bits past its end are arbitrary.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Scanned {
    pub bits: u32,
    pub cycles: i32,
}

const INDEX_BITS: u8 = 12;
/// Two steps fit in the 60 bits that one load gives.
const LONGEST_STEP: u8 = 28;

/// What the next twelve bits begin with: tokens that only pass time, and then perhaps one to keep.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// 0 at a token that this loop does not take.
    length: u8,
    delta: u8,
    /// The bits before the token to keep.
    lead: u8,
    keep: bool,
}

impl Step {
    fn of(format: &Format, bits: u64) -> Self {
        let mut step = Self::default();
        loop {
            let rest = bits >> step.length;
            let (layout, unseen) = (format.layout(rest), INDEX_BITS - step.length);
            let (length, delta) =
                (step.length + layout.length, step.delta.wrapping_add(format.delta(rest) as u8));
            if only_passes_time(layout.kind) && layout.length <= unseen {
                (step.length, step.delta) = (length, delta);
                continue;
            }
            let is_in_sight =
                unseen >= 8.max(layout.delta.first + layout.delta.width) && length <= LONGEST_STEP;
            return if is_dealt(layout.kind) && is_in_sight {
                Self { length, delta, lead: step.length, keep: true }
            } else {
                step
            };
        }
    }
}

pub type Steps = [Step; 1 << INDEX_BITS];

pub fn steps(format: &'static Format) -> &'static Steps {
    static TABLES: [OnceLock<Steps>; formats::COUNT] = [const { OnceLock::new() }; _];
    let index = formats::ALL.iter().position(|known| known.generation == format.generation).unwrap_or(0);
    TABLES[index].get_or_init(|| std::array::from_fn(|bits| Step::of(format, bits as u64)))
}

/// One place in a trace, and the tokens that have been gathered there.
pub struct Lane {
    pub cursor: Cursor,
    /// The loop reads no byte from this index on.
    pub end: usize,
    pub count: usize,
    pub run: Run,
}

impl Lane {
    pub fn new(cursor: Cursor, end: usize) -> Self {
        Self { cursor, end, count: 0, run: [Scanned::default(); _] }
    }

    /// How many pairs of steps are sure to find their bytes, and to leave room for one more token.
    #[inline(always)]
    fn safe_pairs(&self) -> usize {
        let bits_left = (8 * self.end).saturating_sub(self.cursor.position + 64);
        (bits_left / (2 * usize::from(LONGEST_STEP))).min((RUN - 1 - self.count) / 2)
    }
}

/// Gathers the tokens of instructions, and steps over those that only pass time. Returns a lane that cannot go on.
///
/// A token's length must be looked up before the next can be. So several lanes take turns, and fill each other's gaps.
#[inline(always)]
pub fn scan<const LANES: usize>(steps: &Steps, bytes: &[u8], lanes: [&mut Lane; LANES]) -> usize {
    loop {
        let pairs = lanes.iter().map(|lane| lane.safe_pairs()).min().unwrap_or(0);
        if pairs == 0 {
            return lanes.iter().position(|lane| lane.safe_pairs() == 0).unwrap_or(0);
        }
        let mut places = lanes.each_ref().map(|lane| (lane.cursor.position, lane.cursor.clock.0, lane.count));
        let mut stuck = None;
        'pairs: for _ in 0..pairs {
            for lane in 0..LANES {
                if !take_pair(steps, bytes, &mut places[lane], &mut lanes[lane].run) {
                    stuck = Some(lane);
                    break 'pairs;
                }
            }
        }
        for (lane, (position, clock, count)) in places.into_iter().enumerate() {
            (lanes[lane].cursor, lanes[lane].count) = (Cursor { position, clock: Cycle(clock) }, count);
        }
        if let Some(lane) = stuck {
            return lane;
        }
    }
}

/// Returns whether the second step could be taken.
#[inline(always)]
fn take_pair(
    steps: &Steps,
    bytes: &[u8],
    (position, clock, count): &mut (usize, i64, usize),
    run: &mut Run,
) -> bool {
    let Some(&word) = bytes.get(*position / 8..*position / 8 + 8).and_then(<[u8]>::first_chunk) else {
        return false;
    };
    let (mut bits, mut length) = (u64::from_le_bytes(word) >> (*position % 8), 0);
    for _ in 0..2 {
        let step = &steps[bits as usize % steps.len()];
        (length, *clock) = (step.length, *clock + i64::from(step.delta));
        run[*count % RUN] = Scanned { bits: (bits >> (step.lead % 64)) as u32, cycles: *clock as i32 };
        (*count, *position) = (*count + usize::from(step.keep), *position + usize::from(length));
        bits >>= length % 64;
    }
    length != 0
}
