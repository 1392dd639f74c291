use wavetap_codeobj::{CodeObject, Damage, Error};

use crate::gemm;

fn message(bytes: Vec<u8>) -> String {
    CodeObject::parse(bytes, None).unwrap_err().to_string()
}

fn with_byte(offset: usize, byte: u8) -> Vec<u8> {
    let mut bytes = gemm();
    bytes[offset] = byte;
    bytes
}

#[test]
fn errors_say_what_was_found() {
    assert_eq!(message(Vec::new()), "expected a code object, found an empty file");
    assert!(message(b"hello".to_vec()).ends_with("found the bytes [68, 65, 6c, 6c, 6f]"));
    assert!(message(vec![0; 4096]).starts_with("expected a code object (an ELF file)"));
    assert!(message(b"version https://git-lfs.github.com/spec/v1".to_vec()).ends_with("a Git LFS pointer"));
    assert!(message(gemm()[..1000].to_vec()).ends_with("but the file has 1000 bytes"));
    assert!(message(with_byte(0x12, 62)).ends_with("at offset 0x12, found 62"));
    assert!(CodeObject::open("no/such.co", None).unwrap_err().to_string().starts_with("no/such.co: "));
}

#[test]
fn an_unknown_gpu_opens_once_it_is_named() {
    assert!(matches!(
        CodeObject::parse(with_byte(0x30, 0xee), None),
        Err(Error::TargetUnknown { machine: 0xee })
    ));
    assert_eq!(
        CodeObject::parse(with_byte(0x30, 0xee), "gfx950".parse().ok()).unwrap().target().name(),
        "gfx950"
    );
}

/// The demo's kernel, with the bytes that follow `marker` overwritten.
fn overwritten_after(marker: &[u8], bytes: &[u8]) -> CodeObject {
    let mut file = gemm();
    let start = file.windows(marker.len()).position(|window| window == marker).unwrap() + marker.len();
    file[start..][..bytes.len()].copy_from_slice(bytes);
    CodeObject::parse(file, None).unwrap()
}

#[test]
fn broken_metadata_is_told_and_spares_the_rest() {
    const NEVER_USED_IN_MESSAGEPACK: u8 = 0xc1;
    let object = overwritten_after(b"amdhsa.kernels", &[NEVER_USED_IN_MESSAGEPACK]);
    assert!(matches!(object.metadata_damage(), Some(Damage::Metadata(_))));
    assert!(!object.frames(object.functions()[0].address).is_empty());
    assert_eq!((object.kernel_metadata("demo_gemm"), object.line_info_damage()), (None, None));
}

#[test]
fn broken_line_info_is_told_and_spares_the_rest() {
    const OPERAND_COUNTS_OF_A_LINE_PROGRAM: &[u8] = &[0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
    let object = overwritten_after(OPERAND_COUNTS_OF_A_LINE_PROGRAM, &[0xff; 16]);
    assert!(object.frames(object.functions()[0].address).iter().all(|frame| frame.line.is_none()));
    assert!(matches!(object.line_info_damage(), Some(Damage::LineInfo(_))));
    assert_eq!(object.metadata_damage(), None);
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let mut opened = 0;
    for offset in 0..gemm().len() {
        let Ok(object) = CodeObject::parse(with_byte(offset, [0xff, 0x80, 0][offset % 3]), None) else {
            continue;
        };
        opened += 1;
        for function in object.functions() {
            assert!(object.code_at(function.address).is_some() && function.address < object.loaded_size());
            object.kernel_metadata(&function.name);
            object.frames(function.address + function.size / 2);
        }
        object.frames(u64::MAX);
    }
    assert!(opened > gemm().len() / 2);
}
