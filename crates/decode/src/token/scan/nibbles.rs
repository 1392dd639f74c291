//! The fast loop for gfx10 and later, whose tokens are a few nibbles long.

use std::sync::OnceLock;

use wavetap_core::Generation;

use super::{Cursor, MARGIN, RUN, Run, Scanned, only_passes_time};
use crate::token::{Format, TokenKind};

const INDEX_BITS: u32 = 12;
type Steps = [Step; 1 << INDEX_BITS];

/// What the next twelve bits begin with: one token to keep, or as many as fit that only pass time.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Step {
    /// 0 for a token that this loop does not take.
    length: u8,
    delta: u8,
    keep: u8,
}

impl Step {
    fn of(format: &Format, bits: u64) -> Self {
        use TokenKind::*;
        let layout = format.layout(bits);
        if matches!(layout.kind, Inst | Valu | Immediate | ImmediateMask | Ready) {
            return Self { length: layout.length, delta: format.delta(bits) as u8, keep: 1 };
        }
        let mut step = Self::default();
        loop {
            let rest = bits >> step.length;
            let layout = format.layout(rest);
            if !only_passes_time(layout.kind) || u32::from(step.length + layout.length) > INDEX_BITS {
                return step;
            }
            step.length += layout.length;
            step.delta += format.delta(rest) as u8;
        }
    }
}

fn steps(generation: Generation) -> &'static Steps {
    static TABLES: [OnceLock<Steps>; 5] = [const { OnceLock::new() }; _];
    let format = Format::of(generation);
    TABLES[generation as usize].get_or_init(|| std::array::from_fn(|bits| Step::of(format, bits as u64)))
}

/// Takes the tokens of instructions, and those that only pass time.
///
/// The bits stay in a register, so that only a table look-up and a shift lie between two tokens.
pub fn scan(generation: Generation, bytes: &[u8], run: &mut Run, cursor: &mut Cursor) {
    let steps = steps(generation);
    let Cursor { position, mut clock, mut count } = *cursor;
    let usable = &bytes[..bytes.len().saturating_sub(MARGIN)];
    let load = |byte: usize| usable.get(byte..byte + 8)?.try_into().ok().map(u64::from_le_bytes);

    let Some(first) = load(position / 8) else { return };
    let (mut bits, mut valid, mut next_byte) = (first >> (position % 8), 56 - position % 8, position / 8 + 7);
    while count < RUN - 2 {
        let Some(more) = load(next_byte) else { break };
        bits |= more << valid;
        next_byte += (63 - valid) / 8;
        valid |= 56;

        let mut step = Step::default();
        // No common token is longer than 24 bits.
        for _ in 0..2 {
            step = steps[bits as usize % steps.len()];
            clock += i64::from(step.delta);
            run[count % RUN] = Scanned { time: clock, bits };
            count += usize::from(step.keep);
            bits >>= step.length % 64;
            valid -= usize::from(step.length);
        }
        if step.length == 0 {
            break;
        }
    }
    *cursor = Cursor { position: next_byte * 8 - valid, clock, count };
}
