//! Finds, reads and writes thread-trace captures on disk.

pub mod manifest;
