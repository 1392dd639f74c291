//! `crash`.
