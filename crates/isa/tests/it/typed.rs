//! Typed operands, register use and sizes of transfers, on instructions whose meaning is known from AMD's manuals.

use wavetap_isa::OperandKind::{self, Float, Integer, Literal, Modifier, Named};
use wavetap_isa::{
    Half, Instruction, Register, RegisterSet, bytes_per_lane_of_text, decode, text_with_branch_target,
};

/// The text is there for the reader, and is checked too.
fn instruction(chip: &str, words: &[u32], text: &str) -> Instruction {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let instruction = decode(chip.parse().unwrap(), &bytes).unwrap();
    assert_eq!(instruction.text().map(|text| text.to_string()).as_deref(), Some(text));
    instruction
}

fn kinds(instruction: Instruction) -> Vec<OperandKind> {
    instruction.operands().map(|operand| operand.kind()).collect()
}

#[test]
fn operands_have_types() {
    let fma = instruction(
        "gfx1100",
        &[0xd648_8901, 0x23fd_e102, 0x0000_1234],
        "v_fma_f16 v1.l, -|v2.h|, 0.5, 0x1234 op_sel:[1,0,0,0] clamp",
    );
    let source = fma.operands().nth(1).unwrap();
    assert!(source.is_read() && !source.is_written() && source.is_negated() && source.is_absolute());
    let OperandKind::Registers(registers) = source.kind() else { panic!("{source}") };
    assert_eq!(
        (registers.first, registers.count, registers.half),
        (Register::Vector(2), 1, Some(Half::High))
    );
    let flag = |name| Modifier { name, value: None };
    assert_eq!(kinds(fma)[2..], [Float(0.5), Literal(0x1234), flag("op_sel"), flag("clamp")]);

    let load =
        instruction("gfx942", &[0xdc52_9ff8, 0x007f_0002], "global_load_dword v0, v[2:3], off offset:-8 nt");
    assert_eq!(kinds(load)[2..], [Named, Modifier { name: "offset", value: Some(-8) }, flag("nt")]);
    let add = instruction("gfx942", &[0x8100_c0c3], "s_add_i32 s0, -3, 64");
    assert_eq!(kinds(add)[1..], [Integer(-3), Integer(64)]);
    let wait = instruction("gfx942", &[0xbf8c_0f72], "s_waitcnt vmcnt(2)");
    assert_eq!(kinds(wait), [Modifier { name: "vmcnt", value: Some(2) }]);
    let long =
        instruction("gfx1250", &[0xbe80_01fe, 0x3456_789a, 0x0000_0012], "s_mov_b64 s[0:1], 0x123456789a");
    assert_eq!(kinds(long)[1], Literal(0x12_3456_789a));
}

#[test]
fn reads_and_writes_include_the_implicit_ones() {
    for (chip, lanes, words, text, expected) in [
        (
            "gfx942",
            64,
            &[0xbe84_206a][..],
            "s_and_saveexec_b64 s[4:5], vcc",
            "vcc, exec -> s[4:5], exec, scc /",
        ),
        ("gfx942", 64, &[0x8500_8001], "s_cselect_b32 s0, s1, 0", "s1, scc -> s0 /"),
        ("gfx942", 64, &[0xbf85_0004], "s_cbranch_scc1 4", "scc ->  /"),
        ("gfx942", 64, &[0xbf88_0004], "s_cbranch_execz 4", "exec ->  /"),
        ("gfx942", 64, &[0xb703_0100], "s_addk_i32 s3, 0x100", "s3 -> s3, scc /"),
        ("gfx1250", 32, &[0xbe93_129f], "s_bitset1_b32 s19, 31", "s19 -> s19 /"),
        ("gfx942", 64, &[0xbe80_0201], "s_cmov_b32 s0, s1", "s1, scc -> s0 / s0"),
        ("gfx942", 64, &[0x7ca2_0300], "v_cmpx_lt_f32_e32 vcc, v0, v1", "exec, v[0:1] -> vcc, exec /"),
        (
            "gfx942",
            64,
            &[0xd1e2_0000, 0x040e_0501],
            "v_div_fmas_f32 v0, v1, v2, v3",
            "vcc, exec, v[1:3] -> v0 /",
        ),
        ("gfx942", 64, &[0x7600_0702], "v_fmac_f32_e32 v0, v2, v3", "exec, v0, v[2:3] -> v0 /"),
        (
            "gfx942",
            64,
            &[0xd3cd_8000, 0x0422_0d04],
            "v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], a[8:11]",
            "exec, v[4:7], a[8:11] -> a[0:3] /",
        ),
        ("gfx942", 64, &[0xd28a_0001, 0x0000_f802], "v_writelane_b32 v1, s2, m0", "s2, m0 -> v1 / v1"),
        (
            "gfx942",
            64,
            &[0x7e02_02fa, 0xff01_1102],
            "v_mov_b32_dpp v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf",
            "exec, v2 -> v1 / v1",
        ),
        (
            "gfx942",
            64,
            &[0x7e02_02f9, 0x0006_1102],
            "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD",
            "exec, v2 -> v1 / v1",
        ),
        ("gfx942", 64, &[0xdbfe_0000, 0x0400_0002], "ds_read_b128 a[4:7], v2", "exec, v2 -> a[4:7] /"),
        ("gfx942", 64, &[0xd96c_0000, 0x0100_0000], "ds_read_addtid_b32 v1", "exec, m0 -> v1 /"),
        (
            "gfx942",
            64,
            &[0xe051_1000, 0x0202_0001],
            "buffer_load_dword v1, s[8:11], s2 offen lds",
            "s2, s[8:11], exec, v1, m0 ->  /",
        ),
        (
            "gfx942",
            64,
            &[0xe108_0000, 0x8002_0100],
            "buffer_atomic_add v1, off, s[8:11], 0",
            "s[8:11], exec, v1 ->  /",
        ),
        (
            "gfx942",
            64,
            &[0xe108_4000, 0x8002_0100],
            "buffer_atomic_add v1, off, s[8:11], 0 sc0",
            "s[8:11], exec, v1 -> v1 /",
        ),
        (
            "gfx1100",
            32,
            &[0xdc8e_0000, 0x017c_0002],
            "global_load_d16_hi_b16 v1, v[2:3], off",
            "exec_lo, v[2:3] -> v1 / v1",
        ),
        (
            "gfx1100",
            32,
            &[0xd700_0400, 0x0002_0501],
            "v_add_co_u32 v0, s4, v1, v2",
            "exec_lo, v[1:2] -> s4, v0 /",
        ),
        (
            "gfx1100",
            64,
            &[0xd700_0400, 0x0002_0501],
            "v_add_co_u32 v0, s4, v1, v2",
            "exec, v[1:2] -> s[4:5], v0 /",
        ),
        (
            "gfx1100",
            32,
            &[0x0200_0501],
            "v_cndmask_b32_e32 v0, v1, v2, vcc_lo",
            "vcc_lo, exec_lo, v[1:2] -> v0 /",
        ),
        (
            "gfx1100",
            32,
            &[0xc8c0_1304, 0x0002_0d07],
            "v_dual_mul_f32 v0, v4, v9 :: v_dual_fmac_f32 v3, v7, v6",
            "exec_lo, v[3:4], v[6:7], v9 -> v0, v3 /",
        ),
        (
            "gfx1030",
            32,
            &[0xf198_9f07, 0x0002_0004, 0x0c0a_0806, 0x1211_100e, 0x0000_1413],
            "image_bvh_intersect_ray v[0:3], [v4, v6, v8, v10, v12, v14, v16, v17, v18, v19, v20], s[8:11]",
            "s[8:11], exec_lo, v4, v6, v8, v10, v12, v14, v[16:20] -> v[0:3] /",
        ),
    ] {
        let used = instruction(chip, words, text).register_use(lanes).unwrap();
        assert_eq!(
            format!("{} -> {} / {}", used.reads, used.writes, used.partial).trim(),
            expected,
            "{text}"
        );
    }
}

#[test]
fn indexed_and_unknown_instructions_may_touch_any_register() {
    let indexed = instruction("gfx1100", &[0x7e00_8501], "v_movreld_b32_e32 v0, v1");
    assert_eq!((indexed.register_use(32), indexed.written_registers(32)), (None, RegisterSet::ALL));
    let unknown = decode("gfx942".parse().unwrap(), &[0, 0xff, 0x80, 0xbe]).unwrap();
    assert_eq!((unknown.register_use(64), unknown.operands().count()), (None, 0));
}

#[test]
fn transfers_have_the_same_size_from_bytes_and_from_text() {
    for (chip, words, text, bytes, to_lds) in [
        (
            "gfx942",
            &[0xdc58_8000, 0x0000_0004][..],
            "global_load_dwordx3 v[0:2], v4, s[0:1]",
            Some(12),
            false,
        ),
        ("gfx942", &[0xdca8_8000, 0x0000_0004], "global_load_lds_dword v4, s[0:1]", Some(4), true),
        (
            "gfx950",
            &[0xe05d_1000, 0x8002_0001],
            "buffer_load_dwordx4 v1, s[8:11], 0 offen lds",
            Some(16),
            true,
        ),
        ("gfx942", &[0xd8f0_0100, 0x0000_0004], "ds_read2st64_b64 v[0:3], v4 offset1:1", Some(16), false),
        ("gfx950", &[0xd9c6_0000, 0x0000_0002], "ds_read_b64_tr_b16 v[0:1], v2", Some(8), false),
        (
            "gfx942",
            &[0xe038_0000, 0x8002_0000],
            "buffer_store_format_d16_xyz v[0:1], off, s[8:11], 0",
            Some(6),
            false,
        ),
        ("gfx942", &[0xdd48_8000, 0x0000_0100], "global_atomic_pk_add_bf16 v0, v1, s[0:1]", Some(4), false),
        ("gfx942", &[0xc00e_0200, 0x0000_0000], "s_load_dwordx8 s[8:15], s[0:1], 0x0", Some(32), false),
        ("gfx1200", &[0xd838_0100, 0x0002_0100], "ds_store_2addr_b32 v0, v1, v2 offset1:1", Some(8), false),
        (
            "gfx1200",
            &[0xee07_807c, 0x0000_0001, 0x0000_0002],
            "global_load_d16_u8 v1, v[2:3], off",
            Some(1),
            false,
        ),
        (
            "gfx1200",
            &[0xd2c0_0000, 0x0000_0000, 0x0000_0004],
            "image_load v[0:2], v4, s[0:7] dmask:0xb dim:SQ_RSRC_IMG_1D",
            Some(12),
            false,
        ),
        (
            "gfx1250",
            &[0xee18_807c, 0x0000_0001, 0x0000_0002],
            "global_load_async_to_lds_b128 v1, v[2:3], off",
            Some(16),
            true,
        ),
        ("gfx942", &[0xe0a4_8000, 0x0000_0000], "buffer_inv sc1", None, false),
    ] {
        let instruction = instruction(chip, words, text);
        assert_eq!((instruction.bytes_per_lane(), instruction.loads_to_lds()), (bytes, to_lds), "{text}");
        assert_eq!(bytes_per_lane_of_text(text), bytes, "{text}");
        assert!(!to_lds || instruction.register_use(64).unwrap().writes.is_empty(), "{text}");
    }
}

#[test]
fn only_direct_branches_get_an_address() {
    for (text, shown) in [
        ("s_cbranch_scc1 65521", "s_cbranch_scc1 0x1a08"),
        ("s_call_b64 s[4:5], 2", "s_call_b64 s[4:5], 0x1a4c"),
        ("s_branch label_0040", "s_branch label_0040"),
        ("s_branch [0xbf820002]", "s_branch [0xbf820002]"),
        ("s_nop 2", "s_nop 2"),
    ] {
        assert_eq!(text_with_branch_target(text, 0x1a40), shown);
    }
}

#[test]
fn a_set_is_shown_as_ranges_and_ignores_registers_that_do_not_exist() {
    let set = RegisterSet::scalars(104, 6) | RegisterSet::vectors(254, 9) | RegisterSet::accumulators(63, 2);
    assert_eq!((set | RegisterSet::SCC).to_string(), "s[104:105], vcc, ttmp[0:1], v[254:255], a[63:64], scc");
    assert_eq!((set - RegisterSet::scalars(0, 107)).iter().next(), Some(Register::Scalar(107)));
    assert!(RegisterSet::vectors(u32::MAX, u32::MAX).is_empty() && RegisterSet::scalars(130, 1).is_empty());
    assert_eq!(RegisterSet::ALL.iter().count(), 128 + 256 + 256 + 2);
}

#[test]
fn noise_never_panics_and_its_operands_are_those_of_its_text() {
    let noise: Vec<u8> =
        (1..8_000_u64).map(|n| ((n * n).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect();
    for target in wavetap_core::Target::all() {
        let mut printed = 0;
        for instruction in noise.windows(20).step_by(7).filter_map(|bytes| decode(target, bytes).ok()) {
            instruction.bytes_per_lane();
            assert!(instruction.register_use(64).is_none_or(|used| used.writes.contains(used.partial)));
            assert_eq!(kinds(instruction).len(), instruction.operands().count());
            if let Some(text) = instruction.text().map(|text| text.to_string()) {
                assert!(instruction.operands().all(|operand| text.contains(&operand.to_string())), "{text}");
                printed += 1;
            }
        }
        assert!(printed > 200, "{target}: {printed}");
    }
}
