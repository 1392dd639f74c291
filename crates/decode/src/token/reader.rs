//! Reads any token, one at a time, from bytes in memory.

use wavetap_core::{Cycle, Generation};

use super::{Field, Fields, Format, Jump, Layout, Token, TokenKind, formats, gfx9_misc, gfx10_stamp};
use crate::Error;

/// Unless the trace ends first, a reader needs this many bytes in front of it.
pub const LOOK_AHEAD: u64 = 1 << 12;

/// A part of a trace.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub held: &'a [u8],
    /// The offset in the trace of the first.
    pub start: u64,
}

impl Bytes<'_> {
    #[inline]
    pub fn end(self) -> u64 {
        self.start + self.held.len() as u64
    }

    /// Those in front of this offset.
    pub fn before(self, end: u64) -> Self {
        Self { held: &self.held[..end.clamp(self.start, self.end()).abs_diff(self.start) as usize], ..self }
    }

    /// At least 120 bits from this bit of the trace on. Those past the end are 0.
    #[inline(always)]
    fn peek(self, position: u64) -> u128 {
        let rest = self.held.get((position / 8 - self.start) as usize..).unwrap_or_default();
        u128::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| padded(rest))) >> (position % 8)
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 16] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// A place between two tokens, with all that reading on from there depends on.
#[derive(Clone, Copy)]
pub struct Reader {
    pub format: &'static Format,
    /// In bits from the start of the trace.
    pub position: u64,
    /// Bytes with bit 0 set still belong to a `WAVE_START_EXT`.
    pub in_extension: bool,
    /// The position of a token that a clock reset has used up ahead of its turn.
    claimed: Option<u64>,
}

impl PartialEq for Reader {
    fn eq(&self, other: &Self) -> bool {
        (self.position, self.in_extension, self.claimed)
            == (other.position, other.in_extension, other.claimed)
    }
}

impl Reader {
    /// In front of a trace's first token. On gfx9 the header is none.
    pub fn of_trace(generation: Generation) -> Result<Self, Error> {
        let format = Format::of(generation).ok_or(Error::Unsupported(generation))?;
        Ok(Self::at(format, if generation == Generation::Gfx9 { 64 } else { 0 }))
    }

    pub fn at(format: &'static Format, position: u64) -> Self {
        Self { format, position, in_extension: false, claimed: None }
    }

    /// The next token. Its time is `before` and its own delta, without the jump that it may also make.
    #[inline(always)]
    pub fn read(&mut self, bytes: Bytes<'_>, before: Cycle) -> Option<(Token, Option<Jump>)> {
        let (bits, bit_offset) = (bytes.peek(self.position), self.position);
        let layout = self.layout(bits as u64);
        let end = bit_offset + u64::from(layout.length);
        if end > 8 * bytes.end() {
            return None;
        }
        self.position = end;
        let token = Token { layout, bits, bit_offset, time: before };
        if layout.kind == TokenKind::WaveStartMore || self.claimed.take_if(|at| *at == bit_offset).is_some() {
            return Some((token, None));
        }
        let time = before + self.format.delta(bits as u64);
        Some((Token { time, ..token }, self.apply(self.format.fields(bits as u64), bytes)))
    }

    /// Once no token is left: the kind of the one in the middle of which the bytes end, if any.
    pub fn cut_off(&self, bytes: Bytes<'_>) -> Option<TokenKind> {
        (self.position < 8 * bytes.end()).then(|| self.layout(bytes.peek(self.position) as u64).kind)
    }

    /// Whether the next token is the first of a new cycle.
    pub fn is_at_new_cycle(&self, bytes: Bytes<'_>) -> bool {
        self.format.delta(bytes.peek(self.position) as u64) > 0
    }

    #[inline]
    fn layout(&self, bits: u64) -> &'static Layout {
        if self.in_extension && bits & 1 == 1 { &formats::WAVE_START_MORE } else { self.format.layout(bits) }
    }

    #[inline]
    fn apply(&mut self, token: Fields, bytes: Bytes<'_>) -> Option<Jump> {
        match (token.kind(), self.format.generation) {
            (TokenKind::Misc, Generation::Gfx9) if is_clock_reset(token) => self.claim_stamp(bytes),
            (_, Generation::Gfx9) | (TokenKind::Nop, _) => None,
            (kind, generation) => {
                self.in_extension = kind == TokenKind::WaveStartExtended && generation >= Generation::Gfx12;
                let is_gap = match generation {
                    Generation::Gfx10 => token.get(Field::Type) == gfx10_stamp::DELTA,
                    _ => !token.flag(Field::Realtime),
                };
                (kind == TokenKind::Stamp && is_gap).then(|| Jump::By(token.get(Field::Value) as i64))
            }
        }
    }

    /// The new time is in a stamp a few tokens further on, and already holds for those in between.
    #[cold]
    fn claim_stamp(&mut self, bytes: Bytes<'_>) -> Option<Jump> {
        let reach = (8 * bytes.end()).min(self.position + 8 * LOOK_AHEAD / 2);
        let mut position = self.position;
        loop {
            let bits = bytes.peek(position) as u64;
            let (token, end) =
                (self.format.fields(bits), position + u64::from(self.format.layout(bits).length));
            if end > reach {
                return None;
            }
            if token.kind() == TokenKind::Stamp || is_clock_reset(token) {
                self.claimed = Some(position);
                return (token.kind() == TokenKind::Stamp).then(|| Jump::To(token.get(Field::Value) as i64));
            }
            position = end;
        }
    }
}

fn is_clock_reset(token: Fields) -> bool {
    token.kind() == TokenKind::Misc && token.get(Field::Type) == gfx9_misc::CLOCK_RESET
}

/// Before gfx12, a `READY` token speaks of the cycle before the one in which it is written.
pub fn ready_comes_late(generation: Generation) -> bool {
    matches!(generation, Generation::Gfx10 | Generation::Gfx11)
}
