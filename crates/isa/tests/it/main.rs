//! Decoding, against known instructions and AMD's debugger library.

mod known;
mod operands;
mod reference;
mod suite_llvm;
mod typed;
