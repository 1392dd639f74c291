//! Decodes AMD GPU thread traces (SQTT, ATT): bytes to tokens to waves to PCs.
//!
//! A trace is the output of one shader engine, on gfx9 to gfx1250. [`Decoder`] streams its records into a
//! [`Sink`]; [`Tokens`] shows the level below; [`TraceWriter`] makes traces for tests. [`quick_scan`] and
//! [`build_standalone`] find dispatches and cut them out.
//!
//! The crate opens no files and needs no vendor library. Memory follows the live waves, not the trace: a
//! long wave arrives in [pieces](WavePiece). No input makes it panic, and damage is reported in the
//! [`Summary`]. An instruction that does not fit the code has no line. One kind has no token behind it at
//! all: gfx12's hidden barrier waits are [inferred](WavePiece::inferred) from the code.
//!
//! One trace can be [shared among threads](Decoder::pipelined), and so can [a sink's work](Sink::wave_group).
//!
//! ```
//! use wavetap_core::{Cycle, Generation, GpuAddress, Pc, WavePlace};
//! use wavetap_decode::{Category, Decoder, Dispatch, Header, Line, Listing, Sink, TraceWriter, WavePiece};
//!
//! let place = WavePlace::default();
//! let mut writer = TraceWriter::new(Header::new(Generation::Gfx11, place.cu, Some(place.simd)));
//! writer.dispatch(Cycle(0), GpuAddress(0x1000), &Dispatch::default());
//! writer.wave_start(Cycle(10), place, 0);
//! writer.issue(Cycle(20), place, Category::Valu);
//! writer.wave_end(Cycle(30), place);
//! let trace = writer.finish();
//!
//! struct Addresses(Vec<u64>);
//!
//! impl Sink for Addresses {
//!     fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
//!         let lines = piece.instructions.iter().filter_map(|instruction| instruction.line);
//!         self.0.extend(lines.map(|line| listing.pc(line).address));
//!     }
//! }
//!
//! // Real code comes from `Line::from_bytes`.
//! let code = |pc: Pc| Line::from_text(if pc.address == 0x1000 { "v_mov_b32 v0, 0" } else { "s_endpgm" }, 4);
//! let mut addresses = Addresses(Vec::new());
//! let summary = Decoder::new(code).decode(&trace[..], &mut addresses)?;
//! assert_eq!((addresses.0, summary.unmatched), (vec![0x1000, 0x1004], 0));
//! # Ok::<(), wavetap_decode::Error>(())
//! ```
#![forbid(unsafe_code)]

mod batch;
mod cpu;
mod decoder;
mod delivery;
mod engine;
mod error;
mod header;
mod listing;
mod matching;
mod memory;
mod outline;
mod pipeline;
mod record;
mod scan;
mod sink;
mod summary;
mod threads;
mod token;
mod wave;
mod waves;
mod writer;

pub use decoder::Decoder;
pub use error::Error;
pub use header::Header;
pub use listing::{LineId, Listing};
pub use matching::{Code, Line, NoCode};
pub use outline::{ChunkState, ChunkTokens, Landmark, LandmarkKind, build_standalone, quick_scan};
pub use record::{
    CounterSample, Dispatch, Event, EventKind, LoadedCode, Occupancy, OtherSimdInstruction, RealtimeSample,
    ShaderData,
};
pub use sink::Sink;
pub use summary::{Gap, Summary, TimeLeap};
pub use threads::Threads;
pub use token::{Field, Token, TokenKind, Tokens};
pub use wave::{Category, Instruction, Span, Wave, WaveEnd, WavePiece, WaveState};
pub use writer::TraceWriter;
