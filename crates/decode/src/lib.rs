//! Decodes AMD GPU thread traces: bytes to tokens to waves to PCs.
#![forbid(unsafe_code)]
