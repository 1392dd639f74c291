//! From bytes to an [`Instruction`].

use std::iter;

use wavetap_core::{Generation, Target};

use crate::encoding::{Header, field};
use crate::family::Family;
use crate::table::{Form, Opcode, Table};
use crate::{Encoding, Instruction};

/// No instruction has more bytes than this.
pub const MAX_INSTRUCTION_SIZE: usize = 20;

/// Source values that are not registers, but say that more dwords follow.
mod source {
    pub const DPP8: u32 = 233;
    pub const DPP8_FETCH_INACTIVE: u32 = 234;
    pub const SDWA: u32 = 249;
    pub const DPP16: u32 = 250;
    pub const LITERAL64: u32 = 254;
    pub const LITERAL: u32 = 255;
}

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end inside the instruction.
    #[error("expected an instruction of at least {needed} bytes, found {available}")]
    OutOfBytes {
        /// The size of the instruction, as far as the bytes show it.
        needed: usize,
        /// How many bytes there were.
        available: usize,
    },
    /// The first dword belongs to no encoding of this GPU.
    #[error("expected an instruction, found {word:#010x}")]
    Invalid {
        /// That dword.
        word: u32,
    },
    /// There is no table of this GPU's instructions.
    #[error("the instructions of {target} are not supported")]
    Unsupported {
        /// The GPU.
        target: Target,
    },
}

/// Decodes the instruction at the start of `bytes`.
pub fn decode(target: Target, bytes: &[u8]) -> Result<Instruction, DecodeError> {
    let out_of_bytes = |needed| DecodeError::OutOfBytes { needed, available: bytes.len() };
    if bytes.len() < 4 {
        return Err(out_of_bytes(4));
    }
    let table = Table::of(target).ok_or(DecodeError::Unsupported { target })?;
    let (family, generation, bits) = (table.family, target.generation(), leading_bits(bytes));
    let header = Header::read(family, bits).ok_or(DecodeError::Invalid { word: field(bits, 0, 32) })?;
    // Without all of its second half, a scale prefix is an instruction of its own.
    let scaled = scaled_matrix(table, header, bits).filter(|_| bytes.len() >= 16);
    let (header, opcode) = scaled.unwrap_or_else(|| (header, table.opcode(header.encoding, header.opcode)));
    let form = form(family, header.encoding, bits);
    let extra_dwords = match form {
        Form::Sdwa | Form::Dpp => 1,
        Form::Plain
            if header.encoding == Encoding::Vopd && table.dual_has_constant(field(bits, 17, 5) as u16) =>
        {
            1
        }
        Form::Plain => literal_dwords(generation, header.encoding, opcode, bits),
    };
    let size = 4 * (header.dwords + extra_dwords) as usize;
    let own_bytes = bytes.get(..size).ok_or(out_of_bytes(size))?;
    Ok(Instruction::new(header.opcode, opcode, form, own_bytes))
}

/// Decodes `code` from start to end, giving each instruction's offset. An invalid dword is stepped over.
pub fn instructions(
    target: Target,
    code: &[u8],
) -> impl Iterator<Item = (usize, Result<Instruction, DecodeError>)> {
    let mut next = 0;
    iter::from_fn(move || {
        let offset = next;
        let decoded = decode(target, code.get(offset..).filter(|rest| !rest.is_empty())?);
        next += decoded.map_or(4, |instruction| instruction.size());
        Some((offset, decoded))
    })
}

fn leading_bits(bytes: &[u8]) -> u128 {
    let mut leading = [0; 16];
    let count = bytes.len().min(leading.len());
    leading[..count].copy_from_slice(&bytes[..count]);
    u128::from_le_bytes(leading)
}

fn scaled_matrix(table: &'static Table, first: Header, bits: u128) -> Option<(Header, &'static Opcode)> {
    // gfx950's MFMA says in the lowest bit of its ABID field that it is scaled.
    if first.encoding != Encoding::Vop3p
        || (table.family.generation == Generation::Gfx9 && field(bits, 64 + 11, 1) == 0)
    {
        return None;
    }
    let second = Header::read(table.family, bits >> 64).filter(|it| it.encoding == Encoding::Vop3p)?;
    let opcode = first.opcode << 8 | second.opcode;
    Some((Header { encoding: Encoding::ScaledMatrix, opcode, dwords: 4 }, table.scaled(opcode)?))
}

fn form(family: &Family, encoding: Encoding, bits: u128) -> Form {
    let first_source = match encoding {
        Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc => field(bits, 0, 9),
        Encoding::Vop3 | Encoding::Vop3p if family.has_long_dpp => field(bits, 32, 9),
        _ => return Form::Plain,
    };
    match first_source {
        source::SDWA if family.has_sdwa => Form::Sdwa,
        source::DPP8 | source::DPP8_FETCH_INACTIVE if family.has_dpp8 => Form::Dpp,
        source::DPP16 => Form::Dpp,
        _ => Form::Plain,
    }
}

/// All the sources of an instruction share one literal.
fn literal_dwords(generation: Generation, encoding: Encoding, opcode: &Opcode, bits: u128) -> u32 {
    if opcode.constant_dwords > 0 {
        return opcode.constant_dwords.into();
    }
    let sources = encoding.sources().iter().enumerate();
    let mut values = sources
        .filter(|(index, _)| opcode.literal_sources >> index & 1 != 0)
        .map(|(_, &(low, width))| field(bits, low, width));
    let literal = values.find_map(|value| match value {
        source::LITERAL => Some(1),
        source::LITERAL64 if generation == Generation::Gfx1250 => Some(2),
        _ => None,
    });
    literal.unwrap_or(0)
}
