//! Safe, owning types over the HSA runtime.
