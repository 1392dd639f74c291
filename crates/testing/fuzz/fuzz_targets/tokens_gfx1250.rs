#![no_main]

use libfuzzer_sys::fuzz_target;
use wavetap::core::Generation::Gfx1250;
use wavetap_fuzz::tokens::{decode, plant_seeds};

fuzz_target!(init: plant_seeds(env!("CARGO_BIN_NAME"), Gfx1250), |trace: &[u8]| decode(Gfx1250, trace));
