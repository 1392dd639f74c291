//! The fast loop for gfx9, whose tokens are whole 16-bit words.

use super::{Cursor, MARGIN, RUN, Run, Scanned};
use crate::token::{Field, GFX9, TokenKind};

/// What to do with a token, by its low four bits.
#[derive(Clone, Copy)]
struct Step {
    /// The loop stops if the token has any of these bits.
    uncommon: u32,
    /// Picks out the delta, already multiplied by 4, from the token shifted right by 2.
    delta: u16,
    keep: u16,
}

const ISSUE: u32 = 0b1101;

const STEPS: [Step; 16] = {
    let mut steps = [Step { uncommon: u32::MAX, delta: 0, keep: 0 }; 16];
    let mut prefix = 0;
    while prefix < 16 {
        let layout = GFX9.layout(prefix as u64);
        let delta = (layout.delta.place(u64::MAX) >> 2) as u16;
        match layout.kind {
            TokenKind::Inst | TokenKind::Issue => steps[prefix] = Step { uncommon: 0, delta, keep: 1 },
            TokenKind::Misc => {
                steps[prefix] =
                    Step { uncommon: layout.field(Field::Type).place(u64::MAX) as u32, delta, keep: 0 };
            }
            _ => {}
        }
        prefix += 1;
    }
    steps
};

/// Takes `ISSUE`, `INST` and plain `MISC` tokens.
///
/// It visits every word rather than hop from token to token, so no load waits for the one before. The
/// second word of an `ISSUE` is cleared, which makes it a `MISC` that does nothing.
pub fn scan(bytes: &[u8], run: &mut Run, cursor: &mut Cursor) {
    let Cursor { position, mut clock, mut count } = *cursor;
    let (mut byte, end) = (position / 8, bytes.len().saturating_sub(MARGIN));
    let mut begins_token = u32::MAX;
    'words: while count < RUN - RUN / 8 && byte < end {
        let stretch = &bytes[byte..(byte + 2 * (RUN - 1 - count)).min(end) + 2];
        for pair in stretch.array_windows::<4>().step_by(2) {
            let word = u32::from_le_bytes(*pair);
            let bits = word & begins_token;
            let step = STEPS[bits as usize & 15];
            if bits & step.uncommon != 0 {
                break 'words;
            }
            begins_token = !begins_token | u32::from(word & 15 == ISSUE).wrapping_sub(1);
            clock += i64::from(bits >> 2 & u32::from(step.delta));
            run[count % RUN] = Scanned { time: clock, bits: bits.into() };
            count += usize::from(step.keep);
            byte += 2;
        }
        if stretch.len() < 4 {
            break;
        }
    }
    if begins_token == 0 {
        byte += 2;
    }
    *cursor = Cursor { position: byte * 8, clock, count };
}
