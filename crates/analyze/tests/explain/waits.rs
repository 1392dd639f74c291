//! Each generation's wait counters.

use wavetap_analyze::explain::Cause::{self, *};
use wavetap_analyze::explain::Explanation;

use crate::planted::{Planted, pc};

/// Runs straight through, with 400 cycles in each wait.
fn replay(target: &str, code: &[&str]) -> Explanation {
    let mut planted = Planted::new(target, &[code, &["s_endpgm"]].concat());
    let mut wave = planted.wave(0, 0, 0);
    for text in code {
        if text.starts_with("s_wait") {
            wave.wait(400)
        } else {
            wave.run(1).idle(16)
        };
    }
    wave.end();
    planted.explain()
}

/// The wait's cause, the index of the instruction that it blames, those that it retires, and whether
/// the blame is ambiguous.
fn blame(explanation: &Explanation, wait: usize) -> (Cause, usize, Vec<usize>, bool) {
    let wait = explanation.waits.iter().find(|found| found.site.pc == pc(wait)).unwrap();
    let index = |address: u64| (address - pc(0).address) as usize / 4;
    let retired = wait.producers.iter().filter(|producer| producer.retired > 0);
    let mut retired: Vec<_> = retired.map(|producer| index(producer.site.pc.address)).collect();
    retired.sort_unstable();
    let culprit = &wait.producers[0];
    assert_eq!(culprit.cycles, wait.cycles.total);
    (wait.cause, index(culprit.site.pc.address), retired, culprit.ambiguous)
}

#[test]
fn gfx9_counts_loads_and_stores_together() {
    let found = replay(
        "gfx942",
        &[
            "global_load_dword v0, v9, off",
            "buffer_load_dword v1, v9, s[0:3], 0 offen",
            "global_store_dword v9, v8, off",
            "ds_read_b32 v2, v9",
            "s_waitcnt vmcnt(1)",
            "s_waitcnt vmcnt(0)",
            "s_waitcnt lgkmcnt(0)",
        ],
    );
    assert_eq!(blame(&found, 4), (WaitLoad, 1, vec![0, 1], false));
    assert_eq!(blame(&found, 5), (WaitStore, 2, vec![2], false));
    assert_eq!(blame(&found, 6), (WaitLds, 3, vec![3], false));

    let producer = &found.waits.iter().find(|wait| wait.site.pc == pc(4)).unwrap().producers[0];
    assert_eq!((producer.distance_instructions, producer.distance_cycles), (3.0, 44.0));
}

#[test]
fn gfx10_and_gfx11_count_stores_apart() {
    for target in ["gfx1030", "gfx1100"] {
        let found = replay(
            target,
            &[
                "global_load_dword v0, v9, off",
                "global_atomic_add v1, v9, v8, off glc",
                "global_store_dword v9, v8, off",
                "global_atomic_add v9, v8, off",
                "buffer_gl0_inv",
                "s_waitcnt vmcnt(0)",
                "s_waitcnt_vscnt null, 0x0",
            ],
        );
        assert_eq!(blame(&found, 5), (WaitLoad, 1, vec![0, 1], false), "{target}");
        assert_eq!(blame(&found, 6), (WaitStore, 3, vec![2, 3], false), "{target}");
    }
}

#[test]
fn a_returning_message_counts_twice_on_gfx11() {
    let found = replay(
        "gfx1100",
        &[
            "ds_load_b32 v0, v9",
            "s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_REALTIME)",
            "s_waitcnt lgkmcnt(2)",
            "s_waitcnt lgkmcnt(0)",
        ],
    );
    // With three counted, the first wait blocks. A message may overtake, so only a wait for 0 retires anything.
    assert_eq!(blame(&found, 2), (WaitLds, 0, vec![], true));
    assert_eq!(blame(&found, 3).2, [0, 1]);
}

#[test]
fn gfx12_has_a_counter_for_each_kind() {
    let found = replay(
        "gfx1201",
        &[
            "global_load_b32 v0, v9, off",
            "image_sample v1, v9, s[0:7], s[8:11]",
            "image_load v2, v9, s[0:7]",
            "image_bvh_intersect_ray v[4:7], v9, s[0:3]",
            "global_store_b32 v9, v8, off",
            "ds_load_b32 v3, v9",
            "s_buffer_load_b32 s0, s[4:7], 0x0",
            "s_wait_samplecnt 0x0",
            "s_wait_bvhcnt 0x0",
            "s_wait_loadcnt 0x0",
            "s_wait_storecnt 0x0",
            "s_wait_dscnt 0x0",
            "s_wait_kmcnt 0x0",
        ],
    );
    let expected = [
        (WaitLoad, 1, vec![1], false),
        (WaitLoad, 3, vec![3], false),
        (WaitLoad, 2, vec![0, 2], false),
        (WaitStore, 4, vec![4], false),
        (WaitLds, 5, vec![5], false),
        (WaitScalar, 6, vec![6], false),
    ];
    assert_eq!((7..13).map(|wait| blame(&found, wait)).collect::<Vec<_>>(), expected);
}

#[test]
fn gfx1250_counts_copies_apart_and_idle_drains_all() {
    let found = replay(
        "gfx1250",
        &[
            "global_load_async_to_lds_b128 v0, v[2:3], off",
            "tensor_load_to_lds s[0:3], s[4:11]",
            "ds_load_b32 v3, v9",
            "global_load_b32 v0, v9, off",
            "s_wait_tensorcnt 0x0",
            "s_wait_asynccnt 0x0",
            "s_wait_idle",
        ],
    );
    assert_eq!(blame(&found, 4), (WaitLoad, 1, vec![1], false));
    assert_eq!(blame(&found, 5), (WaitLoad, 0, vec![0], false));
    assert_eq!(blame(&found, 6), (WaitLoad, 3, vec![2, 3], true));
}

#[test]
fn scalar_buffer_loads_and_images_are_blamed_on_gfx9() {
    let found = replay(
        "gfx942",
        &[
            "s_buffer_load_dword s0, s[4:7], 0x0",
            "image_sample v1, v9, s[0:7], s[8:11]",
            "s_waitcnt lgkmcnt(0)",
            "s_waitcnt vmcnt(0)",
        ],
    );
    assert_eq!(blame(&found, 2), (WaitScalar, 0, vec![0], false));
    assert_eq!(blame(&found, 3), (WaitLoad, 1, vec![1], false));
}

#[test]
fn after_a_scalar_load_only_a_wait_for_zero_retires() {
    let code = [
        "ds_read_b32 v0, v9",
        "s_load_dword s0, s[4:5], 0x0",
        "s_waitcnt lgkmcnt(1)",
        "s_waitcnt lgkmcnt(0)",
    ];
    let found = replay("gfx942", &code);
    assert_eq!(blame(&found, 2), (WaitLds, 0, vec![], true));
    assert_eq!(blame(&found, 3), (WaitScalar, 1, vec![0, 1], true));
}

#[test]
fn a_flat_load_is_on_two_counters_but_retired_once() {
    let found = replay("gfx942", &["flat_load_dword v0, v[2:3]", "s_waitcnt vmcnt(0) lgkmcnt(0)"]);
    assert_eq!(blame(&found, 1), (WaitLoad, 0, vec![0], false));
    assert_eq!(found.waits[0].producers[0].retired, 1);
}

#[test]
fn a_wait_on_two_counters_goes_to_the_operation_that_is_least_overdue() {
    let code =
        ["global_load_dword v0, v9, off", "ds_write_b32 v9, v8", "s_waitcnt vmcnt(0) lgkmcnt(0)", "s_endpgm"];
    for (gap, wait, expected) in [(0, 800, (WaitLoad, 0)), (5000, 80, (WaitLds, 1))] {
        let mut planted = Planted::new("gfx942", &code);
        planted.wave(0, 0, 0).run(1).idle(gap).run(1).wait(wait).end();
        assert_eq!(blame(&planted.explain(), 2), (expected.0, expected.1, vec![0, 1], true));
    }
}

#[test]
fn the_end_of_a_wave_waits_for_its_stores() {
    for target in ["gfx942", "gfx1201"] {
        let mut planted = Planted::new(target, &["global_store_dword v9, v8, off", "s_endpgm"]);
        planted.wave(0, 0, 0).run(1).idle(300).end();
        let found = planted.explain();
        assert_eq!(blame(&found, 1), (WaitStore, 0, vec![0], false), "{target}");
        assert_eq!(found.causes[WaitStore].total, 300, "{target}");
    }
}
