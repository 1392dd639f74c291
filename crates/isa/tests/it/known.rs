//! Instructions with known answers, and bytes that are none.

use wavetap_core::Target;
use wavetap_isa::{Access, Class, Counter, DecodeError, Instruction, MAX_INSTRUCTION_SIZE, WaitCounts};

fn try_decode(target: &str, words: &[u32]) -> Result<Instruction, DecodeError> {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    wavetap_isa::decode(target.parse().unwrap(), &bytes)
}

/// Decodes words that are exactly one instruction.
fn decode(target: &str, words: &[u32]) -> Instruction {
    let instruction = try_decode(target, words).unwrap();
    assert_eq!(instruction.size(), 4 * words.len(), "{instruction:?}");
    instruction
}

#[test]
fn waits_of_each_generation_agree_with_their_text() {
    use Counter::{Async, Ds, Export, Lgkm, Load, Store, Translation, Vm, Vs};
    let cases: [(_, _, _, &[_]); 10] = [
        ("gfx942", 0xbf8c_4f71, "s_waitcnt vmcnt(17)", &[(Vm, 17)]),
        ("gfx942", 0xbf8c_c07f, "s_waitcnt lgkmcnt(0)", &[(Lgkm, 0)]),
        ("gfx942", 0xbf8c_cf7f, "s_waitcnt vmcnt(63) expcnt(7) lgkmcnt(15)", &[]),
        ("gfx1030", 0xbf8c_cf7f, "s_waitcnt lgkmcnt(15)", &[(Lgkm, 15)]),
        ("gfx1030", 0xbbfd_0002, "s_waitcnt_vscnt null, 0x2", &[(Vs, 2)]),
        (
            "gfx1100",
            0xbf89_0432,
            "s_waitcnt vmcnt(1) expcnt(2) lgkmcnt(3)",
            &[(Vm, 1), (Export, 2), (Lgkm, 3)],
        ),
        ("gfx1201", 0xbfc0_0003, "s_wait_loadcnt 0x3", &[(Load, 3)]),
        ("gfx1201", 0xbfc9_0102, "s_wait_storecnt_dscnt 0x102", &[(Store, 1), (Ds, 2)]),
        ("gfx1250", 0xbfc5_0000, "s_wait_xcnt 0x0", &[(Translation, 0)]),
        ("gfx1250", 0xbfca_0004, "s_wait_asynccnt 0x4", &[(Async, 4)]),
    ];
    for (target, word, text, expected) in cases {
        let counts = decode(target, &[word]).wait_counts();
        assert_eq!(counts.iter().collect::<Vec<_>>(), expected, "{text}");
        assert_eq!(WaitCounts::of_text(text), counts, "{text}");
    }
}

#[test]
fn branches_lead_forwards_backwards_and_far() {
    assert_eq!(decode("gfx942", &[0xbf82_0003]).branch_target(0x100), Some(0x110));
    assert_eq!(decode("gfx1100", &[0xbfa2_fffe]).branch_target(0x100), Some(0xfc));
    assert_eq!(decode("gfx1250", &[0xbe80_4bff, 0xffff_ff00]).branch_target(0x1000), Some(0xf08));
    assert_eq!(decode("gfx1250", &[0xbe80_4bfe, 0, 1]).branch_target(0x1000), Some(0x1_0000_100c));
    let back_to_caller = decode("gfx942", &[0xbe80_1d1e]);
    assert_eq!((back_to_caller.class(), back_to_caller.branch_target(0)), (Class::Jump, None));
}

#[test]
fn accesses_tell_returning_atomics_and_copies_to_lds() {
    for (target, words, expected) in [
        ("gfx942", &[0xdd08_8000, 0x007f_0200][..], Some(Access::Atomic)),
        ("gfx942", &[0xdd09_8000, 0x007f_0200], Some(Access::AtomicReturn)),
        ("gfx942", &[0xe051_1000, 0x8000_0000], Some(Access::LoadToLds)),
        ("gfx1201", &[0xee06_807c, 0, 0], Some(Access::Store)),
        ("gfx1250", &[0xd071_0001, 0x7c00_0000, 0x7c7c_0400], Some(Access::LoadToLds)),
        ("gfx942", &[0xe0a4_0000, 0], None),
    ] {
        let instruction = decode(target, words);
        assert_eq!(instruction.access(), expected, "{instruction:?}");
    }
}

#[test]
fn an_unknown_opcode_has_the_size_and_class_of_its_encoding() {
    let unknown = decode("gfx1100", &[0xdbc0_0000, 0]);
    assert_eq!((unknown.is_known(), unknown.class(), unknown.mnemonic()), (false, Class::Lds, "ds_unknown"));
}

#[test]
fn an_opcode_of_a_sibling_chip_keeps_its_name() {
    let borrowed = decode("gfx1100", &[0xa06a_6a6a]);
    assert_eq!((borrowed.is_known(), borrowed.mnemonic()), (false, "s_add_f32"));
    assert!(decode("gfx1151", &[0xa06a_6a6a]).is_known());
}

#[test]
fn out_of_bytes_is_not_invalid() {
    assert_eq!(
        try_decode("gfx942", &[0xbe80_00ff]),
        Err(DecodeError::OutOfBytes { needed: 8, available: 4 })
    );
    assert_eq!(try_decode("gfx942", &[]), Err(DecodeError::OutOfBytes { needed: 4, available: 0 }));
    assert_eq!(try_decode("gfx942", &[u32::MAX; 5]), Err(DecodeError::Invalid { word: u32::MAX }));
}

#[test]
fn a_walk_over_noise_covers_every_byte_once() {
    let noise: Vec<u8> =
        (1..30_003_u64).map(|n| ((n * n).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect();
    for target in Target::all() {
        let mut expected_offset = 0;
        for (offset, decoded) in wavetap_isa::instructions(target, &noise) {
            assert_eq!(offset, expected_offset);
            expected_offset += decoded.map_or(4, |instruction| instruction.size());
            if let Ok(instruction) = decoded {
                assert!(instruction.size() <= MAX_INSTRUCTION_SIZE);
                assert!(instruction.wait_counts().is_empty() || instruction.class() == Class::Wait);
                assert!(instruction.access().is_none() || instruction.class().is_memory());
                assert!(
                    instruction.branch_target(u64::MAX).is_none() || instruction.class().is_control_flow()
                );
            }
        }
        assert_eq!(expected_offset, noise.len().next_multiple_of(4));
    }
}
