//! The plug-in under programs that use HSA directly. The command's tests cover it under HIP.
#![cfg(target_os = "linux")]

mod suite_runtime;
