use std::iter::FusedIterator;

use crate::packet::{HEADER_COUNT, HEADER_OPCODE, HEADER_TYPE};
use crate::{Opcode, Packet};

/// A `NOP` with this count has no body.
const BARE_NOP_COUNT: u32 = 0x3fff;

/// Splits a stream into packets. It stops after the first error.
pub fn parse(dwords: &[u32]) -> Parser<'_> {
    Parser { rest: dwords, offset: 0 }
}

/// The iterator that [`parse`] returns.
#[derive(Clone, Debug)]
pub struct Parser<'a> {
    rest: &'a [u32],
    offset: usize,
}

/// A packet found in a stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parsed<'a> {
    /// Where it starts, in dwords.
    pub offset: usize,
    /// Its dwords, with any bits that `packet` has no field for.
    pub dwords: &'a [u32],
    /// Its opcode, if it is a type-3 packet.
    pub opcode: Option<Opcode>,
    /// What it says.
    pub packet: Packet,
}

/// Why the rest of a stream cannot be split into packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The stream ends inside a packet.
    #[error("the packet at dword {offset:#x} needs {expected} dwords, but only {found} are left")]
    CutOff {
        /// Where the packet starts, in dwords.
        offset: usize,
        /// Its length according to its header.
        expected: usize,
        /// The dwords that are there.
        found: usize,
    },
    /// The header has type 1, which no supported GPU knows.
    #[error("expected a header of type 0, 2 or 3 at dword {offset:#x}, found {header:#010x}")]
    BadHeader {
        /// Where it is, in dwords.
        offset: usize,
        /// The header.
        header: u32,
    },
}

impl<'a> Parser<'a> {
    fn packet(&self, header: u32) -> Result<Parsed<'a>, ParseError> {
        let offset = self.offset;
        let count = HEADER_COUNT.get(header);
        let opcode = Opcode(HEADER_OPCODE.get(header) as u8);
        let (opcode, length) = match HEADER_TYPE.get(header) {
            0 => (None, count as usize + 2),
            1 => return Err(ParseError::BadHeader { offset, header }),
            2 => (None, 1),
            _ if opcode == Opcode::NOP && count == BARE_NOP_COUNT => (Some(opcode), 1),
            _ => (Some(opcode), count as usize + 2),
        };
        let cut_off = ParseError::CutOff { offset, expected: length, found: self.rest.len() };
        let dwords = self.rest.get(..length).ok_or(cut_off)?;
        let typed = opcode.and_then(|opcode| Packet::decode(opcode, &dwords[1..]));
        Ok(Parsed { offset, dwords, opcode, packet: typed.unwrap_or_else(|| Packet::Other(dwords.into())) })
    }
}

impl<'a> Iterator for Parser<'a> {
    type Item = Result<Parsed<'a>, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        let parsed = self.packet(*self.rest.first()?);
        let length = parsed.as_ref().map_or(self.rest.len(), |parsed| parsed.dwords.len());
        self.rest = &self.rest[length..];
        self.offset += length;
        Some(parsed)
    }
}

impl FusedIterator for Parser<'_> {}
