//! The loosest count of a wait, in listings that each plant one difficulty.

use wavetap_core::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12};
use wavetap_isa::Counter;
use wavetap_isa::flow::Loosest;

use crate::{dataflow, line, pc};

const LOAD_V1: &str = "global_load_dword v1, v0, s[0:1]";
const LOAD_V2: &str = "global_load_dword v2, v0, s[0:1]";
const READ_V1: &str = "ds_read_b32 v1, v0";
const READ_V2: &str = "ds_read_b32 v2, v0";
const STORE: &str = "global_store_dword v0, v9, s[0:1]";
const USE_V1: &str = "v_add_f32_e32 v9, v1, v9";
const USE_V2: &str = "v_add_f32_e32 v9, v2, v9";
const VM_0: &str = "s_waitcnt vmcnt(0)";
const LGKM_0: &str = "s_waitcnt lgkmcnt(0)";
const END: &str = "s_endpgm";

/// For the first counter of the first wait: the safe count and, if it differs, that of registers.
fn loosest(generation: Generation, lines: &[&str]) -> String {
    let wait = lines.iter().position(|text| text.starts_with("s_wait")).unwrap();
    let need = dataflow(generation, lines).wait_needs(pc(wait))[0];
    let spell = |loosest| match loosest {
        Loosest::Count { count, .. } => count.to_string(),
        other => format!("{other:?}"),
    };
    let (safe, registers) = (spell(need.loosest), spell(need.for_registers));
    if safe == registers { safe } else { format!("{safe}, {registers}") }
}

#[test]
fn newer_loads_may_stay_in_flight_until_a_later_wait_covers_them() {
    assert_eq!(loosest(Gfx9, &[LOAD_V1, LOAD_V2, VM_0, USE_V1, VM_0, USE_V2, END]), "1");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, LOAD_V2, VM_0, USE_V1, USE_V2, END]), "0");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, LOAD_V2, VM_0, "s_waitcnt vmcnt(1)", USE_V2, END]), "0");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, VM_0, LOAD_V2, "s_waitcnt vmcnt(1)", USE_V1, END]), "Unneeded");
}

#[test]
fn a_wait_that_is_too_loose_needs_less_than_it_says() {
    assert_eq!(loosest(Gfx9, &[LOAD_V1, LOAD_V2, "s_waitcnt vmcnt(1)", USE_V2, END]), "0");
}

#[test]
fn the_path_with_the_fewest_newer_loads_decides() {
    assert_eq!(loosest(Gfx9, &[LOAD_V1, "s_cbranch_scc1 1", LOAD_V2, VM_0, USE_V1, END]), "0");
}

#[test]
fn a_store_queues_behind_loads_only_on_gfx9() {
    let lines = [LOAD_V1, STORE, VM_0, USE_V1, END];
    assert_eq!([Gfx9, Gfx10].map(|generation| loosest(generation, &lines)), ["1", "0"]);
}

#[test]
fn nothing_is_loosened_while_an_operation_is_out_of_order() {
    assert_eq!(loosest(Gfx9, &[READ_V1, READ_V2, LGKM_0, USE_V1, END]), "1");
    assert_eq!(loosest(Gfx9, &["s_load_dword s4, s[0:1], 0x0", READ_V1, READ_V2, LGKM_0, USE_V1, END]), "0");
    let scalar =
        ["s_load_dword s4, s[0:1], 0x0", "s_load_dword s5, s[0:1], 0x4", LGKM_0, "s_mov_b32 s6, s4", END];
    assert_eq!(loosest(Gfx9, &scalar), "0");
    let flat = ["flat_load_dword v1, v[4:5]", "flat_load_dword v2, v[4:5]", VM_0, USE_V1, END];
    assert_eq!([Gfx9, Gfx10].map(|generation| loosest(generation, &flat)), ["0", "1"]);
}

#[test]
fn a_write_must_not_be_overtaken_by_an_older_load() {
    assert_eq!(loosest(Gfx9, &[LOAD_V1, VM_0, "v_mov_b32_e32 v1, 0", END]), "0");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, VM_0, READ_V1, END]), "0");
    assert_eq!(loosest(Gfx11, &[LOAD_V1, VM_0, LOAD_V1, END]), "Unneeded");
    assert_eq!(loosest(Gfx12, &[LOAD_V1, "s_wait_loadcnt 0x0", LOAD_V1, END]), "0");
}

#[test]
fn what_a_wait_finishes_ahead_of_a_barrier_or_a_store_stays_finished() {
    assert_eq!(loosest(Gfx9, &["ds_write_b32 v0, v9", LGKM_0, "s_barrier", END]), "0, Unneeded");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, LOAD_V2, VM_0, USE_V1, "s_barrier", VM_0, USE_V2, END]), "0, 1");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, LOAD_V2, "s_waitcnt vmcnt(1)", "s_barrier", END]), "1, Unneeded");
    assert_eq!(loosest(Gfx9, &[STORE, VM_0, STORE, END]), "0, Unneeded");
    assert_eq!(loosest(Gfx11, &[STORE, "s_waitcnt_vscnt null, 0x0", "buffer_gl0_inv", END]), "0, Unneeded");
    assert_eq!(loosest(Gfx9, &["ds_write_b32 v0, v9", LGKM_0, READ_V1, END]), "Unneeded");
}

#[test]
fn a_load_into_lds_makes_it_unknown_unless_a_register_needs_the_count_anyway() {
    let into_lds = "buffer_load_dword v0, s[0:3], 0 offen lds";
    assert_eq!(loosest(Gfx9, &[into_lds, VM_0, READ_V1, END]), "IntoLds");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, into_lds, VM_0, USE_V1, END]), "IntoLds");
    assert_eq!(loosest(Gfx9, &[into_lds, LOAD_V1, VM_0, USE_V1, END]), "0");
}

#[test]
fn a_load_may_be_for_a_later_iteration() {
    // The wait's own last pass finishes the load, but only as long as it is not loosened.
    let lines = [LOAD_V2, VM_0, USE_V1, LOAD_V1, "s_cbranch_scc1 -5", END];
    let need = dataflow(Gfx9, &lines).wait_needs(pc(1))[0];
    assert_eq!(need.loosest, Loosest::Count { count: 1, request: pc(3), needed_by: pc(2) });
    let twice_round = [USE_V1, "s_cbranch_scc1 1", END, LOAD_V1, LOAD_V2, VM_0, "s_branch -7"];
    assert_eq!(loosest(Gfx9, &twice_round), "1");
}

#[test]
fn no_count_is_beyond_its_field() {
    let lines = [&[READ_V1][..], &[READ_V2; 20], &[LGKM_0, USE_V1, END]].concat();
    assert_eq!([Gfx9, Gfx10].map(|generation| loosest(generation, &lines)), ["14", "20"]);
}

#[test]
fn callers_and_unknown_code_are_minded() {
    assert_eq!(loosest(Gfx9, &[VM_0, "s_setpc_b64 s[30:31]"]), "Unknown");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, VM_0, "s_setpc_b64 s[30:31]"]), "0");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, VM_0, "s_set_gpr_idx_on s0, gpr_idx(SRC0)", END]), "Unknown");
    assert_eq!(loosest(Gfx9, &[LOAD_V1, VM_0, "v_add_f32_e32 [0x02000000]", END]), "Unknown");
}

#[test]
fn a_walk_that_is_too_long_gives_unknown() {
    let lines = [&[LOAD_V1; 60][..], &[VM_0], &["s_nop 0"; 5000], &[END]].concat();
    assert_eq!(loosest(Gfx9, &lines), "Unknown");
}

#[test]
fn the_operations_in_flight_are_those_that_no_wait_has_covered() {
    let lines = ["s_load_dword s4, s[0:1], 0x0", READ_V1, READ_V2, "s_waitcnt lgkmcnt(1)", READ_V1, END];
    let in_flight = dataflow(Gfx9, &lines).in_flight(pc(5), Counter::Lgkm);
    assert_eq!(
        in_flight.iter().map(|it| (line(it.pc), it.newer)).collect::<Vec<_>>(),
        [(4, 0), (2, 1), (0, 2)]
    );
}
