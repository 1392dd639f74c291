//! The Python package, as `cargo xtask test python` has built it.
#![cfg(target_os = "linux")]

mod suite_python;
