//! `viewer`.
