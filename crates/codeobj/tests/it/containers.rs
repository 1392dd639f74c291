//! The wrappings that today's clang does not write, and damaged ones.

use std::io::Write;

use wavetap_codeobj::{CodeObject, Container, Error};

use crate::gemm;

fn bundle() -> Vec<u8> {
    let id = b"hipv4-amdgcn-amd-amdhsa--gfx942";
    let index = [1, 4096, gemm().len() as u64, id.len() as u64].map(u64::to_le_bytes);
    let mut bytes = [b"__CLANG_OFFLOAD_BUNDLE__", index.as_flattened(), id].concat();
    bytes.resize(4096, 0);
    [bytes, gemm()].concat()
}

/// The first version of a compressed bundle, with zlib.
fn compressed(stated_size: u32) -> Vec<u8> {
    let header = [&b"CCOB\x01\0\0\0"[..], &stated_size.to_le_bytes(), &[0; 8]].concat();
    let mut encoder = flate2::write::ZlibEncoder::new(header, flate2::Compression::fast());
    encoder.write_all(&bundle()).unwrap();
    encoder.finish().unwrap()
}

fn objects(bytes: Vec<u8>) -> Result<Vec<Vec<u8>>, Error> {
    Container::parse(bytes)?.objects(None).map(|object| Ok(object?.bytes().to_vec())).collect()
}

#[test]
fn bundles_may_follow_one_another() {
    let packed = compressed(bundle().len() as u32);
    assert!(CodeObject::parse(packed.clone(), None).unwrap().bytes() == gemm());
    assert!(objects([packed.clone(), vec![0; 77], bundle(), packed].concat()).unwrap() == vec![gemm(); 3]);
}

#[test]
fn a_host_program_may_hold_code_objects_in_any_wrapping() {
    const MACHINE: usize = 0x12;
    const X86_64: u8 = 62;
    let mut host = gemm();
    host[MACHINE] = X86_64;
    let program = [host, b"\x10\xff\x10\xad".to_vec(), gemm(), b"\x7fELF".to_vec(), gemm()].concat();
    assert!(objects(program).unwrap() == vec![gemm(); 2]);
}

#[test]
fn a_damaged_or_huge_bundle_is_refused() {
    let mut cut = compressed(bundle().len() as u32);
    cut.truncate(cut.len() / 2);
    assert!(matches!(objects(cut), Err(Error::BadBundle { .. })));
    let error = objects(compressed(u32::MAX)).unwrap_err();
    assert_eq!(error.to_string(), "it unpacks to more than the limit of 268435456 bytes");
}

#[test]
fn a_file_may_be_compressed_and_a_pointer_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gemm.hsaco.gz");
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&gemm()).unwrap();
    std::fs::write(&path, encoder.finish().unwrap()).unwrap();
    assert!(CodeObject::open(&path, None).unwrap().bytes() == gemm());

    std::fs::write(&path, "version https://git-lfs.github.com/spec/v1\n").unwrap();
    let error = CodeObject::open(&path, None).unwrap_err();
    assert!(error.to_string().contains("Git LFS pointer") && error.cause.advice().contains("git lfs pull"));
}
