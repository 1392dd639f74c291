use std::path::PathBuf;

use wavetap_core::GpuAddress;
use wavetap_core::number::{plural, rounded_size};

use super::{AgentId, DispatchId, KNOWN_ABI, QueueId, WaveId};
use crate::{Error, SaveAreaFlaw};

/// Something that keeps a [`Process`](super::Process) from being complete.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Damage {
    /// A file ends early, or has program headers that were never filled in.
    #[error(
        "{} is cut short: it has {size} bytes, but {}",
        path.display(),
        needed.map_or("some of its segments were never written".into(), |needed| format!("needs {needed}"))
    )]
    CutShort { path: PathBuf, size: u64, needed: Option<u64> },
    /// Host memory is missing, and the waves with it.
    #[error("the runtime's data at {address} is missing: that and the waves are in the host core")]
    NoHostMemory { address: GpuAddress },
    /// The runtime had not started, or had shut down.
    #[error("expected an enabled GPU runtime (state 1), found state {state}")]
    RuntimeDisabled { state: u32 },
    /// The runtime may keep its waves in another way.
    #[error(
        "expected version {} to {} of the runtime's debugger interface, found {version}",
        KNOWN_ABI.start(),
        KNOWN_ABI.end()
    )]
    UnknownRuntime { version: u32 },
    /// A GPU's queues are left out.
    #[error("GPU {agent} is a {chip}, whose saved waves have an unknown layout; its queues are left out")]
    UnknownChip { agent: AgentId, chip: String },
    /// A GPU's queues are left out, unless reading is forced.
    #[error("the driver or firmware of GPU {agent} ({chip}) does not support debugging")]
    NoDebugSupport { agent: AgentId, chip: String },
    /// A queue is left out.
    #[error("the driver's queue {os_id} is on a GPU that is not listed ({gpu_id})")]
    StrayQueue { os_id: u32, gpu_id: u32 },
    /// No code object is listed.
    #[error("the runtime was changing its list of code objects, so none can be trusted")]
    CodeListChanging,
    /// Some code objects are not listed.
    #[error("the list of code objects breaks off: {0}")]
    CodeListMissing(Error),
    /// The list of code objects is corrupt.
    #[error("the list of code objects does not end; it was followed up to {address}")]
    CodeListEndless { address: GpuAddress },
    /// Waves may be missing or misread.
    #[error("queue {queue}, save area of XCC {xcc} at {address}: {flaw}")]
    SaveArea { queue: QueueId, xcc: u32, address: GpuAddress, flaw: SaveAreaFlaw },
    /// The search for waves was given up.
    #[error(
        "the save areas describe more waves than any machine holds; queue {queue} and later are left out"
    )]
    TooManyWaves { queue: QueueId },
    /// A wave is left out.
    #[error("wave {wave}, saved at {address}, is left out: {cause}")]
    CorruptWave { wave: WaveId, address: GpuAddress, cause: Error },
    /// Which packets were unfinished is not known, so a wave's dispatch is whatever lies in its slot.
    #[error(
        "the read and write pointers of {} {} are not in the core, so dispatches are taken from the waves' slots, unchecked",
        plural("queue", queues.len() > 1),
        queues.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    )]
    NoQueuePointers { queues: Vec<QueueId> },
    /// Device buffers cannot be read, but where they were is known.
    #[error(
        "the GPU core leaves out {} of device memory, as a lightweight core does",
        rounded_size(*bytes)
    )]
    DeviceMemoryLeftOut { bytes: u64 },
    /// A wave has no dispatch.
    #[error("wave {wave} names slot {slot} of queue {queue}, which holds no unfinished packet")]
    NoPacket { wave: WaveId, queue: QueueId, slot: u32 },
    /// A wave has no dispatch.
    #[error("the dispatch packet of wave {wave} is missing: {cause}")]
    MissingPacket { wave: WaveId, cause: Error },
    /// A dispatch has no entry address.
    #[error("the kernel descriptor of dispatch {dispatch} is missing: {cause}")]
    MissingDescriptor { dispatch: DispatchId, cause: Error },
    /// A wave has no vector registers to show.
    #[error("wave {wave} had released its VGPRs, so they are lost")]
    ReleasedVgprs { wave: WaveId },
}
