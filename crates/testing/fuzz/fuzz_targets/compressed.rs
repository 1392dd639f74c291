//! A `.gz` or `.zst` file.
#![no_main]

use std::io::{self, Cursor, Read};

use libfuzzer_sys::fuzz_target;
use wavetap::unpack::Stream;
use wavetap_fuzz::seeds;

const LIMIT: u64 = 1 << 20;

fn files() -> impl Iterator<Item = Vec<u8>> {
    let contents = [seeds::shortened(wavetap_demo::trace()), wavetap_demo::CODE_OBJECT[..3000].to_vec()];
    contents.into_iter().flat_map(|bytes| {
        let mut gzip = Vec::new();
        flate2::read::GzEncoder::new(&bytes[..], flate2::Compression::best()).read_to_end(&mut gzip).unwrap();
        let [quick, thorough] = [1, 19].map(|level| zstd::encode_all(&bytes[..], level).unwrap());
        [gzip, [b"\x50\x2a\x4d\x18\x01\0\0\0-", &quick[..], &quick].concat(), thorough]
    })
}

fuzz_target!(init: seeds::plant("compressed", files), |bytes: &[u8]| {
    let Ok(mut stream) = Stream::new(Cursor::new(bytes.to_vec()), LIMIT) else { return };
    assert!(io::copy(&mut stream, &mut io::sink()).unwrap_or(0) <= LIMIT.max(bytes.len() as u64));
});
