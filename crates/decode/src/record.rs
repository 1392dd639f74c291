//! The records that belong to no traced wave.

use wavetap_core::{Cycle, GpuAddress, Pc, WavePlace};

use crate::Category;

/// A wave took or released a slot, anywhere in the shader engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// When.
    pub time: Cycle,
    /// Which slot.
    pub place: WavePlace,
    /// Whether the slot was taken, rather than released.
    pub start: bool,
    /// This end has no start: the wave was running when the trace began, or its start was lost.
    pub unpaired: bool,
    /// The entry point of the wave's kernel, if known.
    pub entry: Option<Pc>,
    /// The micro engine that launched it; starts only.
    pub me: u8,
    /// The pipe that launched it; starts only.
    pub pipe: u8,
    /// The hardware's slot for its workgroup, where the trace has one; starts only.
    pub workgroup: Option<u8>,
    /// Its cluster, on gfx1250; starts only.
    pub cluster: u8,
}

/// A kernel was launched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// When.
    pub time: Cycle,
    /// The micro engine.
    pub me: u8,
    /// The pipe.
    pub pipe: u8,
    /// The kernel's entry point, if known.
    pub entry: Option<Pc>,
    /// Threads per workgroup in x, y and z.
    pub threads: [u32; 3],
    /// Vector registers per lane.
    pub vgprs: u32,
    /// Scalar registers per wave.
    pub sgprs: u32,
    /// Scalar registers that the dispatch fills.
    pub user_sgprs: u8,
    /// Local data share per workgroup, in blocks of the size that the trace's header implies.
    pub lds_bytes: u32,
    /// The same, as the register counts it. Older tools label MI350 traces MI300, whose blocks are smaller.
    pub lds_blocks: u16,
    /// Whether the kernel has scratch memory.
    pub uses_scratch: bool,
    /// The launch invalidated the scalar cache.
    pub invalidates_scalar_cache: bool,
    /// The launch invalidated the vector cache.
    pub invalidates_vector_cache: bool,
    /// The launch restores waves that were switched out.
    pub restores_context: bool,
    /// The dispatch packet, or 0 if the trace does not say.
    pub packet: GpuAddress,
}

/// Something that happened in the command processor or the trace unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub time: Cycle,
    /// What.
    pub kind: EventKind,
    /// The micro engine, or 0.
    pub me: u8,
    /// The pipe, or 0.
    pub pipe: u8,
    /// It concerns this pipe alone.
    pub per_pipe: bool,
    /// It was reported when all earlier work had finished.
    pub bottom_of_pipe: bool,
    /// It comes from a well-formed marker in a trace that lacks the word which announces markers.
    pub unannounced: bool,
}

impl Event {
    /// An event that belongs to no pipe.
    pub fn new(time: Cycle, kind: EventKind) -> Self {
        Self { time, kind, me: 0, pipe: 0, per_pipe: false, bottom_of_pipe: false, unannounced: false }
    }
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The queue waited for its waves.
    PartialFlush,
    /// All earlier work finished.
    BottomOfPipe,
    /// Waves were asked to save their state.
    SaveContext,
    /// A cache was flushed.
    CacheFlush,
    /// The trace unit dropped tokens.
    PacketLoss,
    /// A marker announced a code object.
    CodeObjectLoad(LoadedCode),
    /// A marker withdrew a code object.
    CodeObjectUnload(LoadedCode),
    /// The trace unit began to hold waves back, so as not to lose tokens.
    TraceStallBegin,
    /// It let them go on.
    TraceStallEnd,
    /// The trace was flushed.
    TraceFlush,
    /// Waves were held back to limit a surge in current.
    PowerStallBegin,
    /// They went on.
    PowerStallEnd,
    /// The graphics core's caches were rinsed.
    Rinse,
    /// The streaming performance monitor took a sample.
    MonitorSample,
}

/// Where a code object lies in GPU memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadedCode {
    /// The id that [`Pc`]s use.
    pub id: u64,
    /// The GPU address of ELF address 0.
    pub address: GpuAddress,
    /// Its size in memory.
    pub size: u64,
}

/// Four hardware counters of one compute unit, counted since its previous sample (gfx9).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CounterSample {
    /// When.
    pub time: Cycle,
    /// The compute unit.
    pub cu: u8,
    /// 0 for the first four counters of the capture, 1 for the next four.
    pub bank: u8,
    /// The counts.
    pub counts: [u16; 4],
}

/// A value that a wave wrote with `s_ttracedata` or `s_ttracedata_imm`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderData {
    /// When.
    pub time: Cycle,
    /// The wave's slot.
    pub place: WavePlace,
    /// The value.
    pub value: u32,
    /// It came from `s_ttracedata_imm`.
    pub immediate: bool,
    /// A trap handler wrote it.
    pub privileged: bool,
}

/// The shader clock, paired with the constant-rate clock that all engines share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RealtimeSample {
    /// The shader clock.
    pub time: Cycle,
    /// The constant-rate clock, in ticks of [`Summary::realtime_hz`](crate::Summary::realtime_hz).
    pub ticks: u64,
}

/// A memory instruction of the SIMD that shares its memory pipes with the traced one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OtherSimdInstruction {
    /// When it issued.
    pub time: Cycle,
    /// How long it held the pipe.
    pub cycles: u16,
    /// Which pipe.
    pub category: Category,
}
