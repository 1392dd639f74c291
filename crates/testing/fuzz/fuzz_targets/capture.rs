//! Raw traces and their code, through every analysis and export.
#![no_main]

use libfuzzer_sys::fuzz_target;
use wavetap_fuzz::{commands, folder, seeds};

fuzz_target!(
    init: seeds::plant("capture", || seeds::tours().chain([seeds::demo_capture()])),
    |input: &[u8]| commands::run_all(folder::unpack(input).path())
);
