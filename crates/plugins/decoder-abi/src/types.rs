//! The types of the C interface. Layouts are those of AMD's 0.2 series, on LP64.

use std::ffi::{c_char, c_void};

/// The result of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Status {
    /// It worked.
    Success = 0,
    /// It failed for another reason.
    Error = 1,
    /// A buffer is too small.
    ErrorOutOfResources = 2,
    /// A null pointer or an unknown handle.
    ErrorInvalidArgument = 3,
    /// The data is no thread trace.
    ErrorInvalidShaderData = 4,
    /// This library does not offer it.
    ErrorNotImplemented = 5,
}

/// A warning about a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Info {
    /// Never delivered.
    None = 0,
    /// The hardware dropped tokens.
    DataLost = 1,
    /// Some instructions have no PC.
    StitchIncomplete = 2,
    /// The trace ends before a wave does.
    WaveIncomplete = 3,
}

/// What the record callback's pointer leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum RecordKind {
    /// Nothing: the pointer's value is the GPU's major version.
    Gfxip = 0,
    /// Occupancy records.
    Occupancy = 1,
    /// Counter samples, all in one call.
    Perfevent = 2,
    /// One wave.
    Wave = 3,
    /// One info code.
    Info = 4,
    /// One event.
    Event = 5,
    /// Shader-data records.
    Shaderdata = 6,
    /// Realtime samples.
    Realtime = 7,
    /// The rate of the realtime clock in Hz, as 64 bits.
    RtFrequency = 8,
    /// Instructions of the neighbouring SIMD.
    InstOtherSimd = 9,
    /// One dispatch.
    Dispatch = 10,
}

/// A status from the caller, who may know values that this library does not.
pub type StatusCode = u32;
/// Likewise, an info code.
pub type InfoCode = u32;
/// Likewise, a record kind.
pub type RecordCode = u32;

/// Points `data` and `size` at the next whole trace and returns non-zero, or returns 0 at the end.
pub type DataCallback =
    Option<unsafe extern "C" fn(data: *mut *mut u8, size: *mut u64, user: *mut c_void) -> u64>;

/// Takes `count` records, which are valid only during the call. The result is ignored.
pub type RecordCallback = Option<
    unsafe extern "C" fn(kind: RecordCode, records: *mut c_void, count: u64, user: *mut c_void) -> StatusCode,
>;

/// Gives the disassembly at `pc`, without a NUL, and the instruction's size in bytes.
///
/// `text_size` comes in as the room in `text` and goes out as the length. If the room is too small, return
/// `ERROR_OUT_OF_RESOURCES` and the call is repeated. Any other failure means that there is no code.
pub type IsaCallback = Option<
    unsafe extern "C" fn(
        text: *mut c_char,
        code_size: *mut u64,
        text_size: *mut u64,
        pc: Pc,
        user: *mut c_void,
    ) -> StatusCode,
>;

/// Names a decoder that holds code objects.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Handle {
    /// Counts up from 1.
    pub handle: u64,
}

/// A version of the interface.
#[repr(C)]
pub struct Version {
    /// Of this record, in bytes.
    pub size: u64,
    /// The first number.
    pub major: u32,
    /// The second number.
    pub minor: u32,
    /// The third number.
    pub patch: u32,
}

/// The place of an instruction. All zero means unknown.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Pc {
    /// An ELF address, or a GPU address if the id is 0.
    pub address: u64,
    /// The id that the code object was loaded under.
    pub code_object_id: u64,
}

/// A wave took or released a slot.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Occupancy {
    /// The kernel's entry point.
    pub pc: Pc,
    /// In shader cycles, like all times.
    pub time: u64,
    /// 0.
    pub reserved: u8,
    /// The compute unit or WGP.
    pub cu: u8,
    /// The SIMD.
    pub simd: u8,
    /// The slot.
    pub wave_id: u8,
    /// Bit 0 start, 1-3 micro engine, 4-7 pipe, 8 has a workgroup, 9-15 workgroup, 16-20 cluster.
    pub bits: u32,
}

/// Four hardware counters of one compute unit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CounterSample {
    /// When.
    pub time: i64,
    /// The counts.
    pub events: [u16; 4],
    /// The compute unit.
    pub cu: u8,
    /// Which four counters.
    pub bank: u8,
}

/// A stretch of a wave's timeline.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Span {
    /// 0 empty, 1 idle, 2 executing, 3 waiting, 4 stalled.
    pub state: i32,
    /// In cycles.
    pub duration: i32,
}

/// One execution of an instruction.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Instruction {
    /// The category in bits 0-7, and the stalled cycles above.
    pub category_and_stall: u32,
    /// In cycles, the stall included.
    pub duration: i32,
    /// The first attempt to issue.
    pub time: i64,
    /// Where it is.
    pub pc: Pc,
}

/// A wave that was traced in detail.
#[repr(C)]
pub struct Wave {
    /// The compute unit or WGP.
    pub cu: u8,
    /// The SIMD.
    pub simd: u8,
    /// The slot.
    pub wave_id: u8,
    /// Context switches.
    pub contexts: u8,
    /// The micro engine times 16, plus the pipe.
    pub dispatcher: u8,
    /// The workgroup's slot.
    pub workgroup_id: u8,
    /// The cluster.
    pub cluster_id: u8,
    /// 0.
    pub reserved: u8,
    /// Of this record, in bytes.
    pub size: u64,
    /// When it began.
    pub begin_time: i64,
    /// When it ended.
    pub end_time: i64,
    /// How many spans.
    pub timeline_size: u64,
    /// How many instructions.
    pub instructions_size: u64,
    /// The spans, end to end from the begin time.
    pub timeline_array: *mut Span,
    /// The instructions.
    pub instructions_array: *mut Instruction,
}

/// Something that happened in the command processor or the trace unit.
#[repr(C)]
pub struct Event {
    /// Of this record, in bytes.
    pub size: u64,
    /// When.
    pub time: i64,
    /// 1 partial flush, 2 bottom of pipe, 3 save context, 5 cache flush, 6 packet loss, 7 and 8 code object
    /// load and unload, 9 and 10 trace stall, 11 trace flush, 12 and 13 power stall, 16 rinse, 17 sample.
    pub kind: u32,
    /// The micro engine.
    pub me_id: u8,
    /// The pipe.
    pub pipe_id: u8,
    /// 1 per pipe, 2 bottom of pipe.
    pub flags: u16,
    /// The code object's id, for a load or unload.
    pub payload: u64,
    /// From a quick scan, where its token begins in the chunk. Otherwise 0.
    pub byte_offset: u64,
}

/// A value that a wave wrote into the trace.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ShaderData {
    /// When.
    pub time: i64,
    /// The value.
    pub value: u64,
    /// The compute unit or WGP.
    pub cu: u8,
    /// The SIMD.
    pub simd: u8,
    /// The slot.
    pub wave_id: u8,
    /// 1 immediate, 2 privileged.
    pub flags: u8,
    /// 0.
    pub reserved: u32,
}

/// The shader clock, paired with the constant-rate clock.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Realtime {
    /// In cycles.
    pub shader_clock: i64,
    /// In ticks.
    pub realtime_clock: u64,
    /// 0.
    pub reserved: u64,
}

/// A memory instruction of the neighbouring SIMD.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct OtherSimd {
    /// Of this record, in bytes.
    pub size: u64,
    /// When.
    pub time: i64,
    /// How long.
    pub cycles: u16,
    /// The traced WGP.
    pub wgp: u8,
    /// As in an instruction.
    pub category: u8,
}

/// A kernel was launched.
#[repr(C)]
pub struct Dispatch {
    /// Of this record, in bytes.
    pub size: u64,
    /// When.
    pub time: i64,
    /// The micro engine.
    pub me_id: u8,
    /// The pipe.
    pub pipe_id: u8,
    /// Scalar registers that the dispatch fills.
    pub user_sgprs: u16,
    /// 1 and 2 invalidate the scalar and vector cache, 4 restores waves, 8 has scratch.
    pub flags: i32,
    /// Vector registers.
    pub vgprs: u32,
    /// Scalar registers.
    pub sgprs: u32,
    /// In bytes.
    pub lds_size: u32,
    /// Threads per workgroup in x, y and z.
    pub thread_dim: [u32; 3],
    /// The dispatch packet, or 0.
    pub dispatch_pkt_addr: u64,
    /// From a quick scan, where its token begins in the chunk. Otherwise 0.
    pub byte_offset: u64,
    /// The kernel's entry point.
    pub entry_point: Pc,
}

const _: () = {
    assert!(
        size_of::<Occupancy>() == 32 && size_of::<CounterSample>() == 24 && size_of::<Instruction>() == 32
    );
    assert!(size_of::<Wave>() == 64 && size_of::<Event>() == 40 && size_of::<ShaderData>() == 24);
    assert!(size_of::<Realtime>() == 24 && size_of::<OtherSimd>() == 24 && size_of::<Dispatch>() == 80);
};
