//! Goes through a trace in memory for its rare tokens alone.

use wavetap_core::{Cycle, Generation};

use super::nibbles::{self, Lane};
use super::{Cursor, open, words};
use crate::cpu::accelerated;
use crate::token::{Bytes, Clock, Format, Reader};
use crate::{Error, Token};

pub struct Skim<'a> {
    bytes: Bytes<'a>,
    reader: Reader,
    clock: Clock,
    lane: Box<Lane>,
}

impl<'a> Skim<'a> {
    pub fn of_trace(trace: &'a [u8]) -> Result<Self, Error> {
        let (_, reader) = open(trace)?;
        Ok(Self { reader, ..Self::behind_header(reader.format, trace) })
    }

    /// For bytes that begin with a token, somewhere behind the header.
    pub fn behind_header(format: &'static Format, held: &'a [u8]) -> Self {
        let (reader, bytes, clock) = (Reader::at(format, 0), Bytes { held, start: 0 }, Clock::default());
        Self { lane: Box::new(Lane::new(Cursor::of(&reader, bytes, clock.now), 0)), bytes, reader, clock }
    }

    /// Steps over common tokens to the next other one, if that begins in front of `end_bit`. A few common ones come too.
    pub fn next_rare_token(&mut self, end_bit: u64) -> Option<Token> {
        let (common, mut cursor) =
            (self.bytes.before(end_bit / 8).held, Cursor::of(&self.reader, self.bytes, self.clock.now));
        match self.reader.format.generation {
            Generation::Gfx9 => words::scan(common, &mut cursor, |_| {}),
            _ if self.reader.in_extension => {}
            _ => {
                let (lane, steps) = (&mut *self.lane, nibbles::steps(self.reader.format));
                (lane.cursor, lane.end, lane.count) = (Cursor { clock: Cycle(0), ..cursor }, common.len(), 0);
                accelerated(
                    #[inline(always)]
                    || nibbles::scan(steps, common, [&mut *lane]),
                );
                cursor = Cursor { clock: cursor.clock + lane.cursor.clock.0, ..lane.cursor };
            }
        }
        cursor.move_reader(&mut self.reader, self.bytes);
        self.clock.now = cursor.clock;
        if self.bit_offset() < end_bit { self.clock.read(&mut self.reader, self.bytes) } else { None }
    }

    pub fn bit_offset(&self) -> u64 {
        self.reader.position
    }

    pub fn absolute_clock(&self) -> Option<u64> {
        self.clock.absolute()
    }
}
