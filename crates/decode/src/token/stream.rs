//! Reads any token, one at a time, and keeps the clock.

use std::io::Read;

use wavetap_core::{Cycle, Generation};

use super::window::{LOOK_AHEAD, Window};
use super::{Field, Fields, Format, Token, TokenKind, formats, gfx9_misc, gfx10_stamp};
use crate::{Error, Header};

/// A gfx9 stamp corrects the clock by a few cycles. One that is further behind belongs to a new count.
const LARGEST_CORRECTION: i64 = 1 << 12;

/// Iterates over the tokens of a trace, in the order of the stream.
///
/// ```
/// use wavetap_core::{Cycle, Generation, WavePlace};
/// use wavetap_decode::{Header, TokenKind, Tokens, TraceWriter};
///
/// let mut writer = TraceWriter::new(Header::new(Generation::Gfx9, 0, None));
/// writer.wave_end(Cycle(400), WavePlace::default());
/// let trace = writer.finish();
///
/// let last = Tokens::new(&trace[..])?.last().unwrap()?;
/// assert_eq!((last.kind(), last.time()), (TokenKind::WaveEnd, Cycle(400)));
/// # Ok::<(), wavetap_decode::Error>(())
/// ```
pub struct Tokens<R> {
    pub(super) window: Window<R>,
    pub(super) format: &'static Format,
    pub(super) clock: Cycle,
    /// Bytes with bit 0 set still belong to a `WAVE_START_EXT`.
    pub(super) in_extension: bool,
    header: Header,
    /// The absolute gfx9 clock at cycle 0.
    origin: Option<i64>,
    /// The first such value, before any new count.
    pub(super) base_time: Option<u64>,
    /// The bit offset of a token that a clock reset has used up ahead of its turn.
    claimed: Option<u64>,
    cut_off: Option<TokenKind>,
    failed: bool,
}

impl<R: Read> Tokens<R> {
    /// Reads the header. The input needs no buffering.
    pub fn new(input: R) -> Result<Self, Error> {
        let mut window = Window::new(input);
        window.top_up()?;
        let header = Header::parse(window.bytes())?;
        if header.generation == Generation::Gfx9 {
            window.position = 64;
        }
        Self::in_window(header, window)
    }

    fn in_window(header: Header, window: Window<R>) -> Result<Self, Error> {
        Ok(Self {
            window,
            format: Format::of(header.generation).ok_or(Error::Unsupported(header.generation))?,
            clock: Cycle(0),
            in_extension: false,
            header,
            origin: None,
            base_time: None,
            claimed: None,
            cut_off: None,
            failed: false,
        })
    }

    /// For an input that begins with a token, somewhere behind the header.
    pub(super) fn behind_header(header: Header, input: R) -> Result<Self, Error> {
        let mut window = Window::new(input);
        window.top_up()?;
        Self::in_window(header, window)
    }

    /// The gfx9 clock as its time stamps count, once there has been one.
    pub(super) fn absolute_clock(&self) -> Option<u64> {
        self.origin?.checked_add(self.clock.0)?.try_into().ok()
    }

    /// The trace's header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// After the last token: the kind of the token in the middle of which the trace ends, if any.
    pub fn cut_off(&self) -> Option<TokenKind> {
        self.cut_off
    }

    /// The next token, at the time of the clock.
    #[inline]
    pub(super) fn read(&mut self) -> Result<Option<Token>, Error> {
        self.window.top_up()?;
        let (bits, bit_offset) = (self.window.peek(0), self.window.bit_offset());
        let extends = self.in_extension && bits & 1 == 1;
        let layout = if extends { &formats::WAVE_START_MORE } else { self.format.layout(bits as u64) };
        if self.window.bits_left() < layout.length.into() {
            self.cut_off = (self.window.bits_left() > 0).then_some(layout.kind);
            return Ok(None);
        }
        self.window.position += usize::from(layout.length);
        if !extends && self.claimed != Some(bit_offset) {
            self.apply(bits as u64);
        }
        Ok(Some(Token { layout, bits, bit_offset, time: self.clock }))
    }

    #[inline]
    fn apply(&mut self, bits: u64) {
        self.clock += self.format.delta(bits);
        let token = self.format.fields(bits);
        match (token.kind(), self.format.generation) {
            (TokenKind::Misc, Generation::Gfx9) if is_clock_reset(token) => self.reset_clock(),
            (_, Generation::Gfx9) | (TokenKind::Nop, _) => {}
            (kind, generation) => {
                self.in_extension = kind == TokenKind::WaveStartExtended && generation >= Generation::Gfx12;
                let is_gap = match generation {
                    Generation::Gfx10 => token.get(Field::Type) == gfx10_stamp::DELTA,
                    _ => !token.flag(Field::Realtime),
                };
                if kind == TokenKind::Stamp && is_gap {
                    self.clock += token.get(Field::Value) as i64;
                }
            }
        }
    }

    /// The new time is in a stamp a few tokens further on, and already holds for those in between.
    #[cold]
    fn reset_clock(&mut self) {
        let reach = self.window.bits_left().min(LOOK_AHEAD * 8 / 2);
        let mut ahead = 0;
        loop {
            let bits = self.window.peek(ahead) as u64;
            let (token, length) = (self.format.fields(bits), usize::from(self.format.layout(bits).length));
            if ahead + length > reach {
                return;
            }
            if token.kind() == TokenKind::Stamp {
                self.set_absolute_clock(token.get(Field::Value) as i64);
            } else if !is_clock_reset(token) {
                ahead += length;
                continue;
            }
            self.claimed = Some(self.window.bit_offset() + ahead as u64);
            return;
        }
    }

    fn set_absolute_clock(&mut self, absolute: i64) {
        let restarted = absolute.wrapping_sub(self.clock.0).wrapping_add(4);
        let continues = |origin: &i64| Cycle(absolute) - *origin >= self.clock - LARGEST_CORRECTION;
        let origin = *self.origin.insert(self.origin.filter(continues).unwrap_or(restarted));
        self.base_time = self.base_time.or(origin.try_into().ok());
        if absolute > origin {
            self.clock = Cycle(absolute.wrapping_sub(origin) & !3);
        }
    }
}

fn is_clock_reset(token: Fields) -> bool {
    token.kind() == TokenKind::Misc && token.get(Field::Type) == gfx9_misc::CLOCK_RESET
}

/// Before gfx12, a `READY` token speaks of the cycle before the one in which it is written.
pub(super) fn ready_comes_late(generation: Generation) -> bool {
    matches!(generation, Generation::Gfx10 | Generation::Gfx11)
}

impl<R: Read> Iterator for Tokens<R> {
    type Item = Result<Token, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let mut next = self.read().transpose()?;
        match &mut next {
            Ok(token) if token.kind() == TokenKind::Ready && ready_comes_late(self.format.generation) => {
                token.time = token.time - 1;
            }
            Ok(_) => {}
            Err(_) => self.failed = true,
        }
        Some(next)
    }
}
