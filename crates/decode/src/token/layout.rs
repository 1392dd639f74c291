//! How a token's bits are described, read and written.

use wavetap_core::{Bits, Generation, WavePlace};

use super::{Field, TokenKind, formats};

/// One encoding of one kind of token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub kind: TokenKind,
    prefix: u8,
    prefix_mask: u8,
    /// The length in bits.
    pub length: u8,
    pub delta: Bits,
    fields: [Bits; Field::ALL.len()],
}

impl Layout {
    /// `prefix` gives the token's lowest bits, bit 0 last.
    pub const fn new(kind: TokenKind, prefix: &str, length: u8) -> Self {
        let Ok(value) = u8::from_str_radix(prefix, 2) else { panic!("a prefix is up to 8 binary digits") };
        let prefix_mask = ((1u16 << prefix.len()) - 1) as u8;
        Self { kind, prefix: value, prefix_mask, length, delta: Bits::NONE, fields: [Bits::NONE; _] }
    }

    pub const fn delta(mut self, first: u8, last: u8) -> Self {
        self.delta = Bits::range(first, last);
        self
    }

    /// Adds fields, each with its first and last bit.
    pub const fn with(mut self, mut fields: &[(Field, u8, u8)]) -> Self {
        while let [(field, first, last), rest @ ..] = fields {
            self.fields[*field as usize] = Bits::range(*first, *last);
            fields = rest;
        }
        self
    }

    #[inline(always)]
    pub const fn field(&self, field: Field) -> Bits {
        self.fields[field as usize]
    }

    /// The token with these fields and no delta. Fields that it does not have are left out.
    pub fn encode(&self, fields: &[(Field, u64)]) -> u128 {
        fields.iter().fold(self.prefix.into(), |token, &(field, value)| {
            let bits = self.field(field);
            token | u128::from(value & bits.largest()) << bits.first
        })
    }
}

/// All tokens of one generation.
#[derive(Debug)]
pub struct Format {
    pub generation: Generation,
    by_low_byte: [&'static Layout; 256],
    /// In order of precedence: a generation's own layouts, then those that it inherits.
    tables: &'static [&'static [Layout]],
}

impl Format {
    pub const fn new(generation: Generation, tables: &'static [&'static [Layout]]) -> Self {
        let mut by_low_byte = [&tables[0][0]; 256];
        let mut byte = 0;
        while byte < 256 {
            by_low_byte[byte] = first_with_prefix(tables, byte as u8);
            byte += 1;
        }
        Self { generation, by_low_byte, tables }
    }

    /// `None` for a generation whose traces cannot be read yet.
    pub fn of(generation: Generation) -> Option<&'static Self> {
        formats::ALL.into_iter().find(|format| format.generation == generation)
    }

    /// The layout of the token that begins with these bits.
    #[inline(always)]
    pub const fn layout(&self, bits: u64) -> &'static Layout {
        self.by_low_byte[bits as u8 as usize]
    }

    #[inline(always)]
    pub const fn fields(&self, bits: u64) -> Fields {
        Fields { layout: self.layout(bits), bits }
    }

    /// The form in which hardware writes this kind of token.
    pub fn find(&self, kind: TokenKind) -> Option<&'static Layout> {
        let in_force = |layout: &&Layout| self.layout(layout.prefix.into()) == *layout;
        self.tables.iter().copied().flatten().filter(in_force).find(|layout| layout.kind == kind)
    }

    /// The cycles that one unit of a delta stands for.
    pub const fn tick(&self) -> i64 {
        if matches!(self.generation, Generation::Gfx9) { 4 } else { 1 }
    }

    /// The cycles that a token adds to the clock. A `STAMP` may add more.
    #[inline]
    pub const fn delta(&self, bits: u64) -> i64 {
        let layout = self.layout(bits);
        let delta = layout.delta.of(bits) as i64;
        match (layout.kind, self.generation) {
            (TokenKind::Time, Generation::Gfx1250) => delta + 1,
            (TokenKind::Time, _) => delta + 4,
            (TokenKind::Valu, Generation::Gfx1250) => recent_valu(layout.field(Field::Code).of(bits)).1,
            _ => delta * self.tick(),
        }
    }
}

/// Splits a gfx1250 `VALU` code into a position in the list of recent slots, and a delta.
pub const fn recent_valu(code: u64) -> (usize, i64) {
    let (position, delta) = if code < 12 { (code / 4, code % 4) } else { (code / 2 - 3, code % 2) };
    (position as usize, delta as i64 + 1)
}

const fn first_with_prefix(mut tables: &'static [&'static [Layout]], byte: u8) -> &'static Layout {
    while let [table, inherited @ ..] = tables {
        let mut layouts = *table;
        while let [layout, rest @ ..] = layouts {
            if byte & layout.prefix_mask == layout.prefix {
                return layout;
            }
            layouts = rest;
        }
        tables = inherited;
    }
    panic!("every byte begins a token")
}

/// A token of up to 64 bits, read by field name.
#[derive(Clone, Copy)]
pub struct Fields {
    layout: &'static Layout,
    bits: u64,
}

impl Fields {
    #[inline]
    pub fn kind(self) -> TokenKind {
        self.layout.kind
    }

    #[inline]
    pub fn has(self, field: Field) -> bool {
        self.layout.field(field).width != 0
    }

    #[inline]
    pub fn get(self, field: Field) -> u64 {
        self.layout.field(field).of(self.bits)
    }

    /// A field of up to 8 bits.
    #[inline]
    pub fn byte(self, field: Field) -> u8 {
        self.get(field) as u8
    }

    #[inline]
    pub fn flag(self, field: Field) -> bool {
        self.get(field) != 0
    }

    /// With the shader array in bit 7 of the compute unit.
    pub fn place(self) -> WavePlace {
        let cu = self.byte(Field::Array) << 7 | self.byte(Field::Cu);
        WavePlace { cu, simd: self.byte(Field::Simd), slot: self.byte(Field::Slot) }
    }
}
