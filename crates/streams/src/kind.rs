//! Trace-point types, and sets of them.

use std::ops::BitOr;

use serde::{Deserialize, Serialize};

/// Something that lasts, and so has a begin and an end event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Span {
    /// A piece of work, or its submission.
    Task,
    /// The host waits for a queue or an event.
    Wait,
    /// A call into a runtime.
    Call,
    /// Memory is allocated.
    Allocate,
    /// Memory is released.
    Release,
}

impl Span {
    /// The kind of event that opens it.
    #[inline]
    pub const fn begin(self) -> Kind {
        match self {
            Self::Task => Kind::TaskBegin,
            Self::Wait => Kind::WaitBegin,
            Self::Call => Kind::CallBegin,
            Self::Allocate => Kind::AllocateBegin,
            Self::Release => Kind::ReleaseBegin,
        }
    }

    /// The kind of event that closes it.
    #[inline]
    pub const fn end(self) -> Kind {
        match self {
            Self::Task => Kind::TaskEnd,
            Self::Wait => Kind::WaitEnd,
            Self::Call => Kind::CallEnd,
            Self::Allocate => Kind::AllocateEnd,
            Self::Release => Kind::ReleaseEnd,
        }
    }
}

/// The trace-point type: what an event reports. Each names the [`Detail`](crate::Detail) that goes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A task starts.
    TaskBegin,
    /// A task ends.
    TaskEnd,
    /// A wait starts.
    WaitBegin,
    /// A wait ends.
    WaitEnd,
    /// A runtime function is entered.
    CallBegin,
    /// A runtime function returns.
    CallEnd,
    /// An allocation starts: `Memory`, without its address.
    AllocateBegin,
    /// An allocation is done: `Memory`.
    AllocateEnd,
    /// A release starts: `Memory`.
    ReleaseBegin,
    /// A release is done: `Memory`.
    ReleaseEnd,
    /// Something worth a mark on the time line.
    Signal,
    /// A task graph is made. It is the parent of its nodes and edges.
    GraphCreate,
    /// A node is added to a graph.
    NodeCreate,
    /// A dependency is added between two nodes: `Edge`.
    EdgeCreate,
    /// A queue is made: `Queue`.
    QueueCreate,
    /// A queue is destroyed: `Queue`.
    QueueDestroy,
    /// A warning or an error, whose message is the event's name.
    Diagnostic,
    /// A buffer is made: `Buffer`.
    BufferConstruct,
    /// A buffer is tied to device memory: `Association`.
    BufferAssociate,
    /// A buffer lets go of device memory: `Association`.
    BufferRelease,
    /// A buffer is destroyed: `Buffer`, with its handle alone.
    BufferDestroy,
    /// An accessor to a buffer is made: `Accessor`.
    BufferAccessor,
    /// A sampled or unsampled image is made: `Image`.
    ImageConstruct,
    /// An image is destroyed: `Image`, with its handle alone.
    ImageDestroy,
    /// A device accessor to an image is made: `ImageAccessor`.
    ImageAccessor,
    /// A host accessor to an image is made: `ImageAccessor`.
    ImageHostAccessor,
    /// A kernel, which the event names, is put on a queue: `Dispatch`.
    Dispatch,
    /// A code object is loaded: `CodeObject`.
    CodeObjectLoad,
    /// A code object is unloaded: `CodeObject`.
    CodeObjectUnload,
    /// A kind from a later version, read from a log.
    #[serde(other)]
    Unknown,
}

/// Whether an event opens a span, closes one, or stands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// It opens the span.
    Begin(Span),
    /// It closes the span.
    End(Span),
    /// It has no end.
    Point,
}

impl Kind {
    /// Whether it opens a span, closes one, or stands alone.
    pub const fn phase(self) -> Phase {
        match self {
            Self::TaskBegin => Phase::Begin(Span::Task),
            Self::TaskEnd => Phase::End(Span::Task),
            Self::WaitBegin => Phase::Begin(Span::Wait),
            Self::WaitEnd => Phase::End(Span::Wait),
            Self::CallBegin => Phase::Begin(Span::Call),
            Self::CallEnd => Phase::End(Span::Call),
            Self::AllocateBegin => Phase::Begin(Span::Allocate),
            Self::AllocateEnd => Phase::End(Span::Allocate),
            Self::ReleaseBegin => Phase::Begin(Span::Release),
            Self::ReleaseEnd => Phase::End(Span::Release),
            _ => Phase::Point,
        }
    }

    /// A few words for people. The two ends of a span share theirs.
    pub const fn label(self) -> &'static str {
        match self {
            Self::TaskBegin | Self::TaskEnd => "task",
            Self::WaitBegin | Self::WaitEnd => "wait",
            Self::CallBegin | Self::CallEnd => "call",
            Self::AllocateBegin | Self::AllocateEnd => "allocate",
            Self::ReleaseBegin | Self::ReleaseEnd => "release",
            Self::Signal => "signal",
            Self::GraphCreate => "graph",
            Self::NodeCreate => "node",
            Self::EdgeCreate => "edge",
            Self::QueueCreate => "queue create",
            Self::QueueDestroy => "queue destroy",
            Self::Diagnostic => "diagnostic",
            Self::BufferConstruct => "buffer create",
            Self::BufferAssociate => "buffer associate",
            Self::BufferRelease => "buffer release",
            Self::BufferDestroy => "buffer destroy",
            Self::BufferAccessor => "accessor",
            Self::ImageConstruct => "image create",
            Self::ImageDestroy => "image destroy",
            Self::ImageAccessor => "image accessor",
            Self::ImageHostAccessor => "image host accessor",
            Self::Dispatch => "dispatch",
            Self::CodeObjectLoad => "code load",
            Self::CodeObjectUnload => "code unload",
            Self::Unknown => "unknown",
        }
    }
}

/// A set of kinds. It is made from a [`Kind`] or a [`Span`], and joined with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(pub(crate) u64);

impl Kinds {
    /// No kind.
    pub const NONE: Self = Self(0);
    /// Every kind, also those of later versions.
    pub const ALL: Self = Self(u64::MAX);

    /// Whether the two sets have a kind in common.
    #[inline]
    pub fn intersects(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }
}

impl From<Kind> for Kinds {
    #[inline]
    fn from(kind: Kind) -> Self {
        Self(1 << kind as u32)
    }
}

impl From<Span> for Kinds {
    #[inline]
    fn from(span: Span) -> Self {
        Self::from(span.begin()) | span.end()
    }
}

impl<T: Into<Kinds>> BitOr<T> for Kinds {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}
