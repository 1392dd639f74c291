//! Samples of the constant-rate clock.

use wavetap_core::Cycle;

use super::markers::{Packet, REALTIME, REALTIME_LOW};
use crate::RealtimeSample;

#[derive(Default)]
pub struct Realtime {
    samples: Vec<RealtimeSample>,
    gfx9: Gfx9Packets,
}

impl Realtime {
    pub fn append(&mut self, time: Cycle, ticks: u64) {
        if ticks != 0 {
            self.samples.push(RealtimeSample { time, ticks });
        }
    }

    /// Averages a sample into the previous one, unless both clocks have moved on.
    pub fn merge(&mut self, time: Cycle, ticks: u64) {
        match self.samples.last_mut() {
            Some(last) if ticks != 0 && (last.ticks >= ticks || last.time >= time) => {
                *last = RealtimeSample {
                    time: Cycle(last.time.0.midpoint(time.0)),
                    ticks: last.ticks.midpoint(ticks),
                };
            }
            _ => self.append(time, ticks),
        }
    }

    pub fn read_gfx9_word(&mut self, time: Cycle, word: u32) {
        self.samples.extend(self.gfx9.read(word).map(|ticks| RealtimeSample { time, ticks }));
    }

    /// Keeps the last sample, which the next may be merged into.
    pub fn release(&mut self, into: &mut Vec<RealtimeSample>) {
        into.extend(self.samples.drain(..self.samples.len().saturating_sub(1)));
    }

    pub fn finish(&mut self) -> Option<RealtimeSample> {
        self.samples.pop()
    }
}

/// Software reads the whole clock, and then its low half again as close to the token as it can.
#[derive(Default)]
struct Gfx9Packets {
    /// The low half, the high half, and the low half read again.
    clock: [u32; 3],
    /// Which of those the packet's words fill, and how many words are left of it.
    unfilled: std::ops::Range<usize>,
    words_left: u32,
}

impl Gfx9Packets {
    fn read(&mut self, word: u32) -> Option<u64> {
        let Some(words_left) = self.words_left.checked_sub(1) else {
            self.begin(Packet::parse(word));
            return None;
        };
        self.words_left = words_left;
        self.clock[self.unfilled.next()?] = word;
        let [low, high, latest] = self.clock;
        let high = high.wrapping_add((latest < low).into());
        self.unfilled.is_empty().then(|| {
            self.clock[1] = high;
            u64::from(high) << 32 | u64::from(latest)
        })
    }

    fn begin(&mut self, packet: Packet) {
        let known_words = match packet.opcode {
            REALTIME => 3,
            REALTIME_LOW => 1,
            _ => 0,
        };
        if packet.opcode == REALTIME_LOW {
            self.clock[0] = self.clock[2];
        }
        self.words_left = if packet.data == 0 { known_words } else { packet.data };
        self.unfilled = 3 - known_words.min(self.words_left) as usize..3;
    }
}
