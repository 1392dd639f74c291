//! The shared library, driven from C.
#![cfg(target_os = "linux")]

mod suite_abi;
