//! Finds the tokens that matter, a run at a time.
//!
//! Which token comes next is as good as random, and more than half only pass time. So the common ones are
//! stepped over without a branch, and the wave rules see the rest in a pass of their own. Any other token
//! goes through [`Tokens`].

mod nibbles;
mod words;

use std::io::Read;

use wavetap_core::{Cycle, Generation};

use super::impostor::holds_no_tokens;
use super::stream::ready_comes_late;
use super::{Field, Format, Token, TokenKind, Tokens};
use crate::cpu::accelerated;
use crate::{Error, Header, Summary};

/// The tokens of one run. They and the input window stay in the processor's nearest caches.
const RUN: usize = 1 << 9;
type Run = [Scanned; RUN];
/// Few enough that a batch is still in the cache when it is matched.
const TOKENS_PER_BATCH: usize = 1 << 13;

/// A token and its time. Bits past the token's end are arbitrary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scanned {
    pub time: Cycle,
    pub bits: u64,
}

impl Scanned {
    /// A `NEW_PC` has up to 72 bits. It is repacked behind the prefix of a `NOP`, since none is ever kept.
    fn from_new_pc(token: &Token) -> Self {
        let field = |field| token.field(field).unwrap_or(0);
        Self { time: token.time, bits: field(Field::Pc) << 9 | field(Field::Slot) << 4 }
    }

    /// The slot and the GPU address of a repacked `NEW_PC`.
    pub fn new_pc(self) -> (usize, u64) {
        (self.bits as usize >> 4 & 31, (self.bits >> 9) * 4)
    }
}

/// How far the scan has come.
#[derive(Clone, Copy, Default)]
pub struct Reached {
    pub clock: Cycle,
    pub bytes: u64,
    pub is_end: bool,
    pub cut_off: Option<TokenKind>,
}

/// Where a fast loop is, in the window and in the run.
struct Cursor {
    position: usize,
    clock: Cycle,
    count: usize,
}

pub struct Scanner<R> {
    tokens: Tokens<R>,
    run: Box<Run>,
    /// The tokens at the end of the last run, which a `READY` may yet have to go ahead of.
    held: std::ops::Range<usize>,
    ended: bool,
    failure: Option<Error>,
}

impl<R: Read> Scanner<R> {
    pub fn new(input: R) -> Result<Self, Error> {
        let tokens = Tokens::new(input)?;
        let behind_header = &tokens.window.bytes()[tokens.window.position / 8..];
        if tokens.format.generation == Generation::Gfx9 && holds_no_tokens(behind_header) {
            return Err(Error::NotTokens);
        }
        Ok(Self::of(tokens))
    }

    /// For an input that begins with a token, somewhere behind the header.
    pub fn behind_header(header: Header, input: R) -> Result<Self, Error> {
        Tokens::behind_header(header, input).map(Self::of)
    }

    fn of(tokens: Tokens<R>) -> Self {
        Self { tokens, run: Box::new([Scanned::default(); RUN]), held: 0..0, ended: false, failure: None }
    }

    /// Steps over common tokens to the next other one, if that begins in front of `end_bit`. A few common ones come too.
    pub fn next_rare_token(&mut self, end_bit: u64) -> Result<Option<Token>, Error> {
        if self.bit_offset() >= end_bit {
            return Ok(None);
        }
        // The fast loops stop only at the window's end, so they are kept from a window that holds `end_bit`.
        if end_bit / 8 > self.tokens.window.bytes_read() {
            self.take_common_tokens(0);
        }
        self.tokens.read()
    }

    pub fn bit_offset(&self) -> u64 {
        self.tokens.window.bit_offset()
    }

    pub fn absolute_clock(&self) -> Option<u64> {
        self.tokens.absolute_clock()
    }

    pub fn header(&self) -> Header {
        self.tokens.header()
    }

    pub fn format(&self) -> &'static Format {
        self.tokens.format
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Passes on the tokens of the next batch, a run at a time, in the order in which they take effect.
    pub fn scan_batch(&mut self, take: &mut dyn FnMut(&[Scanned])) -> Reached {
        let mut count = 0;
        while count < TOKENS_PER_BATCH && !self.ended {
            let run = self.next_run();
            count += run.len();
            take(run);
        }
        let Tokens { window, clock, .. } = &self.tokens;
        let bytes = if self.ended { window.bytes_read() } else { window.bit_offset() / 8 };
        Reached { clock: *clock, bytes, is_end: self.ended, cut_off: self.tokens.cut_off() }
    }

    /// Adds what the scan has found out, unless an error ended it early.
    pub fn finish(self, summary: Summary) -> Result<Summary, Error> {
        let Tokens { window, base_time, .. } = self.tokens;
        let zeros = window.zeros.longest(window.bytes_read());
        self.failure.map_or(Ok(Summary { base_time, zeros, ..summary }), Err)
    }

    fn next_run(&mut self) -> &[Scanned] {
        let carried = self.held.len();
        self.run.copy_within(self.held.clone(), 0);
        let mut count = carried;
        while count < RUN - RUN / 8 && !self.ended {
            count = self.take_common_tokens(count);
            match self.tokens.read() {
                Ok(Some(token)) => count += self.keep(&token, count),
                end => (self.ended, self.failure) = (true, end.err()),
            }
        }
        self.held = count..count;
        if ready_comes_late(self.tokens.format.generation) {
            put_ready_tokens_first(self.tokens.format, &mut self.run[..count], carried);
            if !self.ended {
                let of_this_cycle = |token: &&Scanned| token.time == self.tokens.clock;
                self.held.start -=
                    self.run[..count].iter().rev().take(RUN / 8).take_while(of_this_cycle).count();
            }
        }
        &self.run[..self.held.start]
    }

    /// Leaves room in the run for one more token.
    fn take_common_tokens(&mut self, count: usize) -> usize {
        let Tokens { window, format, clock, in_extension: false, .. } = &mut self.tokens else {
            return count;
        };
        let mut cursor = Cursor { position: window.position, clock: *clock, count };
        match format.generation {
            Generation::Gfx9 => words::scan(window.bytes(), &mut self.run, &mut cursor),
            generation => accelerated(
                #[inline(always)]
                || nibbles::scan(generation, window.bytes(), &mut self.run, &mut cursor),
            ),
        }
        (window.position, *clock) = (cursor.position, cursor.clock);
        cursor.count
    }

    fn keep(&mut self, token: &Token, index: usize) -> usize {
        self.run[index] = match token.kind() {
            TokenKind::NewPc if self.tokens.format.generation != Generation::Gfx9 => {
                Scanned::from_new_pc(token)
            }
            kind if only_passes_time(kind) => return 0,
            _ => Scanned { time: token.time, bits: token.bits as u64 },
        };
        1
    }
}

fn only_passes_time(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Nop | Time | AluExec | MemExec | WaveStartMore)
}

/// Dates each `READY` from `first` on a cycle back, ahead of the other tokens of its cycle.
fn put_ready_tokens_first(format: &Format, run: &mut [Scanned], first: usize) {
    for index in first..run.len() {
        let token = run[index];
        if format.layout(token.bits).kind == TokenKind::Ready {
            let mut place = index;
            while place > 0 && run[place - 1].time >= token.time {
                run[place] = run[place - 1];
                place -= 1;
            }
            run[place] = Scanned { time: token.time - 1, ..token };
        }
    }
}
