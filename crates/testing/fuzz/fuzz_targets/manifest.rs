//! The folder of `wavetap record`: its manifest and its log of host events.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap_fuzz::{commands, folder, mutators, seeds};

fn recordings() -> impl Iterator<Item = Vec<u8>> {
    let fixtures = wavetap_testkit::workspace().join("crates/cli/tests/compatibility/v1/captures");
    ["hip", "sycl"].into_iter().map(move |name| {
        let mut files = folder::files_in(&fixtures.join(name));
        // Other targets see to the traces and the code.
        files.retain(|(name, _)| !name.ends_with(".out"));
        files
            .iter_mut()
            .filter(|(name, _)| name.ends_with(".att"))
            .for_each(|(_, trace)| trace.truncate(200));
        folder::pack(files)
    })
}

fuzz_target!(
    init: seeds::plant("manifest", recordings),
    |input: &[u8]| commands::run(&folder::unpack(input), input)
);

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::json(buffer, size, max_size, seed)
});
