//! Builds and reads PM4, the packet language of an AMD GPU's command processor.
//!
//! It covers gfx9 to gfx12, and declares the registers that thread trace needs. It does no I/O and
//! talks to no GPU. The parser takes any dwords: what it has no name for is kept, and printed in hex.
//!
//! ```
//! use wavetap_pm4::registers::gfx9::Mask;
//! use wavetap_pm4::{Family, Listing, Register, Stream};
//!
//! let mut stream = Stream::new(Family::Gfx9);
//! stream.write(Mask::default().with(Mask::CU_SEL, 3).with(Mask::SIMD_EN, 0xf));
//! let dwords = stream.dwords();
//! assert_eq!(dwords, [0xc001_7900, 0x332, 0xf03]);
//!
//! let text = Listing::new(Family::Gfx9, &dwords).to_string();
//! assert!(text.contains("SQ_THREAD_TRACE_MASK") && text.contains("CU_SEL=3"));
//! ```
#![forbid(unsafe_code)]

mod aql;
mod describe;
mod family;
mod listing;
mod opcode;
mod packet;
mod parse;
mod register;
pub mod registers;
mod stream;

pub use aql::{AqlPacket, BufferError};
pub use family::Family;
pub use listing::Listing;
pub use opcode::Opcode;
pub use packet::{CachePolicy, Comparison, Destination, Event, Packet, Source, WaitTarget};
pub use parse::{ParseError, Parsed, Parser, parse};
pub use register::{Field, FieldInfo, Register, RegisterInfo};
pub use stream::Stream;
