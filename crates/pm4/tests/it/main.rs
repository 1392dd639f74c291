//! Tests of the public API.

mod listing;
mod round_trip;
