#![no_main]

use libfuzzer_sys::fuzz_target;
use wavetap::core::Generation::Gfx12;
use wavetap_fuzz::tokens::{decode, plant_seeds};

fuzz_target!(init: plant_seeds(env!("CARGO_BIN_NAME"), Gfx12), |trace: &[u8]| decode(Gfx12, trace));
