//! The owning types, on the real runtime over the simulated driver.
#![cfg(target_os = "linux")]

mod suite_runtime;
