//! Decodes one AMD GPU instruction from its bytes: size, mnemonic, class, operands, text, the
//! registers that it reads and writes, branch target and wait counts.
//!
//! It covers gfx9 to gfx1250, does no I/O and needs no vendor library. Once the tables for an
//! instruction have been read, nothing allocates. Decoding is lenient, because hardware runs encodings that LLVM rejects: reserved bits
//! are ignored, and an unknown opcode still gets the size and class of its encoding.
//!
//! ```
//! use wavetap_isa::{Class, Counter, decode};
//!
//! let wait = decode("gfx942".parse()?, &[0x72, 0x0f, 0x8c, 0xbf])?;
//! assert_eq!((wait.mnemonic(), wait.size(), wait.class()), ("s_waitcnt", 4, Class::Wait));
//! assert_eq!(wait.wait_counts().get(Counter::Vm), Some(2));
//! assert_eq!(wait.wait_counts().get(Counter::Lgkm), None);
//!
//! let load = decode("gfx942".parse()?, &[0x10, 0x80, 0x5c, 0xdc, 0x02, 0x00, 0x04, 0x00])?;
//! assert_eq!(load.text().unwrap().to_string(), "global_load_dwordx4 v[0:3], v2, s[4:5] offset:16");
//! assert_eq!(load.register_use(64).unwrap().reads.to_string(), "s[4:5], exec, v2");
//! assert_eq!(load.bytes_per_lane(), Some(16));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Where only disassembly is at hand, [`Class::of_mnemonic`], [`Access::of_text`], [`WaitCounts::of_text`],
//! [`bytes_per_lane_of_text`] and [`branch_target_of_text`] give the same answers from text.
#![forbid(unsafe_code)]

mod access;
mod address;
mod branch;
mod class;
mod decode;
mod encoding;
mod family;
pub mod flow;
mod instruction;
mod operand;
mod register_use;
mod registers;
mod syntax;
mod table;
mod text;
mod transfer;
mod wait;

pub use access::Access;
pub use address::{AddressBase, MemoryOperands};
pub use branch::{branch_target_of_text, text_with_branch_target};
pub use class::Class;
pub use decode::{DecodeError, MAX_INSTRUCTION_SIZE, decode, instructions};
pub use encoding::Encoding;
pub use instruction::Instruction;
pub use operand::{Operand, OperandKind};
pub use register_use::RegisterUse;
pub use registers::{Half, Register, RegisterSet, Registers};
pub use transfer::bytes_per_lane_of_text;
pub use wait::{Counter, WaitCounts};

/// The first word of an instruction's text.
fn mnemonic_of(text: &str) -> &str {
    text.split_ascii_whitespace().next().unwrap_or_default()
}

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// The last operand of an instruction's text, as a decimal or `0x` number.
fn last_number(text: &str) -> Option<i64> {
    let operands = text.split(['#', ';', '/', '<']).next()?;
    number_in(operands.split_ascii_whitespace().next_back()?)
}

/// A word that is a decimal or `0x` number.
fn number_in(word: &str) -> Option<i64> {
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}
