//! The words that the capturing software writes into the trace.

use wavetap_core::GpuAddress;

use super::Pipe;
use crate::LoadedCode;

/// Says that the words which follow are markers: other tools use the same register for their own.
pub const ENABLE: u32 = 0x434f_5200;

pub const CODE_OBJECT: u8 = 4;
pub const REALTIME: u8 = 5;
pub const SETTING: u8 = 6;
pub const REALTIME_LOW: u8 = 7;

/// The kinds of a `SETTING`.
pub const REALTIME_KHZ: u8 = 0;
pub const COUNTER_INTERVAL: u8 = 1;

/// The kinds of a `CODE_OBJECT` packet. Pairs are the low and the high half.
pub const COMMIT: u8 = 0;
pub const SIZE: [u8; 2] = [1, 4];
pub const ADDRESS: [u8; 2] = [2, 3];
pub const ID: [u8; 2] = [5, 6];
const WITHOUT_PAYLOAD: u8 = 7;

/// The bits of a commit, below its id.
pub const UNLOAD: u32 = 1;
pub const FROM_START: u32 = 2;

/// The first word of a packet.
#[derive(Clone, Copy)]
pub struct Packet {
    pub opcode: u8,
    pub kind: u8,
    pub data: u32,
}

impl Packet {
    pub fn parse(word: u32) -> Self {
        Self { opcode: word as u8, kind: (word >> 8 & 15) as u8, data: word >> 12 }
    }

    pub fn to_word(self) -> u32 {
        self.data << 12 | u32::from(self.kind) << 8 | u32::from(self.opcode)
    }
}

pub enum Marker {
    Load { code: LoadedCode, from_start: bool },
    Unload { id: u64 },
    RealtimeRate { hz: u64 },
    CounterInterval { cycles: i64 },
}

#[derive(Clone, Default)]
pub struct MarkerParser {
    /// The enable word has been seen.
    pub announced: bool,
    /// Code-object markers count.
    trusted: bool,
    /// The kind of the code-object packet whose payload comes next.
    awaited: Option<u8>,
    /// The latest payload of each kind, per pipe.
    staged: [[u32; 16]; Pipe::COUNT],
}

impl MarkerParser {
    pub fn read(&mut self, pipe: Pipe, word: u32) -> Option<Marker> {
        if let Some(kind) = self.awaited.take() {
            self.staged[pipe.index()][usize::from(kind)] = word;
            return if kind == COMMIT { self.commit(pipe, word) } else { None };
        }
        self.announced |= word == ENABLE;
        match Packet::parse(word) {
            Packet { opcode: CODE_OBJECT, kind, data: 0 } if kind != WITHOUT_PAYLOAD => {
                self.awaited = Some(kind)
            }
            Packet { opcode: SETTING, kind: REALTIME_KHZ, data } if self.announced => {
                return Some(Marker::RealtimeRate { hz: u64::from(data) * 1000 });
            }
            Packet { opcode: SETTING, kind: COUNTER_INTERVAL, data } if self.announced => {
                return Some(Marker::CounterInterval { cycles: data.into() });
            }
            _ => {}
        }
        None
    }

    fn commit(&mut self, pipe: Pipe, word: u32) -> Option<Marker> {
        let staged = &self.staged[pipe.index()];
        let join = |halves: [u8; 2]| halves.map(|kind| u64::from(staged[usize::from(kind)]));
        let [size, address, staged_id] = [SIZE, ADDRESS, ID].map(join).map(|[low, high]| high << 32 | low);
        let id = if word >> 2 == 0 { staged_id } else { (word >> 2).into() };
        // Some rocprofv3 captures lack the enable word. A whole, sensible load is as good a sign.
        self.trusted |= self.announced || id != 0 && size != 0 && address != 0 && address % 256 == 0;
        self.trusted.then_some(match word & UNLOAD {
            0 => Marker::Load {
                code: LoadedCode { id, address: GpuAddress(address), size },
                from_start: word & FROM_START != 0,
            },
            _ => Marker::Unload { id },
        })
    }
}
