//! Thread-trace capture: options, buffers, packets and read-back.
#![forbid(unsafe_code)]
