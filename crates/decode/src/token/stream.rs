//! The public iterator over tokens.

use std::io::Read;

use super::{Clock, LOOK_AHEAD, Reader, Token, TokenKind, Window, ready_comes_late};
use crate::{Error, Header};

const WINDOW_BYTES: u64 = 1 << 16;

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
    window: Window<R>,
    reader: Reader,
    clock: Clock,
    header: Header,
    cut_off: Option<TokenKind>,
    failed: bool,
}

impl<R: Read> Tokens<R> {
    /// Reads the header. The input needs no buffering.
    pub fn new(input: R) -> Result<Self, Error> {
        let mut window = Window::new(input);
        window.move_to(0..WINDOW_BYTES)?;
        let header = Header::parse(window.bytes().held)?;
        let reader = Reader::of_trace(header.generation)?;
        Ok(Self { window, reader, clock: Clock::default(), header, cut_off: None, failed: false })
    }

    /// The trace's header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// After the last token: the kind of the token in the middle of which the trace ends, if any.
    pub fn cut_off(&self) -> Option<TokenKind> {
        self.cut_off
    }
}

impl<R: Read> Iterator for Tokens<R> {
    type Item = Result<Token, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let offset = self.reader.position / 8;
        if self.window.bytes().end() < offset + LOOK_AHEAD
            && let Err(error) = self.window.move_to(offset..offset + WINDOW_BYTES)
        {
            self.failed = true;
            return Some(Err(error));
        }
        let bytes = self.window.bytes();
        let Some(mut token) = self.clock.read(&mut self.reader, bytes) else {
            self.cut_off = self.reader.cut_off(bytes);
            return None;
        };
        if token.kind() == TokenKind::Ready && ready_comes_late(self.header.generation) {
            token.time = token.time - 1;
        }
        Some(Ok(token))
    }
}
