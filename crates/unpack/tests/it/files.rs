use std::io::{self, Cursor, Read};
use std::path::Path;

use wavetap_unpack::{Error, Stream, limit, open, plain_name, read};

use crate::{gzip, refusal, sample, saved, zstd};

#[test]
fn every_form_gives_the_same_bytes() {
    let bytes = sample();
    let (first, second) = bytes.split_at(1000);
    let skipped_frame = b"\x50\x2a\x4d\x18\x03\0\0\0abc".to_vec();
    let forms = [
        bytes.clone(),
        gzip(&bytes),
        zstd(&bytes),
        [gzip(first), gzip(second)].concat(),
        [skipped_frame.clone(), zstd(first), skipped_frame, zstd(second)].concat(),
    ];
    for (index, form) in forms.iter().enumerate() {
        let (_folder, path) = saved(form);
        assert!(read(&path).unwrap() == bytes, "form {index}");
        let mut opened = Vec::new();
        open(&path).unwrap().read_to_end(&mut opened).unwrap();
        assert!(opened == bytes, "form {index}");
    }
}

#[test]
fn short_files_are_plain() {
    for bytes in [&b""[..], b"\x1f", b"version"] {
        assert_eq!(read(&saved(bytes).1).unwrap(), bytes);
    }
}

#[test]
fn a_cut_or_a_changed_byte_is_damage() {
    for packed in [gzip(&sample()), zstd(&sample())] {
        let mut changed = packed.clone();
        changed[packed.len() / 3] ^= 1;
        for damaged in [&packed[..packed.len() - 1], &packed[..packed.len() / 2], &changed] {
            let (_folder, path) = saved(damaged);
            assert!(matches!(refusal(&read(&path).unwrap_err()), Error::Damaged { .. }));
            assert!(matches!(refusal(&open(&path).unwrap_err()), Error::Damaged { .. }));
        }
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let message = |bytes: &[u8]| open(&saved(bytes).1).unwrap_err().to_string();
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    assert_eq!(message(pointer), "it is a Git LFS pointer, not the file itself");
    assert_eq!(message(b"\xfd7zXZ\0\0"), "it is compressed with xz, which is not supported");
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(refusal(&read(folder.path()).unwrap_err()), Error::NotAFile));
}

#[test]
fn unpacking_stops_at_the_limit() {
    let bytes = sample();
    let copy = |limit| io::copy(&mut Stream::new(Cursor::new(zstd(&bytes)), limit)?, &mut io::sink());
    assert_eq!(copy(bytes.len() as u64).unwrap(), bytes.len() as u64);
    assert!(matches!(refusal(&copy(bytes.len() as u64 - 1).unwrap_err()), Error::TooLarge { .. }));
    assert_eq!([limit(0), limit(1 << 20), limit(u64::MAX)], [256 << 20, 1000 << 20, u64::MAX]);
}

#[test]
fn a_name_loses_only_its_compression() {
    let names = ["a/se0.att.zst", "core.1.GZ", "run.tgz", "se0.att"].map(|name| plain_name(Path::new(name)));
    assert_eq!(names, ["a/se0.att", "core.1", "run.tar", "se0.att"].map(Path::new));
}
