//! Lays tokens end to end, and adds those that pass the time between them.

use wavetap_core::{Cycle, Generation};

use crate::token::{Format, Layout, gfx9_misc, gfx10_stamp};
use crate::{Field, Header, TokenKind};

/// A gfx9 gap of more beats is bridged by the absolute clock, rather than by thousands of tokens.
const LONGEST_COUNTED_GAP: u64 = 1 << 16;

pub struct Encoder {
    format: &'static Format,
    bytes: Vec<u8>,
    ends_mid_byte: bool,
    clock: Cycle,
}

impl Encoder {
    pub fn new(header: Header, format: &'static Format) -> Self {
        let bytes = header.to_word().to_le_bytes().to_vec();
        Self { format, bytes, ends_mid_byte: false, clock: Cycle(0) }
    }

    pub fn put(&mut self, time: Cycle, layout: &Layout, bits: u128) {
        while self.ticks_until(time) > layout.delta.largest() {
            if !self.pass_time(self.ticks_until(time)) {
                break;
            }
        }
        self.append(
            layout,
            bits | u128::from(layout.delta.place(self.ticks_until(time).min(layout.delta.largest()))),
        );
    }

    fn ticks_until(&self, time: Cycle) -> u64 {
        ((time.max(self.clock) - self.clock) / self.format.tick()) as u64
    }

    fn append(&mut self, layout: &Layout, bits: u128) {
        self.clock += self.format.delta(bits as u64);
        for nibble in (0..layout.length).step_by(4).map(|shift| (bits >> shift) as u8 & 15) {
            match self.bytes.last_mut() {
                Some(last) if self.ends_mid_byte => *last |= nibble << 4,
                _ => self.bytes.push(nibble),
            }
            self.ends_mid_byte ^= true;
        }
    }

    /// Writes a token that covers all or part of `ticks`. Returns whether the format has one.
    fn pass_time(&mut self, ticks: u64) -> bool {
        let shortest = if self.format.generation == Generation::Gfx1250 { 1 } else { 4 };
        let (kind, delta) = match self.format.generation {
            Generation::Gfx9 if ticks > LONGEST_COUNTED_GAP => return self.set_gfx9_clock(ticks),
            Generation::Gfx9 => (TokenKind::Misc, ticks.min(255)),
            _ if (shortest..shortest + 16).contains(&ticks) => (TokenKind::Time, ticks - shortest),
            _ => (TokenKind::Stamp, 0),
        };
        let Some(layout) = self.format.find(kind) else { return false };
        let gap = ticks.min(layout.field(Field::Value).largest());
        let stamp = [(Field::Type, gfx10_stamp::DELTA), (Field::Value, gap)];
        let fields = if kind == TokenKind::Stamp { &stamp[..] } else { &[] };
        self.append(layout, layout.encode(fields) | u128::from(layout.delta.place(delta)));
        self.clock += gap as i64;
        true
    }

    /// Writes the clock as it is, which fixes the origin, and then as it will be.
    fn set_gfx9_clock(&mut self, ticks: u64) -> bool {
        let (Some(misc), Some(stamp)) =
            (self.format.find(TokenKind::Misc), self.format.find(TokenKind::Stamp))
        else {
            return false;
        };
        let later = self.clock + 4 * ticks as i64;
        if later.0 as u64 > stamp.field(Field::Value).largest() / 2 {
            return false;
        }
        // A reader takes the first stamp to be a beat ahead of its reset.
        for absolute in [self.clock, later + 4] {
            self.append(misc, misc.encode(&[(Field::Type, gfx9_misc::CLOCK_RESET)]));
            self.append(stamp, stamp.encode(&[(Field::Value, absolute.0 as u64)]));
        }
        self.clock = later;
        true
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}
