//! The part of the input that is in memory.

use std::io::{self, Read};

use super::zeros::Zeros;
use crate::Error;

const CAPACITY: usize = 1 << 16;
/// Unless the input ends first, this many bytes lie ahead after [`Window::top_up`].
pub const LOOK_AHEAD: usize = 1 << 12;
/// Lets a whole token be loaded at any place in the window.
const PADDING: usize = 16;

pub struct Window<R> {
    input: R,
    buffer: Box<[u8; CAPACITY + PADDING]>,
    filled: usize,
    /// The offset in the input of the buffer's first byte.
    start: u64,
    exhausted: bool,
    pub zeros: Zeros,
    /// The next bit to read, counted from the start of the buffer.
    pub position: usize,
}

impl<R: Read> Window<R> {
    pub fn new(input: R) -> Self {
        let buffer = Box::new([0; CAPACITY + PADDING]);
        Self { input, buffer, filled: 0, start: 0, exhausted: false, zeros: Zeros::default(), position: 0 }
    }

    #[inline]
    pub fn top_up(&mut self) -> Result<(), Error> {
        if self.bits_left() < LOOK_AHEAD * 8 && !self.exhausted { self.refill() } else { Ok(()) }
    }

    #[cold]
    fn refill(&mut self) -> Result<(), Error> {
        let consumed = self.position / 8;
        self.buffer.copy_within(consumed..self.filled, 0);
        self.start += consumed as u64;
        self.filled -= consumed;
        self.position %= 8;
        while self.filled < CAPACITY && !self.exhausted {
            match self.input.read(&mut self.buffer[self.filled..CAPACITY]) {
                Ok(0) => self.exhausted = true,
                Ok(count) => {
                    self.zeros.add(self.bytes_read(), &self.buffer[self.filled..][..count]);
                    self.filled += count;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(Error::Read { offset: self.bytes_read(), cause }),
            }
        }
        self.buffer[self.filled..][..PADDING].fill(0);
        Ok(())
    }
}

impl<R> Window<R> {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    #[inline]
    pub fn bits_left(&self) -> usize {
        self.filled * 8 - self.position
    }

    /// The position in the whole input, in bits.
    #[inline]
    pub fn bit_offset(&self) -> u64 {
        self.start * 8 + self.position as u64
    }

    pub fn bytes_read(&self) -> u64 {
        self.start + self.filled as u64
    }

    /// At least 120 bits from `ahead` bits past the position. Those past the end of the input are 0.
    #[inline]
    pub fn peek(&self, ahead: usize) -> u128 {
        let position = self.position + ahead;
        let bytes = self.buffer.get(position / 8..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |bytes| u128::from_le_bytes(*bytes) >> (position % 8))
    }
}
