//! Bytes to tokens.

mod clock;
pub(crate) mod formats;
mod impostor;
mod kind;
mod layout;
mod reader;
mod stream;
mod window;
mod zeros;

use std::fmt;

use wavetap_core::Cycle;

pub(crate) use clock::{Clock, Jump};
pub(crate) use formats::{GFX9, GFX11, GFX12, GFX1250};
pub(crate) use impostor::holds_no_tokens;
pub use kind::{Field, TokenKind};
pub(crate) use layout::{Fields, Format, Layout, recent_valu};
pub(crate) use reader::{Bytes, LOOK_AHEAD, Reader, ready_comes_late};
pub use stream::Tokens;
pub(crate) use wavetap_core::Bits;
pub(crate) use window::Window;

/// The low four bits of the common gfx9 tokens.
pub(crate) mod gfx9_prefix {
    pub const MISC: u64 = 0b0000;
    pub const INST: u64 = 0b1010;
    pub const ISSUE: u64 = 0b1101;
}

/// A gfx9 token has room for 16.
pub(crate) const GFX9_SLOTS_PER_SIMD: u8 = 10;

/// The kinds of a gfx9 `MISC` token that have an effect.
pub(crate) mod gfx9_misc {
    pub const CLOCK_RESET: u64 = 1;
    pub const PACKET_LOSS: u64 = 2;
    pub const STALL_BEGIN: u64 = 4;
    pub const STALL_END: u64 = 5;
    pub const SAVE_CONTEXT: u64 = 6;
}

/// The types of a gfx10 `STAMP`.
pub(crate) mod gfx10_stamp {
    pub const DELTA: u64 = 1;
    pub const REALTIME: u64 = 2;
}

/// One token, with its time worked out.
#[derive(Clone, Copy)]
pub struct Token {
    layout: &'static Layout,
    /// The token and whatever follows it.
    bits: u128,
    bit_offset: u64,
    time: Cycle,
}

impl Token {
    /// What it reports.
    pub fn kind(&self) -> TokenKind {
        self.layout.kind
    }

    /// When it takes effect.
    pub fn time(&self) -> Cycle {
        self.time
    }

    /// Where it begins in the trace, in bits. gfx10 to gfx12 tokens may begin in the middle of a byte.
    pub fn bit_offset(&self) -> u64 {
        self.bit_offset
    }

    /// Its length in bits.
    pub fn bit_length(&self) -> u32 {
        self.layout.length.into()
    }

    /// All its bits.
    pub fn raw(&self) -> u128 {
        self.bits & ((1 << self.layout.length) - 1)
    }

    /// Its first bits, and whatever follows. The prefix of a token that no hardware writes can be longer than it is.
    pub(crate) fn first_bits(&self) -> u64 {
        self.bits as u64
    }

    /// The value of a field, if this token has it.
    pub fn field(&self, field: Field) -> Option<u64> {
        let bits = self.layout.field(field);
        (bits.width != 0).then(|| bits.of_wide(self.bits))
    }

    /// Every field whose meaning is known.
    pub fn fields(&self) -> impl Iterator<Item = (Field, u64)> + '_ {
        Field::ALL.iter().filter_map(|&field| Some((field, self.field(field)?)))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.time, self.kind().name())?;
        self.fields().try_for_each(|(field, value)| write!(formatter, " {}={value:#x}", field.name()))
    }
}
