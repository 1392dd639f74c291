//! Producers, first uses and overwrites.

use wavetap_core::Generation::Gfx9;
use wavetap_isa::RegisterSet;
use wavetap_isa::flow::{Links, Overwrite};

use crate::{dataflow, line, pc};

/// Each link's line and distance, and whether it is in another iteration.
fn spell(links: &Links) -> Vec<(usize, u32, bool)> {
    links.found.iter().map(|link| (line(link.pc), link.distance, link.crosses_back_edge)).collect()
}

#[test]
fn each_path_has_its_first_use() {
    let lines = [
        "global_load_dwordx2 v[2:3], v0, s[0:1]",
        "s_cbranch_scc1 2",
        "v_mov_b32_e32 v2, 0",
        "v_mov_b32_e32 v4, v2",
        "v_mov_b32_e32 v5, v3",
        "v_mov_b32_e32 v6, v3",
        "s_endpgm",
    ];
    let uses = dataflow(Gfx9, &lines).first_uses(pc(0));
    assert_eq!((spell(&uses), uses.is_complete), (vec![(4, 2, false)], true));
}

#[test]
fn a_use_may_be_in_the_next_iteration() {
    let lines = ["v_add_f32_e32 v2, v1, v2", "ds_read_b32 v1, v0", "s_cbranch_scc1 -3", "s_endpgm"];
    let dataflow = dataflow(Gfx9, &lines);
    assert_eq!(spell(&dataflow.first_uses(pc(1))), [(0, 2, true)]);
    assert_eq!(spell(&dataflow.producers(pc(0))), [(1, 2, true), (0, 3, true)]);
    assert_eq!(spell(&dataflow.producers_within(pc(0), 2)), [(1, 2, true)]);
}

#[test]
fn producers_include_implicit_operands_and_both_halves() {
    let lines = [
        "s_and_saveexec_b64 s[2:3], vcc",
        "v_mov_b32_e32 v1, 1",
        "v_mov_b32_e32 v1, 0",
        "ds_read_u16_d16_hi v1, v0",
        "v_accvgpr_write_b32 a3, 0",
        "v_mfma_f32_4x4x1_16b_f32 a[0:3], v1, v1, a[0:3]",
        "s_endpgm",
    ];
    let lines_found: Vec<_> =
        spell(&dataflow(Gfx9, &lines).producers(pc(5))).iter().map(|link| link.0).collect();
    assert_eq!(lines_found, [4, 3, 2, 0]);
}

#[test]
fn a_call_or_a_long_way_leaves_the_answer_incomplete() {
    let lines = ["v_mov_b32_e32 v1, 0", "s_swappc_b64 s[30:31], s[0:1]", "v_mov_b32_e32 v2, v1", "s_endpgm"];
    assert_eq!(dataflow(Gfx9, &lines).producers(pc(2)), Links::default());
    let lines = [&["v_mov_b32_e32 v1, 0"][..], &["s_nop 0"; 20_000], &["s_endpgm"]].concat();
    assert!(!dataflow(Gfx9, &lines).first_uses(pc(0)).is_complete);
}

#[test]
fn registers_are_overwritten_never_maybe_or_always() {
    let lines = [
        "global_store_dword v[0:1], v9, off",
        "v_mov_b32_e32 v0, 0",
        "global_load_dword v3, v[6:7], off",
        "s_cbranch_scc1 1",
        "v_mov_b32_e32 v1, 0",
        "s_nop 0",
        "v_mov_b32_e32 v2, 0",
        "s_endpgm",
    ];
    let dataflow = dataflow(Gfx9, &lines);
    let overwrite = |vgpr| dataflow.overwrite(RegisterSet::vectors(vgpr, 1), pc(0), pc(6), &[pc(2)]);
    assert_eq!(
        [0, 1, 2, 3].map(overwrite),
        [Overwrite::Always, Overwrite::Maybe, Overwrite::Never, Overwrite::Maybe]
    );
}
