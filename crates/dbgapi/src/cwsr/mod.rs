//! The context save area (CWSR), where the hardware puts the waves of a queue that it has stopped.
//!
//! Each XCC has an area of its own: a header, a control stack that describes the waves, and then
//! their records. The stack lists the records from the highest address down.

mod record;

use wavetap_core::{Bits, GpuAddress};

pub use record::{Allocation, WaveRecord};

use crate::memory::{Fields, ReadValue, after};
use crate::{Architecture, Memory};

/// Many times what the largest GPU needs.
const LARGEST_CONTROL_STACK: u32 = 1 << 18;
/// The stack starts with two words of packet header.
const PREAMBLE_WORDS: usize = 2;
const IS_EVENT: Bits = Bits::at(30, 1);
const IS_STATE: Bits = Bits::at(31, 1);

/// The waves in one XCC's save area.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveArea {
    /// The records that could be located, in the order of the control stack.
    pub records: Vec<WaveRecord>,
    /// What is wrong with the area. If anything is, records may be missing or misplaced.
    pub flaws: Vec<SaveAreaFlaw>,
    /// How many bytes of control stack were read.
    pub(crate) stack_bytes: u32,
}

/// Something in a save area that the hardware would not have written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum SaveAreaFlaw {
    /// The header or the control stack is not in memory.
    #[error("the bytes at {address} are missing")]
    Missing { address: GpuAddress },
    /// The header's offsets contradict each other.
    #[error(
        "the header is corrupt: expected the wave data at offset {stack_end:#x}, where the control \
         stack ends, found it at {data_start:#x}"
    )]
    Gap { stack_end: u64, data_start: u64 },
    /// The control stack has an impossible size.
    #[error("expected a control stack of whole words, at most {LARGEST_CONTROL_STACK} bytes, found {size}")]
    StackSize { size: u32 },
    /// A wave's size is unknown, so it and the later ones cannot be found.
    #[error("control stack word {index} is a wave, but no valid state word precedes it")]
    NoState { index: usize },
    /// A workgroup has no first wave.
    #[error("control stack word {index} starts a workgroup, but is not marked as its first wave")]
    NoFirstWave { index: usize },
    /// The records do not use up the wave data exactly.
    #[error("the header gives {declared} bytes of wave data, but the control stack describes {described}")]
    DataSize { declared: u32, described: u64 },
}

struct Header {
    stack_offset: u32,
    stack_size: u32,
    data_end: u32,
    data_size: u32,
}

impl Architecture {
    /// Walks the control stack of the save area at `address`, which belongs to XCC number `xcc`.
    pub fn read_save_area(self, memory: &(impl Memory + ?Sized), address: GpuAddress, xcc: u32) -> SaveArea {
        let (header, stack) = match read_stack(memory, address) {
            Ok(read) => read,
            Err(flaw) => return SaveArea { flaws: vec![flaw], ..SaveArea::default() },
        };
        let walk = Walk { architecture: self, address, xcc, header: &header, stack: &stack };
        let mut area = walk.run(false);
        if area.flaws.iter().any(|flaw| matches!(flaw, SaveAreaFlaw::NoFirstWave { .. })) {
            // Only a first wave's record holds LDS, so the sizes tell whether just the mark was lost.
            let repaired = walk.run(true);
            if !repaired.flaws.iter().any(|flaw| matches!(flaw, SaveAreaFlaw::DataSize { .. })) {
                area = repaired;
            }
        }
        let stack_end = u64::from(header.stack_offset) + u64::from(header.stack_size);
        let data_start = u64::from(header.data_end.wrapping_sub(header.data_size));
        if stack_end != data_start {
            area.flaws.insert(0, SaveAreaFlaw::Gap { stack_end, data_start });
        }
        area
    }
}

fn read_stack(
    memory: &(impl Memory + ?Sized),
    address: GpuAddress,
) -> Result<(Header, Vec<u32>), SaveAreaFlaw> {
    let bytes: [u8; 16] = memory.array(address).map_err(|_| SaveAreaFlaw::Missing { address })?;
    let mut fields = Fields(&bytes);
    let header = Header {
        stack_offset: fields.u32(),
        stack_size: fields.u32(),
        data_end: fields.u32(),
        data_size: fields.u32(),
    };
    if header.stack_size > LARGEST_CONTROL_STACK || !header.stack_size.is_multiple_of(4) {
        return Err(SaveAreaFlaw::StackSize { size: header.stack_size });
    }
    let mut stack = vec![0; header.stack_size as usize];
    let address = after(address, header.stack_offset.into());
    memory.read(address, &mut stack).map_err(|_| SaveAreaFlaw::Missing { address })?;
    Ok((header, stack.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()))
}

struct Walk<'a> {
    architecture: Architecture,
    address: GpuAddress,
    xcc: u32,
    header: &'a Header,
    stack: &'a [u32],
}

impl Walk<'_> {
    fn run(&self, restore_first_marks: bool) -> SaveArea {
        let layout = &self.architecture.family.save_area;
        let lds_granule = self.architecture.target().capacity().lds_granule;
        let mut area = SaveArea { stack_bytes: self.header.stack_size, ..SaveArea::default() };
        let mut allocation = None;
        let mut described = 0;
        let mut in_workgroup = false;
        let mut words = self.stack.iter().copied().enumerate().skip(PREAMBLE_WORDS);
        while let Some((index, mut word)) = words.next() {
            if IS_EVENT.of_dword(word) != 0 {
                continue;
            }
            if IS_STATE.of_dword(word) != 0 {
                allocation =
                    Some((layout.decode_state)(word, lds_granule)).filter(|state| state.sgpr_slots > 0);
                words.by_ref().take(layout.state_words - 1).for_each(drop);
                continue;
            }
            let Some(allocation) = allocation else {
                area.flaws.push(SaveAreaFlaw::NoState { index });
                return area;
            };
            if !in_workgroup && layout.first_wave.of_dword(word) == 0 {
                area.flaws.push(SaveAreaFlaw::NoFirstWave { index });
                word = layout.first_wave.replace(word.into(), restore_first_marks.into()) as u32;
            }
            in_workgroup = layout.last_wave.of_dword(word) == 0;
            let end = after(self.address, u64::from(self.header.data_end).wrapping_sub(described));
            let record = WaveRecord::new(self.architecture, self.xcc, allocation, word, end);
            described += record.stride();
            if described <= self.header.data_end.into() {
                area.records.push(record);
            }
        }
        if described != u64::from(self.header.data_size) {
            area.flaws.push(SaveAreaFlaw::DataSize { declared: self.header.data_size, described });
        }
        area
    }
}
