//! The control buffer: where the stop stream leaves each engine's registers, and what they mean.

use std::fmt;

use serde::{Deserialize, Serialize};
use wavetap_core::{Gfx9Header, GpuAddress};
use wavetap_pm4::registers::{gfx9, gfx11};
use wavetap_pm4::{Family, Register};

use crate::layout::ABSOLUTE_POINTER_LIMIT;
use crate::{Plan, Slice, sequence};

/// The write pointer counts these.
const BLOCK: u64 = 32;
/// Flushes round up to this, so the buffer has as much to spare.
const FLUSH_UNIT: u64 = 256;

/// A value in a control record, as its byte offset.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Status = 0,
    Count = 4,
    WritePointer = 8,
    StartClock = 16,
    StopClock = 24,
}

/// One record for each engine. An XCC's clocks go into the record that has the XCC's number.
#[derive(Clone, Copy)]
pub(crate) struct ControlLayout {
    records: u64,
    record_size: u64,
}

impl ControlLayout {
    pub fn new(engines: u32, with_clocks: bool) -> Self {
        Self { records: engines.into(), record_size: if with_clocks { 32 } else { 16 } }
    }

    pub fn records_size(self) -> u64 {
        self.records * self.record_size
    }

    pub fn buffer_size(self) -> u64 {
        self.records_size() + FLUSH_UNIT
    }

    pub fn offset(self, record: u32, slot: Slot) -> u64 {
        u64::from(record) * self.record_size + slot as u64
    }

    fn dword(self, records: &[u8], record: u32, slot: Slot) -> u32 {
        let bytes = records.get(self.offset(record, slot) as usize..).and_then(<[u8]>::first_chunk);
        bytes.copied().map_or(0, u32::from_le_bytes)
    }
}

/// How an engine's trace ended. The later variants are the worse ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Everything was recorded.
    Complete,
    /// The buffer ran out, so the end is missing.
    Full,
    /// The tracer could not write to its buffer, so any part may be missing.
    MemoryError,
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Complete => "complete",
            Self::Full => "full",
            Self::MemoryError => "memory error",
        })
    }
}

/// What one shader engine recorded. [`Trace::copy_to`](crate::Trace::copy_to) gives its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EngineTrace {
    /// The engine, counted over all XCCs.
    pub engine: u32,
    /// How it ended.
    pub status: Status,
    /// Where its bytes start in the data buffer.
    pub offset: u64,
    /// How many bytes the hardware wrote.
    pub size: u64,
    /// What goes before those bytes on gfx9, whose hardware writes no header.
    pub header: Option<[u8; 8]>,
    /// How many bytes past the engine's slice its write pointer lies, if it does. The slice then holds no
    /// trace: the size is 0, and the status a memory error.
    pub overshoot: Option<u64>,
}

/// Reads one engine's record, out of all the `records` of a trace whose data buffer is at `data`.
pub(crate) fn interpret(plan: &Plan, data: GpuAddress, records: &[u8], slice: &Slice) -> EngineTrace {
    let status = plan.control().dword(records, slice.engine, Slot::Status);
    let pointer = plan.control().dword(records, slice.engine, Slot::WritePointer);
    let is_gfx9 = plan.gpu().family() == Family::Gfx9;
    let (size, is_full, has_error) = if is_gfx9 {
        let status = gfx9::Status(status);
        let size = u64::from(gfx9::Wptr(pointer).get(gfx9::Wptr::WPTR)) * BLOCK;
        let is_full = status.get(gfx9::Status::FULL) != 0 || size >= slice.capacity;
        (size, is_full, status.get(gfx9::Status::UTC_ERROR) != 0)
    } else {
        // These two layouts are the same from gfx10 to gfx12.
        let mut size = u64::from(gfx11::Wptr(pointer).get(gfx11::Wptr::OFFSET)) * BLOCK;
        if plan.gpu().write_pointer_is_absolute() {
            size = size.wrapping_sub(data.0 + slice.offset) % ABSOLUTE_POINTER_LIMIT;
        }
        // The pointer of a full buffer stops at its last block.
        (size, size + BLOCK >= slice.capacity, gfx11::Status(status).get(gfx11::Status::WRITE_ERROR) != 0)
    };
    let overshoot = size.checked_sub(slice.capacity).filter(|&bytes| bytes > 0);
    EngineTrace {
        engine: slice.engine,
        overshoot,
        status: match (has_error || overshoot.is_some(), is_full) {
            (true, _) => Status::MemoryError,
            (false, true) => Status::Full,
            (false, false) => Status::Complete,
        },
        offset: slice.offset,
        size: if overshoot.is_some() { 0 } else { size },
        header: is_gfx9.then(|| gfx9_header(plan, slice.engine)),
    }
}

fn gfx9_header(plan: &Plan, engine: u32) -> [u8; 8] {
    let mask = sequence::gfx9::mask(plan.options());
    let mut header = Gfx9Header::new(plan.gpu().target().trace_version(), mask.get(gfx9::Mask::CU_SEL) as u8);
    header.simd_mask = mask.get(gfx9::Mask::SIMD_EN) as u8;
    header.engine = engine as u8;
    header.to_word().to_le_bytes()
}
