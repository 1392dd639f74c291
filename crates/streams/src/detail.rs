//! The typed part of an event: the memory, buffer, image, queue, dispatch or code object that it is about.
//!
//! What a producer does not know stays at its default.

use serde::{Deserialize, Serialize};

use crate::{EventId, Handle};

macro_rules! details {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The object that an event is about. [`Kind`](crate::Kind) says which goes with which event.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "type", rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Detail {
            $($(#[$doc])* $name($name),)*
            /// A detail from a later version, read from a log.
            #[serde(other)]
            Unknown,
        }

        $(impl From<$name> for Detail {
            fn from(detail: $name) -> Self {
                Self::$name(detail)
            }
        })*
    };
}

details! {
    /// Allocated memory.
    Memory,
    /// A buffer.
    Buffer,
    /// The device memory behind a buffer or image.
    Association,
    /// Access to a buffer.
    Accessor,
    /// An image.
    Image,
    /// Access to an image.
    ImageAccessor,
    /// A dependency in a task graph.
    Edge,
    /// A queue.
    Queue,
    /// A kernel launch.
    Dispatch,
    /// Loaded GPU code.
    CodeObject,
}

/// Memory that is allocated or released.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// Where it starts. Zero before the allocation is done, and if it failed.
    pub address: Handle,
    /// Its size in bytes.
    pub size: u64,
    /// Bytes of guard zone that follow it.
    pub guard_size: u64,
    /// The runtime's object or pool that holds it.
    pub owner: Handle,
}

/// A buffer of elements in up to three dimensions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Buffer {
    /// What other events call it.
    pub handle: Handle,
    /// The host memory that it was made from.
    pub host_address: Handle,
    /// The name of the element type.
    pub element_type: String,
    /// The size of an element in bytes.
    pub element_size: u32,
    /// The number of elements along each dimension.
    pub range: Vec<u64>,
}

/// The tie between a buffer or image and device memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Association {
    /// The buffer or image.
    pub object: Handle,
    /// The back end's memory.
    pub memory: Handle,
}

/// What an accessor may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Access {
    /// It reads.
    Read,
    /// It writes.
    Write,
    /// It reads and writes.
    ReadWrite,
    /// It makes atomic updates.
    Atomic,
    /// The producer did not say.
    #[default]
    #[serde(other)]
    Unknown,
}

/// Access to a buffer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Accessor {
    /// The accessor itself.
    pub handle: Handle,
    /// The buffer.
    pub buffer: Handle,
    /// What it may do.
    pub access: Access,
    /// Whether the host uses it, and not a kernel.
    pub on_host: bool,
}

/// A sampled or unsampled image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    /// What other events call it.
    pub handle: Handle,
    /// The host memory that it was made from.
    pub host_address: Handle,
    /// The number of pixels along each dimension.
    pub range: Vec<u64>,
    /// The producer's number for the pixel format.
    pub format: u32,
    /// How a sampled image is read. An unsampled one has none.
    pub sampler: Option<Sampler>,
}

/// How a sampled image is read, in the producer's own numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sampler {
    /// What happens beyond the edge.
    pub addressing: u32,
    /// Whether coordinates are normalised.
    pub coordinates: u32,
    /// How neighbouring pixels are mixed.
    pub filtering: u32,
}

/// Access to an image, from a kernel or from the host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImageAccessor {
    /// The accessor itself.
    pub handle: Handle,
    /// The image.
    pub image: Handle,
    /// Whether it reads through the image's sampler.
    pub sampled: bool,
    /// What it may do.
    pub access: Access,
    /// The name of the element type.
    pub element_type: String,
    /// The size of an element in bytes.
    pub element_size: u32,
}

/// A dependency between two nodes of a graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edge {
    /// The node that must finish first.
    pub source: EventId,
    /// The node that waits for it.
    pub target: EventId,
}

/// A queue of work for a device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Queue {
    /// The runtime's number for it.
    pub id: u64,
    /// The name of its device.
    pub device: String,
}

/// A kernel launch. The event's name is the kernel's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dispatch {
    /// Its number within the process.
    pub id: u64,
    /// The queue that it was put on.
    pub queue: u64,
    /// Work-items in all, along x, y and z.
    pub grid: [u32; 3],
    /// Work-items in one workgroup.
    pub workgroup: [u32; 3],
    /// Whether it was chosen for a thread trace.
    pub traced: bool,
}

/// GPU code in memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CodeObject {
    /// Its number within the process.
    pub id: u64,
    /// Where it is loaded.
    pub address: Handle,
    /// Its loaded size in bytes.
    pub size: u64,
    /// Where it came from.
    pub uri: String,
}
