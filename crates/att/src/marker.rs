//! Words that software writes into a trace, for the decoder to read.

use wavetap_core::GpuAddress;
use wavetap_pm4::registers::common::{GrbmGfxIndex, Userdata2};
use wavetap_pm4::{AqlPacket, Family, Stream};

use crate::memory::Allocation;
use crate::{Buffer, Error, Gpu, Memory, Role};

/// The bytes 0, R, O, C, after which a decoder reads markers, and the version of their format.
pub(crate) const GREETING: [u32; 2] = [0x434f_5200, 0x0008_0201];
/// Ids below this fit in the word that commits a marker.
const SHORT_ID_LIMIT: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub(crate) enum Topic {
    CodeObject = 4,
    Clock = 5,
    Agent = 6,
}

/// The word that opens a message: its topic, a kind within that topic, and 20 bits of data.
pub(crate) fn header(topic: Topic, kind: u32, data: u32) -> u32 {
    topic as u32 | kind << 8 | data << 12
}

#[derive(Clone, Copy)]
enum Channel {
    Commit,
    SizeLow,
    AddressLow,
    AddressHigh,
    SizeHigh,
    IdLow,
    IdHigh,
}

/// Tells the decoder that a code object came or went. Ids start at 1: a decoder takes 0 for "no id".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marker {
    /// A code object is loaded.
    Load {
        /// The id under which its file is saved.
        id: u64,
        /// Its load delta: where ELF address 0 lies on the GPU.
        address: GpuAddress,
        /// The size of its loaded image.
        size: u64,
        /// Whether it was already there when the trace began.
        from_start: bool,
    },
    /// A code object is unloaded.
    Unload {
        /// The id that it was loaded with.
        id: u64,
        /// Whether it was already gone when the trace began.
        from_start: bool,
    },
}

impl Marker {
    /// The stream that sends these markers to every engine.
    pub fn stream(family: Family, markers: &[Self]) -> Stream {
        let mut stream = Stream::new(family);
        for (channel, payload) in markers.iter().flat_map(|marker| marker.items()) {
            stream.write(GrbmGfxIndex::broadcast());
            stream.write(Userdata2(header(Topic::CodeObject, channel as u32, 0)));
            stream.write(Userdata2(payload));
        }
        stream
    }

    fn items(self) -> Vec<(Channel, u32)> {
        let halves = |low, high, value: u64| [(low, value as u32), (high, (value >> 32) as u32)];
        let mut items = Vec::new();
        let (id, is_unload, from_start) = match self {
            Self::Load { id, address, size, from_start } => {
                items.extend(halves(Channel::AddressLow, Channel::AddressHigh, address.0));
                items.extend(halves(Channel::SizeLow, Channel::SizeHigh, size));
                (id, false, from_start)
            }
            Self::Unload { id, from_start } => (id, true, from_start),
        };
        let short_id = if id < SHORT_ID_LIMIT {
            id as u32
        } else {
            items.extend(halves(Channel::IdLow, Channel::IdHigh, id));
            0
        };
        items.push((Channel::Commit, u32::from(is_unload) | u32::from(from_start) << 1 | short_id << 2));
        items
    }
}

/// Markers in GPU memory. Dropping it frees them, so keep it until the GPU has run its packet.
#[derive(Debug)]
pub struct Markers<B> {
    packet: AqlPacket,
    _commands: Allocation<B>,
}

impl<B: Buffer> Markers<B> {
    /// The most markers that are sure to fit in one packet.
    pub const MAX: usize = 16_000;

    /// Writes at least one and up to [`Self::MAX`] markers to a command buffer of their own.
    pub fn new(memory: &impl Memory<Buffer = B>, gpu: &Gpu, markers: &[Marker]) -> Result<Self, Error> {
        let dwords = Marker::stream(gpu.family(), markers).dwords();
        let mut commands = Allocation::new(memory, Role::Commands, size_of_val(dwords.as_slice()) as u64)?;
        Ok(Self { packet: commands.store(0, gpu.family(), &dwords)?, _commands: commands })
    }

    /// The packet that sends them. It goes after the start packet, and can be submitted again.
    pub fn packet(&self) -> AqlPacket {
        self.packet
    }
}
