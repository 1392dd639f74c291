//! Decodes one AMD GPU instruction from its bytes: size, mnemonic, class, branch target and wait counts.
//!
//! It covers gfx9 to gfx1250, does no I/O and needs no vendor library. Operand text is the job of
//! `wavetap-disasm`. Decoding is lenient, because hardware runs encodings that LLVM rejects: reserved bits
//! are ignored, and an unknown opcode still gets the size and class of its encoding.
//!
//! ```
//! use wavetap_isa::{Class, Counter, decode};
//!
//! let wait = decode("gfx942".parse()?, &[0x72, 0x0f, 0x8c, 0xbf])?;
//! assert_eq!((wait.mnemonic(), wait.size(), wait.class()), ("s_waitcnt", 4, Class::Wait));
//! assert_eq!(wait.wait_counts().get(Counter::Vm), Some(2));
//! assert_eq!(wait.wait_counts().get(Counter::Lgkm), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Where only disassembly is at hand, [`Class::of_mnemonic`], [`Access::of_text`], [`WaitCounts::of_text`]
//! and [`branch_target_of_text`] give the same answers from text.
#![forbid(unsafe_code)]

mod access;
mod address;
mod branch;
mod class;
mod decode;
mod encoding;
pub mod flow;
mod instruction;
mod table;
mod validity;
mod wait;
mod written;

pub use access::Access;
pub use address::{AddressBase, MemoryOperands};
pub use branch::branch_target_of_text;
pub use class::Class;
pub use decode::{DecodeError, MAX_INSTRUCTION_SIZE, decode, instructions};
pub use encoding::Encoding;
pub use instruction::Instruction;
pub use wait::{Counter, WaitCounts};
pub use written::RegisterSet;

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
    let word = operands.split_ascii_whitespace().next_back()?;
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}
