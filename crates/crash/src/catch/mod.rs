//! What a caught GPU fault means: its reason in words, the kernels to suspect, and where its address lies.

mod place;

use std::path::PathBuf;

use serde::Serialize;
use wavetap_capture::Gpu;
pub use wavetap_capture::fault::{Buffer, Home, Launch, LaunchState};
use wavetap_capture::fault::{Cause, Fault};

pub use self::place::{Address, Place};

/// The bits of `hsa_amd_memory_fault_reason_t`.
const MEMORY_REASONS: [(u32, &str); 8] = [
    (1 << 0, "the page is not mapped for this GPU"),
    (1 << 1, "a write to a read-only page"),
    (1 << 2, "a jump to a page that is not executable"),
    (1 << 3, "the page is for the host only"),
    (1 << 4, "an ECC error in device memory"),
    (1 << 5, "the address may not be the one that faulted"),
    (1 << 6, "an ECC error in on-chip memory"),
    (1 << 31, "the GPU hung"),
];
/// The bits of `hsa_amd_hw_exception_reset_cause_t`.
const RESET_REASONS: [(u32, &str); 2] = [(1 << 0, "the GPU hung"), (1 << 1, "an ECC error")];

/// The values of `hsa_status_t` that stop a queue.
const QUEUE_ERRORS: [(u32, Kind, &str); 10] = [
    (0x1016, Kind::Trap, "a wave ran s_trap, as a failed assert, abort() or __builtin_trap() does"),
    (42, Kind::IllegalInstruction, "a wave ran an instruction that this GPU does not have"),
    (41, Kind::MemoryFault, "a wave used an address outside the GPU's address space"),
    (43, Kind::MemoryFault, "a wave touched memory that it may not"),
    (45, Kind::QueueError, "a kernel needs more registers than the GPU has"),
    (0x1003, Kind::QueueError, "a dispatch asks for more LDS than the GPU has"),
    (0x1008, Kind::QueueError, "there is not enough memory for a kernel's scratch"),
    (0x1009, Kind::QueueError, "a packet is malformed"),
    (0x100d, Kind::QueueError, "a dispatch has dimensions that are not allowed"),
    (0x1010, Kind::QueueError, "a dispatch names no valid kernel"),
];

/// One trap or fault, explained.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// What kind of thing happened.
    pub kind: Kind,
    /// The runtime's reason, in words.
    pub reason: String,
    /// The process id.
    pub pid: u32,
    /// The process's rank under MPI, Slurm or torchrun.
    pub rank: Option<u32>,
    /// The GPU, if the runtime named one.
    pub gpu: Option<Gpu>,
    /// The queue that stopped, if it was one queue.
    pub queue: Option<u64>,
    /// The address of a memory fault.
    pub address: Option<Address>,
    /// The kernels in flight, and the last finished one of each queue. The likeliest culprit is first.
    pub kernels: Vec<Launch>,
    /// What the process left behind. The launcher fills it in.
    pub cores: CoreFiles,
}

/// The kinds of [`Incident`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// An access to memory was refused.
    MemoryFault,
    /// A kernel ran `s_trap`.
    Trap,
    /// A kernel ran something that is no instruction.
    IllegalInstruction,
    /// A queue stopped for another reason.
    QueueError,
    /// The GPU was reset.
    Reset,
}

/// The core files of a process, and why any is missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CoreFiles {
    /// The kernel's dump of the process, which holds the saved waves.
    pub host: Option<PathBuf>,
    /// The runtime's dump of device memory.
    pub gpu: Option<PathBuf>,
    /// What keeps them from being written whole.
    pub obstacles: Vec<Obstacle>,
}

/// Something that stands in the way of a core file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Obstacle {
    /// What it is, and what it costs.
    pub problem: String,
    /// What to do about it.
    pub remedy: String,
}

impl Incident {
    /// Explains what a process posted.
    pub fn explain(fault: &Fault) -> Self {
        let (mut queue, mut address) = (None, None);
        let (kind, reason) = match fault.cause {
            Cause::Memory { address: reported, reasons } => {
                address = Some(Address::locate(reported, &fault.buffers, fault.host_mapping.as_deref()));
                (Kind::MemoryFault, list_reasons(&MEMORY_REASONS, reasons))
            }
            Cause::Queue { queue: stopped, status } => {
                queue = Some(stopped);
                queue_error(status)
            }
            Cause::Reset { causes } => (Kind::Reset, list_reasons(&RESET_REASONS, causes)),
        };
        let mut kernels = fault.launches.clone();
        kernels.sort_by_key(|launch| (launch.state, Some(launch.queue) != queue, launch.dispatch));
        let (pid, rank, gpu) = (fault.pid, fault.rank, fault.gpu.clone());
        Self { kind, reason, pid, rank, gpu, queue, address, kernels, cores: CoreFiles::default() }
    }
}

fn list_reasons(table: &[(u32, &str)], mask: u32) -> String {
    let reasons: Vec<_> =
        table.iter().filter(|(bit, _)| mask & bit != 0).map(|(_, reason)| *reason).collect();
    if reasons.is_empty() {
        format!("the runtime gave none that is known ({mask:#x})")
    } else {
        reasons.join("; ")
    }
}

fn queue_error(status: u32) -> (Kind, String) {
    let known = QUEUE_ERRORS.iter().find(|(known, ..)| *known == status);
    let (kind, reason) =
        known.map_or((Kind::QueueError, "the queue stopped"), |&(_, kind, reason)| (kind, reason));
    (kind, format!("{reason} (HSA status {status:#x})"))
}
