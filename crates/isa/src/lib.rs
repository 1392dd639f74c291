//! Decodes one AMD GPU instruction from its bytes.
#![forbid(unsafe_code)]
