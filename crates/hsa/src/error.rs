use std::fmt;
use std::time::Duration;

use wavetap_sys::{LoadError, hsa};

use crate::Fault;

/// Why something could not be done, or how it went wrong on the GPU.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The runtime's library was not found.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The runtime refused a call.
    #[error("{function} failed: {status}")]
    Call {
        /// The name of the C function.
        function: &'static str,
        /// What it returned.
        status: Status,
    },
    /// The queue has stopped for good.
    #[error(transparent)]
    Queue(#[from] QueueError),
    /// The GPU has stopped for good.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// A wait ran out of time.
    #[error("the GPU did not finish within {0:?}")]
    TimedOut(Duration),
    /// So many packets are waiting that the queue has no room for another.
    #[error("the queue is full")]
    QueueFull,
    /// The agent has no memory pool of the kind asked for.
    #[error("the agent has no pool of {0} memory")]
    NoPool(&'static str),
    /// The bytes are no ELF file, or one that is cut short.
    #[error("not a code object: {0}")]
    NotACodeObject(String),
    /// The code object has no kernel of this name.
    #[error("the code object has no kernel named {0:?}")]
    NoKernel(String),
    /// A dispatch that the queue's GPU cannot run.
    #[error("invalid dispatch: {0}")]
    InvalidDispatch(String),
    /// An access would leave its buffer.
    #[error("{bytes} bytes at offset {offset} do not fit into a buffer of {size}")]
    OutOfBounds {
        /// Where the access begins.
        offset: u64,
        /// Its length.
        bytes: u64,
        /// The buffer's length.
        size: u64,
    },
}

/// What stopped a queue. The runtime reports neither the wave nor its program counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueueError {
    /// A wave ran `s_trap`, as a failed assertion does, or raised an enabled math exception.
    #[error("a kernel trapped")]
    Trap,
    /// A wave met bytes that are no instruction.
    #[error("a kernel ran an illegal instruction")]
    IllegalInstruction,
    /// A wave used an address beyond those that the GPU can have.
    #[error("a kernel used an address outside the GPU's apertures")]
    ApertureViolation,
    /// The command processor did not accept a packet.
    #[error("the GPU refused a packet")]
    InvalidPacket,
    /// Anything else.
    #[error("the queue failed: {0}")]
    Other(Status),
}

/// A [`QueueError`], and the queue that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("queue {queue}: {error}")]
#[non_exhaustive]
pub struct QueueFailure {
    /// The queue's [`id`](crate::Queue::id).
    pub queue: u64,
    /// What stopped it.
    pub error: QueueError,
}

impl QueueError {
    pub(crate) fn of(status: hsa::hsa_status_t) -> Self {
        match status {
            hsa::HSA_STATUS_ERROR_EXCEPTION => Self::Trap,
            hsa::HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION => Self::IllegalInstruction,
            hsa::HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION => Self::ApertureViolation,
            hsa::HSA_STATUS_ERROR_INVALID_PACKET_FORMAT => Self::InvalidPacket,
            other => Self::Other(Status(other)),
        }
    }
}

/// An `hsa_status_t`. It prints as its number, with its meaning if that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Status(pub u32);

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match self.0 {
            hsa::HSA_STATUS_ERROR => "unspecified error",
            hsa::HSA_STATUS_ERROR_INVALID_ARGUMENT => "invalid argument",
            hsa::HSA_STATUS_ERROR_INVALID_QUEUE_CREATION => "the agent cannot have such a queue",
            hsa::HSA_STATUS_ERROR_INVALID_ALLOCATION => "invalid allocation",
            hsa::HSA_STATUS_ERROR_INVALID_AGENT => "invalid agent",
            hsa::HSA_STATUS_ERROR_OUT_OF_RESOURCES => "out of resources",
            hsa::HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS => {
                "incompatible arguments, such as code for another GPU"
            }
            hsa::HSA_STATUS_ERROR_INVALID_ISA | hsa::HSA_STATUS_ERROR_INVALID_ISA_NAME => "unsupported GPU",
            hsa::HSA_STATUS_ERROR_INVALID_CODE_OBJECT => "invalid code object",
            hsa::HSA_STATUS_ERROR_VARIABLE_UNDEFINED => "undefined symbol",
            hsa::HSA_STATUS_ERROR_MEMORY_FAULT => "memory fault",
            hsa::HSA_STATUS_ERROR_OUT_OF_REGISTERS => "out of registers",
            code => return write!(formatter, "status {code:#x}"),
        };
        write!(formatter, "{meaning} (status {:#x})", self.0)
    }
}
