//! What is known of a crash. It serialises as the JSON of `wavetap crash`.

use std::fmt::Display;
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use wavetap_core::GpuAddress;
use wavetap_dbgapi::{
    Agent, AgentId, Architecture, CoreKind, Damage, Dispatch, DispatchId, DispatchPacket, LoadedCode, Queue,
    QueueId, SavedWave, StopReasons, WaveId,
};

/// The state of the GPUs of one or more processes when they died.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Crash {
    /// The address that the runtime printed, if it was given; of several, the first.
    pub fault_address: Option<GpuAddress>,
    /// Each address that was given, with the accesses that go there.
    pub fault_addresses: Vec<FaultAddress>,
    /// The processes, in the order of their files.
    pub ranks: Vec<Rank>,
    /// The waves that stopped for the same reasons at the same place: faults first, running waves last.
    pub groups: Vec<Group>,
    /// Every wave.
    pub waves: Vec<WaveSummary>,
    /// Why each of the other files could not be opened.
    pub unreadable: Vec<String>,
    /// Why the disassembler that was asked for could not be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disassembler_problem: Option<String>,
}

/// An address that the runtime printed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FaultAddress {
    /// The address.
    pub address: GpuAddress,
    /// For each process that it fits, the likeliest access. None means that no saved wave accounts for it.
    pub matches: Vec<FaultMatch>,
    /// The processes that had mapped or reserved it, or whose memory ends just before it.
    pub near_ranks: Vec<usize>,
}

/// An access that goes to a fault address.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FaultMatch {
    /// The wave.
    pub wave: WaveName,
    /// The lane; `None` for a scalar access.
    pub lane: Option<u32>,
    /// An index into [`Crash::groups`].
    pub group: usize,
    /// An index into that group's [`in_flight`](Group::in_flight).
    pub access: usize,
}

/// One process.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Rank {
    /// Its core files.
    pub files: Vec<CoreFile>,
    /// Other files that hold the same.
    pub copies: Vec<CoreFile>,
    /// The given fault address that one of its accesses goes to; of several, the first.
    pub fault_address: Option<GpuAddress>,
    /// Its id.
    pub pid: Option<u32>,
    /// The start of its command line.
    pub command: Option<String>,
    /// Its GPUs.
    pub agents: Vec<Agent>,
    /// Its queues.
    pub queues: Vec<Queue>,
    /// The dispatches that have waves.
    pub dispatches: Vec<Dispatch>,
    /// If it had no waves, the oldest unfinished kernel of each queue that has one.
    pub unfinished_kernels: Vec<String>,
    /// The code that it had loaded.
    pub code_objects: Vec<LoadedCode>,
    /// What is missing from its files, or corrupt.
    #[serde(serialize_with = "as_texts")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub damage: Vec<Damage>,
    /// Why each code object that may have been running could not be read.
    pub missing_code: Vec<String>,
    /// Whether any of those was in a file, which could be supplied.
    #[serde(skip)]
    pub lacks_code_files: bool,
    /// What is broken in the code objects that could be read, such as their line info or metadata.
    pub code_damage: Vec<String>,
}

/// A core file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CoreFile {
    /// Where it is.
    #[serde(serialize_with = "as_lossy_text")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub path: PathBuf,
    /// What it holds.
    pub kind: CoreKind,
}

/// Names a wave among those of all processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WaveName {
    /// An index into [`Crash::ranks`].
    pub rank: usize,
    /// Its number in that process.
    pub id: WaveId,
}

/// One wave. Its fields are spelled as amd-dbgapi's queries are.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaveSummary {
    /// Its process and number.
    #[serde(flatten)]
    pub name: WaveName,
    /// Its GPU.
    pub agent: AgentId,
    /// Its queue.
    pub queue: QueueId,
    /// Its dispatch, if it knows it.
    pub dispatch: Option<DispatchId>,
    /// The architecture of its GPU.
    pub architecture: Architecture,
    /// Its workgroup's place in the grid, if it knows it.
    pub workgroup_coord: Option<[u32; 3]>,
    /// Its place in the workgroup, if it knows it.
    pub wave_number_in_workgroup: Option<u32>,
    /// 32 or 64.
    pub lane_count: u32,
    /// Why it had stopped; nothing if it was running.
    pub stop_reasons: StopReasons,
    /// Its next instruction.
    pub pc: GpuAddress,
    /// Its active lanes.
    #[serde(serialize_with = "as_hex")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub exec: u64,
}

impl WaveSummary {
    pub(super) fn new(rank: usize, wave: &SavedWave) -> Self {
        Self {
            name: WaveName { rank, id: wave.id },
            agent: wave.agent,
            queue: wave.queue,
            dispatch: wave.dispatch,
            architecture: wave.record.architecture(),
            workgroup_coord: wave.launch.map(|launch| launch.workgroup),
            wave_number_in_workgroup: wave.launch.map(|launch| launch.position),
            lane_count: wave.record.lane_count(),
            stop_reasons: wave.stop_reasons,
            pc: wave.pc,
            exec: wave.exec,
        }
    }
}

/// The waves that stopped for the same reasons at the same place of the same kernel.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Group {
    /// Why they had stopped; nothing if they were running.
    pub stop_reasons: StopReasons,
    /// Whether they had halted themselves.
    pub is_halted: bool,
    /// The demangled name of their kernel.
    pub kernel: Option<String>,
    /// That of the function with the PC, which is the kernel unless that had made a call.
    pub function: Option<String>,
    /// How far into the function the PC is.
    pub offset: Option<u64>,
    /// The PC of the first wave. Other copies of the code have other addresses.
    pub pc: GpuAddress,
    /// The source of the trap that stopped them, or else of the PC; the innermost frame first.
    pub source: Vec<SourceFrame>,
    /// The calls that brought them into a device function, where their return addresses tell; the commonest first.
    pub called_from: Vec<CallSite>,
    /// The instructions around the PC; none if it points at no memory.
    pub code: Vec<CodeLine>,
    /// The dispatches that the waves belong to.
    pub launches: Vec<Launch>,
    /// Indices into [`Crash::waves`].
    pub waves: Vec<usize>,
    /// For a memory fault, the accesses that may not have finished, the most recent first.
    pub in_flight: Vec<InFlight>,
}

impl Group {
    /// The access that most probably faulted.
    pub fn culprit(&self) -> Option<&InFlight> {
        // Of equals this takes the last, which is the earliest to have been issued.
        self.in_flight
            .iter()
            .filter(|access| access.confidence.is_some())
            .max_by_key(|access| access.confidence)
    }
}

/// A call that has not returned.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CallSite {
    /// The demangled name of the caller.
    pub function: Option<String>,
    /// How far into the caller the call is.
    pub offset: Option<u64>,
    /// Whether the caller is the kernel. If not, there are more calls between the two.
    pub is_in_kernel: bool,
    /// The call.
    pub instruction: CodeLine,
    /// Its source, the innermost frame first.
    pub source: Vec<SourceFrame>,
    /// How many of the group's waves came from it.
    pub waves: usize,
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SourceFrame {
    /// The demangled name of the function.
    pub function: Option<String>,
    /// The file, as the compiler named it.
    pub file: Option<String>,
    /// The line.
    pub line: Option<u32>,
    /// The text of that line, if the file is on this machine.
    pub text: Option<String>,
}

/// One instruction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CodeLine {
    /// Its address in the group's first wave.
    pub address: GpuAddress,
    /// Its disassembly.
    pub text: String,
    /// The innermost source line that it came from.
    pub line: Option<u32>,
}

/// A dispatch, with the arguments of its kernel.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Launch {
    /// An index into [`Crash::ranks`].
    pub rank: usize,
    /// Its number in that process.
    pub dispatch: DispatchId,
    /// Its grid and segment sizes.
    #[serde(flatten)]
    pub packet: DispatchPacket,
    /// The arguments that the source declares, or without metadata the first 8-byte words.
    pub arguments: Vec<Argument>,
}

/// A kernel argument.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Argument {
    /// Its name, or else its position or offset, as in `arg0` and `+16`.
    pub name: String,
    /// Its type, if the code object tells.
    pub type_name: Option<String>,
    /// Its bytes, unless they are not in the core.
    #[serde(serialize_with = "as_optional_hex_bytes")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub bytes: Option<Vec<u8>>,
    /// Its value, if it is a pointer to global memory.
    pub pointer: Option<GpuAddress>,
    /// How many bytes are mapped from there on; 0 if it points at nothing. An allocation may end sooner.
    pub mapped_bytes: Option<u64>,
}

/// A memory instruction that may not have finished when the waves stopped.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InFlight {
    /// The instruction.
    pub instruction: CodeLine,
    /// Its source, the innermost frame first.
    pub source: Vec<SourceFrame>,
    /// `load`, `store` or `atomic`.
    pub access: &'static str,
    /// How many bytes each lane accesses, if its address can be worked out.
    pub bytes: Option<u32>,
    /// Whether the saved registers are still those that it used.
    pub registers: Trust,
    /// Whether other lanes may have been active when it was issued.
    pub lanes_may_differ: bool,
    /// In how many waves some lane's address is bad.
    pub bad_waves: usize,
    /// In how many lanes, over all those waves.
    pub bad_lanes: usize,
    /// The addresses in the wave that tells most.
    pub evidence: Option<Evidence>,
    /// How sure it is that this instruction faulted; `None` if nothing points at it.
    pub confidence: Option<Confidence>,
}

/// Whether the saved registers still hold the address of an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trust {
    /// No instruction since has written them.
    Intact,
    /// Some way to the PC writes them, or a load that may not have arrived does.
    MaybeOverwritten,
    /// Every way to the PC writes them.
    Overwritten,
    /// Its address is of a kind that is not worked out, such as an image's.
    Unknown,
}

/// How sure it is that an instruction faulted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// It is the only access in flight, or registers that may have changed give an unmapped address.
    Low,
    /// Intact registers give an unmapped address, or doubtful ones give the fault address.
    Medium,
    /// In a wave that faulted, its intact registers give the fault address, and no other access's do.
    High,
}

/// The addresses of one access in one wave.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Evidence {
    /// The wave.
    pub wave: WaveName,
    /// Its workgroup's place in the grid.
    pub workgroup_coord: Option<[u32; 3]>,
    /// The lanes that reach global memory.
    pub lanes: Vec<LaneAddress>,
    /// What is wrong with the address of [`worst_lane`](Self::worst_lane), if anything.
    pub cause: Option<Cause>,
    /// The pointer argument that this address most probably came from.
    pub nearest_argument: Option<NearestArgument>,
}

impl Evidence {
    /// The first of the lanes with the worst standing, preferring those that are still active.
    pub fn worst_lane(&self) -> Option<&LaneAddress> {
        self.lanes.iter().rev().max_by_key(|lane| (lane.standing, lane.is_active))
    }
}

/// Where one lane's access goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LaneAddress {
    /// The lane; `None` for a scalar access.
    pub lane: Option<u32>,
    /// Whether it was active when the wave stopped.
    pub is_active: bool,
    /// The first byte.
    pub address: GpuAddress,
    /// Whether that can have faulted.
    pub standing: Standing,
}

/// Whether an address can have faulted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// The process had memory there.
    Mapped,
    /// The cores are too incomplete to tell.
    Unknown,
    /// The process had no memory there.
    Unmapped,
    /// It is on the address, or in the page, that the runtime printed.
    OnFaultAddress,
}

/// What is wrong with an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", tag = "kind")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Cause {
    /// It is a small offset from a null pointer.
    NullPointer,
    /// It is `distance` bytes past the end of the mapping that the nearest argument points into.
    PastTheEnd { distance: u64 },
    /// It is `distance` bytes before the start of that mapping.
    BeforeTheStart { distance: u64 },
    /// The nearest argument itself points at no memory.
    DanglingArgument,
    /// It is a scratch access beyond the wave's scratch memory.
    ScratchOverflow,
    /// It is in host memory, which the GPU can reach only if it was registered.
    HostMemory,
    /// It is mapped, so the access must have lacked a right, or the memory was not on this GPU.
    NoAccess,
    /// It is near no argument.
    WildPointer,
}

/// A pointer argument near an address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NearestArgument {
    /// Its name.
    pub name: String,
    /// The address less its value.
    pub offset: i64,
}

pub(super) fn as_hex<S: Serializer>(value: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    GpuAddress(*value).serialize(serializer)
}

pub(super) fn as_hex_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&hex(bytes))
}

pub(super) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

fn as_optional_hex_bytes<S: Serializer>(bytes: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    bytes.as_deref().map(hex).serialize(serializer)
}

fn as_texts<S: Serializer>(items: &[impl Display], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(items.iter().map(ToString::to_string))
}

fn as_lossy_text<S: Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
