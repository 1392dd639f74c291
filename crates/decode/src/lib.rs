//! Decodes AMD GPU thread traces: bytes to tokens to waves to PCs.
#![forbid(unsafe_code)]

mod listing;
mod record;
mod sink;
mod summary;
mod wave;

pub use listing::{LineId, Listing};
pub use record::{
    CounterSample, Dispatch, Event, EventKind, LoadedCode, Occupancy, OtherSimdInstruction, RealtimeSample,
    ShaderData,
};
pub use sink::Sink;
pub use summary::Summary;
pub use wave::{Category, Instruction, Span, Wave, WaveEnd, WavePiece, WaveState};
