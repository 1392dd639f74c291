//! What a traced wave did.

use wavetap_core::{Cycle, Pc, WavePlace};

use crate::LineId;

/// What the trace says of an instruction. The numbers are those of AMD's tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
#[non_exhaustive]
pub enum Category {
    /// Nothing is known.
    #[default]
    None = 0,
    /// Scalar memory.
    Smem = 1,
    /// Scalar ALU, calls and returns included.
    Salu = 2,
    /// Vector memory.
    Vmem = 3,
    /// Flat memory. On gfx9, global and scratch accesses too.
    Flat = 4,
    /// Local data share.
    Lds = 5,
    /// Vector ALU, matrix instructions included.
    Valu = 6,
    /// A branch that was taken.
    Jump = 7,
    /// A branch that was not taken.
    Next = 8,
    /// A wait or a no-op: the sequencer handles it without a unit.
    Immediate = 9,
    /// Time in a trap handler or switched out. It has no PC.
    Context = 10,
    /// A message, a barrier or the end of the program.
    Message = 11,
    /// Ray tracing.
    Bvh = 12,
    /// Issued on gfx9, but the trace ends before it says what.
    Pending = 14,
}

impl Category {
    /// The category with this number.
    pub fn from_number(number: u8) -> Option<Self> {
        use Category::*;
        [None, Smem, Salu, Vmem, Flat, Lds, Valu, Jump, Next, Immediate, Context, Message, Bvh, Pending]
            .into_iter()
            .find(|category| *category as u8 == number)
    }
}

/// One execution of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Instruction {
    /// The first attempt to issue. It issued at `time + stall`.
    pub time: Cycle,
    /// Cycles from `time` to its end, the stall included.
    pub duration: i32,
    /// Cycles for which it could not issue.
    pub stall: u32,
    /// Its place in the [`Listing`](crate::Listing), unless it could not be matched to code.
    pub line: Option<LineId>,
    /// What the trace says that it is.
    pub category: Category,
}

impl Instruction {
    /// `time + duration`. The next instruction may begin earlier.
    #[inline]
    pub fn end(&self) -> Cycle {
        self.time + i64::from(self.duration)
    }
}

/// When the earliest of a wave's instructions began. Only close neighbours can be out of order.
pub(crate) fn earliest_time(instructions: &[Instruction]) -> Option<Cycle> {
    instructions.iter().take(8).map(|instruction| instruction.time).min()
}

/// What a wave is doing. The numbers are those of AMD's tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum WaveState {
    /// It has ended.
    Empty = 0,
    /// It has not issued yet.
    #[default]
    Idle = 1,
    /// It is issuing.
    Executing = 2,
    /// It is in a wait instruction or a barrier.
    Waiting = 3,
    /// It has an instruction that cannot issue.
    Stalled = 4,
}

/// A stretch of a wave's timeline. Spans follow each other from the wave's begin time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Span {
    /// The state throughout.
    pub state: WaveState,
    /// Its length in cycles.
    pub duration: i32,
}

/// A wave on the traced compute unit (gfx9) or SIMD (later).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wave {
    /// Counts the traced waves of one trace from 0, in the order in which they began.
    pub id: u64,
    /// Where it ran.
    pub place: WavePlace,
    /// When it began.
    pub begin: Cycle,
    /// Its kernel's entry point, unless it began before the trace.
    pub entry: Option<Pc>,
    /// The queue that launched it: `me * 16 + pipe`.
    pub dispatcher: u8,
    /// The hardware's slot for its workgroup on the compute unit, where the trace has one.
    pub workgroup: Option<u8>,
    /// Its cluster, on gfx1250.
    pub cluster: u8,
}

/// What is known of a wave once all of it has been seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaveEnd {
    /// When it ended, or just after its last instruction if it is not complete.
    pub time: Cycle,
    /// Whether the trace holds its end.
    pub complete: bool,
    /// Context switches: gfx9 counts saves, later GPUs count saves and restores.
    pub contexts: u8,
    /// Instructions that have no line, [`Category::Context`] ones aside.
    pub unmatched: u64,
}

/// The next instructions and spans of a wave.
///
/// Pieces of one wave come in order, mixed with those of other live waves. Either list may be empty.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WavePiece<'a> {
    /// Whose they are.
    pub wave: &'a Wave,
    /// Instructions, in program order.
    pub instructions: &'a [Instruction],
    /// Spans; none unless the sink [wants them](crate::Sink::wants_timelines).
    pub timeline: &'a [Span],
    /// Set on the wave's last piece.
    pub end: Option<WaveEnd>,
    /// The indices of the instructions that left no token: barrier waits that gfx12 hides.
    ///
    /// They are inferred from the code, and given the time between their neighbours.
    pub inferred: &'a [u32],
}

impl<'a> WavePiece<'a> {
    /// A piece to hand to a [`Sink`](crate::Sink).
    pub fn new(
        wave: &'a Wave,
        instructions: &'a [Instruction],
        timeline: &'a [Span],
        end: Option<WaveEnd>,
    ) -> Self {
        Self { wave, instructions, timeline, end, inferred: &[] }
    }
}
