//! The part of the input that is in memory.

use std::io::{self, Read};
use std::ops::Range;

use super::Bytes;
use super::zeros::Zeros;
use crate::Error;

/// Some processors copy several times as slowly to a place that is a few bytes off such a line.
const CACHE_LINE: usize = 64;

pub struct Window<R> {
    input: R,
    buffer: Vec<u8>,
    /// The part of the buffer that holds input.
    held: Range<usize>,
    /// The offset in the input of the first byte that is held.
    start: u64,
    exhausted: bool,
    zeros: Zeros,
}

impl<R: Read> Window<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), held: 0..0, start: 0, exhausted: false, zeros: Zeros::default() }
    }

    /// Drops the bytes in front of `wanted`, and reads up to its end. After an error it holds all that came.
    pub fn move_to(&mut self, wanted: Range<u64>) -> Result<(), Error> {
        if self.exhausted {
            return Ok(());
        }
        let (consumed, length) = ((wanted.start - self.start) as usize, (wanted.end - wanted.start) as usize);
        let kept = self.held.start + consumed..self.held.end;
        self.buffer.resize(self.buffer.len().max(length + CACHE_LINE), 0);
        let first = self.buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        self.buffer.copy_within(kept.clone(), first);
        (self.start, self.held) = (wanted.start, first..first + kept.len());
        while self.held.len() < length && !self.exhausted {
            let offset = self.bytes().end();
            match self.input.read(&mut self.buffer[self.held.end..first + length]) {
                Ok(0) => self.exhausted = true,
                Ok(count) => {
                    self.zeros.add(offset, &self.buffer[self.held.end..][..count]);
                    self.held.end += count;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => {
                    self.exhausted = true;
                    return Err(Error::Read { offset, cause });
                }
            }
        }
        Ok(())
    }
}

impl<R> Window<R> {
    #[inline]
    pub fn bytes(&self) -> Bytes<'_> {
        Bytes { held: &self.buffer[self.held.clone()], start: self.start }
    }

    /// The longest run of zeros so far, unless it is only padding.
    pub fn blank(&self) -> Option<Range<u64>> {
        self.zeros.longest(self.bytes().end())
    }
}
