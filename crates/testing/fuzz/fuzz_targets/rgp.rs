//! An RGP container.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap_fuzz::{commands, folder, mutators, seeds};

const FIRST_CHUNK_FIELD: usize = 16;
const CHUNK_SIZE_FIELD: usize = 8;
/// The chunks that are read: the GPU, a trace's description, a trace, code objects and loader events.
const KINDS: [u8; 5] = [0, 1, TRACE, 9, 10];
const TRACE: u8 = 2;

/// The first chunk of each kind that is read, with a short trace.
fn shortened(real: &[u8]) -> Vec<u8> {
    let word = |offset: usize| u32::from_le_bytes(*real[offset..].first_chunk().unwrap()) as usize;
    let (mut start, mut wanted) = (word(FIRST_CHUNK_FIELD), KINDS.to_vec());
    let mut container = real[..start].to_vec();
    while start < real.len() {
        let (kind, end) = (real[start], start + word(start + CHUNK_SIZE_FIELD));
        if wanted.contains(&kind) {
            wanted.retain(|&other| other != kind);
            let chunk = real[start..end].to_vec();
            let mut chunk = if kind == TRACE { seeds::shortened(chunk) } else { chunk };
            let size = (chunk.len() as u32).to_le_bytes();
            chunk[CHUNK_SIZE_FIELD..][..size.len()].copy_from_slice(&size);
            container.extend(chunk);
        }
        start = end;
    }
    container
}

fn containers() -> impl Iterator<Item = Vec<u8>> {
    let files = wavetap_testkit::cases("rgp").into_iter().flat_map(|case| folder::files_in(&case.folder));
    let real = files.filter(|(name, _)| name.ends_with(".rgp")).map(|(_, bytes)| shortened(&bytes));
    real.chain([b"B00P\x01\0\0\0\x06\0\0\0\0\0\0\0\x14\0\0\0".to_vec()])
}

fuzz_target!(
    init: seeds::plant("rgp", containers),
    |container: &[u8]| commands::run(&folder::only("frame.rgp", container), container)
);

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::mostly_in_place(buffer, size, max_size, seed)
});
