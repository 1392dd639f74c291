//! Pairing across a recompile, and telling change from noise.

use std::slice;

use wavetap_analyze::diff::{DispatchDiff, diff};
use wavetap_analyze::explain::{Cause, Explanation};

use crate::lines::with_sources;
use crate::planted::{Planted, pc};

fn between(before: &Explanation, after: &Explanation) -> DispatchDiff {
    diff(slice::from_ref(before), slice::from_ref(after)).dispatches.remove(0)
}

/// Each wave waits for a load, for as long as `waits` says.
fn loading(waits: impl IntoIterator<Item = u64>) -> Explanation {
    let mut planted =
        Planted::new("gfx942", &["global_load_dword v0, v9, off", "s_waitcnt vmcnt(0)", "s_endpgm"]);
    let mut begin = 0;
    for cycles in waits {
        planted.wave(0, 0, begin).run(1).wait(cycles).end();
        begin += cycles + 12;
    }
    planted.explain()
}

#[test]
fn loops_and_instructions_are_paired_when_addresses_and_registers_move() {
    let code = [
        "ds_read_b32 v1, v0",
        "s_waitcnt lgkmcnt(0)",
        "s_cbranch_scc1 @0",
        "global_load_dword v2, v0, off",
        "s_waitcnt vmcnt(0)",
        "s_cbranch_scc1 @3",
        "s_endpgm",
    ];
    let mut planted = Planted::new("gfx942", &code);
    planted
        .wave(0, 0, 0)
        .repeat(10, |wave, _| _ = wave.run(1).wait(100))
        .repeat(10, |wave, _| _ = wave.run(1).wait(800))
        .end();
    let before = planted.explain();

    // The loops have changed places, and one has gained an instruction.
    let code = [
        "global_load_dword v7, v3, off",
        "v_mov_b32 v1, 0",
        "s_waitcnt vmcnt(0)",
        "s_cbranch_scc1 @0",
        "ds_read_b32 v8, v3",
        "s_waitcnt lgkmcnt(0)",
        "s_cbranch_scc1 @4",
        "s_endpgm",
    ];
    let mut planted = Planted::new("gfx942", &code);
    planted
        .wave(0, 0, 0)
        .repeat(10, |wave, _| _ = wave.run(2).wait(500))
        .repeat(10, |wave, _| _ = wave.run(1).wait(100))
        .end();
    let found = between(&before, &planted.explain());

    assert_eq!((found.paired_instructions, found.removed_instructions, found.added_instructions), (7, 0, 1));
    let causes: Vec<_> = found.causes.iter().map(|found| (found.cause, found.cycles.change)).collect();
    assert_eq!(causes, [(Cause::WaitLoad, -3000.0), (Cause::IssueValu, 40.0)]);
    let [changed] = &found.loops[..] else { panic!("{:?}", found.loops) };
    assert_eq!(
        (
            changed.before.as_ref().unwrap().index,
            changed.after.as_ref().unwrap().index,
            changed.cycles.change
        ),
        (1, 0, -2960.0)
    );
    let wait = &found.instructions[0];
    assert_eq!((wait.before.as_ref().unwrap().pc, wait.after.as_ref().unwrap().pc), (pc(4), pc(2)));
}

#[test]
fn a_shift_counts_only_if_it_stands_out_from_the_scatter() {
    let waits = |base: u64, scatter: u64| loading((0..40).map(move |wave| base + wave * 7 % 5 * scatter));
    let steady = between(&waits(1000, 4), &waits(1060, 4));
    assert!(steady.wave.unwrap().significant && steady.causes[0].cycles.significant);
    assert!(steady.is_slower_by_more_than(0.05) && !steady.is_slower_by_more_than(0.07));

    let scattered = between(&waits(200, 400), &waits(260, 400));
    assert_eq!(scattered.wave.unwrap().change, 60.0);
    assert!(!scattered.wave.unwrap().significant && !scattered.is_slower_by_more_than(0.01));
    assert!(!between(&waits(1060, 4), &waits(1000, 4)).is_slower_by_more_than(0.0));
}

#[test]
fn lines_follow_their_instructions_through_an_edit_and_a_build_without_line_info() {
    let build = |[first, second]: [&str; 2], cycles| {
        with_sources(&[("v_mov_b32 v0, 0", first, 4), ("v_exp_f32 v0, v0", second, cycles)])
    };
    let before = build(["old/k.hip:1", "old/k.hip:2"], 16);
    for (after, line) in
        [(build(["new/k.hip:2", "new/k.hip:5"], 64), "k.hip:5"), (build(["", ""], 64), "k.hip:2")]
    {
        let lines: Vec<_> = between(&before, &after)
            .lines
            .iter()
            .map(|line| (line.source.as_ref().unwrap().to_string(), line.cycles.change))
            .collect();
        assert_eq!(lines, [(line.to_owned(), 48.0)]);
    }
}

#[test]
fn dispatches_pair_by_name_and_then_by_their_code() {
    let named = |name: &str, mut explanation: Explanation| {
        explanation.kernel = Some(name.to_owned());
        explanation
    };
    let other = || with_sources(&[("v_exp_f32 v0, v0", "", 4)]);
    let before =
        [named("copy<4>(float*)", other()), named("gemm_64", loading([100])), named("gone", other())];
    let after = [named("gemm_128", loading([200])), named("copy<8>(float*)", other())];
    let found = diff(&before, &after);
    let partners: Vec<_> =
        found.dispatches.iter().map(|pair| pair.after.kernel.as_deref().unwrap()).collect();
    assert_eq!(partners, ["copy<8>(float*)", "gemm_128"]);
    assert_eq!((found.only_before.len(), found.only_after.len()), (1, 0));
}

#[test]
fn each_of_many_loops_finds_its_partner_when_all_have_changed() {
    const LOOPS: usize = 300;
    let kernel = |extra: &[&str]| {
        let (mut code, mut lengths) = (Vec::<String>::new(), Vec::new());
        for number in 0..LOOPS {
            let start = code.len();
            let body = [("v_add_f32 v0, v0, v0", number % 20), ("v_exp_f32 v0, v0", number / 20)];
            code.extend(body.iter().flat_map(|&(text, times)| vec![text.to_owned(); 10 + times]));
            code.extend(
                extra.iter().map(|&text| text.to_owned()).chain([format!("s_cbranch_scc1 @{start}")]),
            );
            lengths.push(code.len() - start);
        }
        code.push("s_endpgm".to_owned());
        let mut planted = Planted::new("gfx942", &Vec::from_iter(code.iter().map(String::as_str)));
        planted.wave(0, 0, 0).run(lengths.iter().sum()).end();
        planted.explain()
    };
    let found = between(&kernel(&[]), &kernel(&["s_add_u32 s0, s0, 1"]));
    assert_eq!((found.removed_instructions, found.added_instructions), (0, LOOPS));
    assert!(found.loops.len() == LOOPS && found.loops.iter().all(|found| found.cycles.change == 4.0));
}
