//! The simulated driver under the real runtimes.
#![cfg(target_os = "linux")]

mod suite_runtime;
