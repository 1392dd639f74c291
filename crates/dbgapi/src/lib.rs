//! AMD GPU architecture objects, saved waves and core files.
#![forbid(unsafe_code)]
