//! Builds and reads PM4 command streams.
#![forbid(unsafe_code)]
