//! Finds the dispatches of a trace without decoding its waves, and cuts them out as traces of their own.

mod preamble;

use std::ops::Range;

use wavetap_core::Cycle;

use crate::engine::{Engine, Setup};
use crate::scan::Skim;
use crate::token::{Format, Token, TokenKind};
use crate::{Dispatch, Error, Event, Header, waves};

/// A dispatch or an event, with its place in the trace. Its time is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Landmark {
    /// The byte in which its token begins.
    pub offset: u64,
    /// What it is.
    pub kind: LandmarkKind,
}

/// The kinds of [`Landmark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LandmarkKind {
    /// A kernel launch.
    Dispatch(Dispatch),
    /// A flush or the like, as ends a dispatch.
    Event(Event),
}

/// The dispatches and pipeline events of a whole trace. It is several times as fast as decoding.
///
/// ```
/// # use wavetap_core::{Cycle, Generation, GpuAddress};
/// # use wavetap_decode::*;
/// # let mut writer = TraceWriter::new(Header::new(Generation::Gfx11, 0, Some(0)));
/// # writer.dispatch(Cycle(0), GpuAddress(0x1000), &Dispatch::default());
/// # writer.dispatch(Cycle(9), GpuAddress(0x2000), &Dispatch::default());
/// # let trace = writer.finish();
/// let last = quick_scan(&trace)?.pop().unwrap();
/// let alone = build_standalone(&trace, last.offset..trace.len() as u64)?;
/// assert_eq!(Vec::from_iter(quick_scan(&alone)?.iter().map(|landmark| landmark.kind)), [last.kind]);
/// # Ok::<(), Error>(())
/// ```
pub fn quick_scan(trace: &[u8]) -> Result<Vec<Landmark>, Error> {
    let mut state = ChunkState::first(trace)?;
    Ok(state.advance(&state.tokens(trace)?))
}

/// A trace of its own, with the tokens that begin in these bytes of `trace`.
///
/// It starts with the header, and with tokens that restore the registers and the loaded code objects.
pub fn build_standalone(trace: &[u8], bytes: Range<u64>) -> Result<Vec<u8>, Error> {
    ChunkState::first(trace)?.build_standalone(trace, bytes)
}

/// Where a trace stands at the start of a chunk, for a capture that delivers it in several.
///
/// Each chunk begins with a whole token, and only the first has the header.
#[derive(Clone)]
pub struct ChunkState {
    header: Header,
    header_word: [u8; 8],
    format: &'static Format,
    is_first: bool,
    setup: Setup,
}

/// The few tokens of a chunk that [`ChunkState::advance`] needs.
#[derive(Clone, Debug)]
pub struct ChunkTokens(Vec<Token>);

impl ChunkState {
    /// The state in front of the first chunk, which is given for its header.
    pub fn first(chunk: &[u8]) -> Result<Self, Error> {
        let header = Header::parse(chunk)?;
        let header_word = *chunk.first_chunk().ok_or(Error::TooShort(chunk.len()))?;
        let format = Format::of(header.generation).ok_or(Error::Unsupported(header.generation))?;
        Ok(Self { header, header_word, format, is_first: true, setup: Setup::default() })
    }

    /// Scans a chunk, which is nearly all of the work.
    ///
    /// The first chunk needs the state in front of it. For the others any later state will do, so they can be scanned
    /// in parallel.
    pub fn tokens(&self, chunk: &[u8]) -> Result<ChunkTokens, Error> {
        let (mut skim, mut tokens) = (self.skim(chunk)?, Vec::new());
        while let Some(token) = skim.next_rare_token(u64::MAX) {
            tokens.extend(is_about_dispatches(&token).then_some(token));
        }
        Ok(ChunkTokens(tokens))
    }

    /// Moves on to the start of the next chunk, and gives the landmarks of this one, with offsets in it.
    pub fn advance(&mut self, tokens: &ChunkTokens) -> Vec<Landmark> {
        let (mut engine, mut landmarks) =
            (Engine::with_setup(self.header, std::mem::take(&mut self.setup)), Vec::new());
        for token in &tokens.0 {
            waves::apply_command(Cycle(0), self.format.fields(token.raw() as u64), &mut engine);
            let dispatches = engine.records.dispatches.drain(..).map(LandmarkKind::Dispatch);
            // Markers are no landmarks: callers count events to find where a dispatch ends.
            let events = engine.records.events.drain(..).filter(|_| token.kind() != TokenKind::Register);
            let kinds = dispatches.chain(events.map(LandmarkKind::Event));
            landmarks.extend(kinds.map(|kind| Landmark { offset: token.bit_offset() / 8, kind }));
        }
        (self.setup, self.is_first) = (engine.setup, false);
        landmarks
    }

    /// As [`build_standalone`], for the chunk that this state lies in front of.
    ///
    /// If `bytes` reach to the chunk's end, the next chunk can be appended to the result.
    pub fn build_standalone(&self, chunk: &[u8], bytes: Range<u64>) -> Result<Vec<u8>, Error> {
        if bytes.is_empty() || bytes.end > chunk.len() as u64 {
            return Err(Error::OutsideTrace { bytes, size: chunk.len() as u64 });
        }
        let (mut skim, mut before) = (self.skim(chunk)?, Vec::new());
        let header_bytes = if self.is_first { self.header_word.len() as u64 } else { 0 };
        while let Some(token) = skim.next_rare_token(8 * bytes.start.max(header_bytes)) {
            before.extend(is_about_dispatches(&token).then_some(token));
        }
        let (first_bit, absolute_clock) = (skim.bit_offset(), skim.absolute_clock());
        while skim.next_rare_token(8 * bytes.end).is_some() {}
        let end_bit = if bytes.end == chunk.len() as u64 { 8 * bytes.end } else { skim.bit_offset() };

        let mut state = self.clone();
        state.advance(&ChunkTokens(before));
        let mut trace = preamble::restoring(self.header, &state.setup, absolute_clock);
        trace[..self.header_word.len()].copy_from_slice(&self.header_word);
        append_bits(&mut trace, chunk, first_bit..end_bit.max(first_bit));
        Ok(trace)
    }

    fn skim<'a>(&self, chunk: &'a [u8]) -> Result<Skim<'a>, Error> {
        if self.is_first { Skim::of_trace(chunk) } else { Ok(Skim::behind_header(self.format, chunk)) }
    }
}

impl std::fmt::Debug for ChunkState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("ChunkState").field("header", &self.header).finish_non_exhaustive()
    }
}

fn is_about_dispatches(token: &Token) -> bool {
    use TokenKind::*;
    matches!(token.kind(), Register | ComputeRegister | RegisterInit | Event)
}

/// Half a byte that lies outside `bits` becomes 0, which is a `NOP` wherever tokens can end there.
fn append_bits(trace: &mut Vec<u8>, chunk: &[u8], bits: Range<u64>) {
    let start = trace.len();
    trace.extend(&chunk[(bits.start / 8) as usize..bits.end.div_ceil(8) as usize]);
    let added = &mut trace[start..];
    if let Some(first) = added.first_mut().filter(|_| !bits.start.is_multiple_of(8)) {
        *first &= 0xf0;
    }
    if let Some(last) = added.last_mut().filter(|_| !bits.end.is_multiple_of(8)) {
        *last &= 0x0f;
    }
}
