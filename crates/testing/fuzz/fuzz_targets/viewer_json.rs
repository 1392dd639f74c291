//! A `ui_output_*` directory.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap_fuzz::{commands, folder, mutators, seeds};

const SIDE_FILES: [(&str, &str); 2] = [
    ("realtime.json", r#"{"metadata":{"frequency":100000000},"SE0":[[0,5],[2000,105]]}"#),
    ("se0_perfcounter.json", r#"{"data":[[8,1,2,3,4,1,0],[40,1,2,3,4,1,1]]}"#),
];

fn directories() -> impl Iterator<Item = Vec<u8>> {
    let captures = seeds::tours().chain([seeds::demo_capture()]);
    captures.map(|capture| [seeds::decoded(&capture), folder::pack(SIDE_FILES)].concat())
}

fuzz_target!(
    init: seeds::plant("viewer_json", directories),
    |input: &[u8]| commands::run_all(folder::unpack(input).path())
);

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::json(buffer, size, max_size, seed)
});
