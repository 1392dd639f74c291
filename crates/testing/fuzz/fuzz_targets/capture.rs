//! Raw traces and their code, through every analysis and export.
#![no_main]

use libfuzzer_sys::fuzz_target;
use wavetap_fuzz::{commands, folder, seeds};

fuzz_target!(
    init: seeds::plant("capture", || seeds::tours().chain([seeds::demo_capture(), seeds::demo_with_spare_code()])),
    |input: &[u8]| commands::run(&folder::unpack(input), input)
);
