//! Tests of `wavetap pm4` and `wavetap catch`.

mod pm4;
