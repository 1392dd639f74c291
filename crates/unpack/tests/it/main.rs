//! Files as people have them.

#[cfg(feature = "archives")]
mod archives;
mod files;

use std::io::{self, Write};
use std::path::PathBuf;

use tempfile::TempDir;

/// Bytes that are not all alike, with a run of zeros in the middle and at the end.
fn sample() -> Vec<u8> {
    let varied = (0..20_000u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 13) as u8);
    let zeros = std::iter::repeat_n(0, 200_000);
    varied.clone().chain(zeros.clone()).chain(varied).chain(zeros).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn saved(bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    std::fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn refusal(error: &io::Error) -> &wavetap_unpack::Error {
    wavetap_unpack::Error::within(error).unwrap_or_else(|| panic!("not a refusal: {error}"))
}
