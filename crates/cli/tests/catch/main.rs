//! `wavetap catch`.
#![cfg(target_os = "linux")]

mod suite_runtime;
