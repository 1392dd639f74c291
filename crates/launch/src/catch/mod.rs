//! `catch`.
