#![no_main]

use libfuzzer_sys::fuzz_target;
use wavetap::core::Generation::Gfx11;
use wavetap_fuzz::tokens::{decode, plant_seeds};

fuzz_target!(init: plant_seeds(env!("CARGO_BIN_NAME"), Gfx11), |trace: &[u8]| decode(Gfx11, trace));
