//! The fast loop for gfx10 and later, whose tokens are a few nibbles long.

use std::sync::OnceLock;

use wavetap_core::Generation;

use super::{Cursor, RUN, Run, Scanned, only_passes_time};
use crate::token::{Format, TokenKind, formats};

const INDEX_BITS: u8 = 12;
/// Two steps fit in the 56 bits that a refill promises.
const LONGEST_STEP: u8 = 28;

/// What the next twelve bits begin with: tokens that only pass time, and then perhaps one to keep.
#[derive(Clone, Copy, Default)]
struct Step {
    /// 0 at a token that this loop does not take.
    length: u8,
    delta: u8,
    /// The bits before the token to keep.
    lead: u8,
    keep: bool,
}

impl Step {
    fn of(format: &Format, bits: u64) -> Self {
        use TokenKind::*;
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
            let is_common = matches!(layout.kind, Inst | Valu | Immediate | ImmediateMask | Ready);
            let is_in_sight =
                unseen >= 8.max(layout.delta.first + layout.delta.width) && length <= LONGEST_STEP;
            return if is_common && is_in_sight {
                Self { length, delta, lead: step.length, keep: true }
            } else {
                step
            };
        }
    }
}

/// The lengths lie apart, since the next token waits for them alone and they then take few cache lines.
struct Steps {
    lengths: [u8; 1 << INDEX_BITS],
    steps: [Step; 1 << INDEX_BITS],
}

fn steps(generation: Generation) -> Option<&'static Steps> {
    static TABLES: [OnceLock<Steps>; formats::COUNT] = [const { OnceLock::new() }; _];
    let (format, table) =
        formats::ALL.iter().zip(&TABLES).find(|(format, _)| format.generation == generation)?;
    Some(table.get_or_init(|| {
        let steps = std::array::from_fn(|bits| Step::of(format, bits as u64));
        Steps { lengths: steps.map(|step| step.length), steps }
    }))
}

/// Takes the tokens of instructions, and those that only pass time.
///
/// The bits stay in a register, so that only a table look-up and a shift lie between two tokens.
#[inline(always)]
pub fn scan(generation: Generation, bytes: &[u8], run: &mut Run, cursor: &mut Cursor) {
    let Some(Steps { lengths, steps }) = steps(generation) else { return };
    let Cursor { position, mut clock, mut count } = *cursor;
    let Some(mut unread) = bytes.get(position / 8..) else { return };
    let Some(first) = unread.first_chunk().map(|&first| u64::from_le_bytes(first)) else { return };
    let (mut bits, mut valid) = (first >> (position % 8), 56 - position % 8);
    unread = &unread[7..];

    while let Some(&more) = unread.first_chunk().filter(|_| count < RUN - 2) {
        bits |= u64::from_le_bytes(more) << valid;
        unread = &unread[(valid ^ 63) / 8 % 8..];
        valid |= 56;

        let mut length = 0;
        for _ in 0..2 {
            let index = bits as usize % steps.len();
            let step = &steps[index];
            length = lengths[index];
            clock += i64::from(step.delta);
            run[count] = Scanned { time: clock, bits: bits >> (step.lead % 64) };
            count += usize::from(step.keep);
            bits >>= length % 64;
            valid -= usize::from(length);
        }
        if length == 0 {
            break;
        }
    }
    *cursor = Cursor { position: (bytes.len() - unread.len()) * 8 - valid, clock, count };
}
