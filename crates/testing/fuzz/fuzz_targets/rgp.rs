//! An RGP container.
#![no_main]

use std::fs;

use libfuzzer_sys::fuzz_target;
use wavetap_fuzz::{commands, folder, seeds};

/// The chunks before the traces, and the start of the first trace.
const SEED_BYTES: usize = 25_000;

fn containers() -> impl Iterator<Item = Vec<u8>> {
    let files = wavetap_testkit::cases("rgp").into_iter().flat_map(|case| folder::files_in(&case.folder));
    let real =
        files.filter(|(name, _)| name.ends_with(".rgp")).map(|(_, bytes)| bytes[..SEED_BYTES].to_vec());
    real.chain([b"B00P\x01\0\0\0\x06\0\0\0\0\0\0\0\x14\0\0\0".to_vec()])
}

fuzz_target!(init: seeds::plant("rgp", containers), |container: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("frame.rgp"), container).unwrap();
    commands::run_all(folder.path());
});
