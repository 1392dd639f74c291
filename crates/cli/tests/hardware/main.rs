//! Tests of `wavetap pm4` and `wavetap catch`.

mod pm4;
#[cfg(target_os = "linux")]
mod suite_runtime;
