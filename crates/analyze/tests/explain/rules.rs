//! Each rule fires on a planted trace, and not on one that differs only in what the rule is about.

use wavetap_analyze::explain::{Confidence, Explanation, Finding, Remedy};
use wavetap_core::WavePlace;

use crate::planted::{Planted, pc};
use crate::scripted::{LOAD, Line, MFMA, NOP, Script, VALU, WAIT, finding, looping};

const LDS_READ: &str = "ds_read_b128 v[0:3], v9";
const LDS_WAIT: &str = "s_waitcnt lgkmcnt(0)";
const USE: &str = "v_add_f32_e32 v4, v0, v4";

/// Gives the finding of the trace that has the trouble.
#[track_caller]
fn only_first(remedy: Remedy, [trouble, near_miss]: [Explanation; 2]) -> Finding {
    assert!(finding(&near_miss, remedy).is_none(), "{:#?}", near_miss.findings);
    let found = finding(&trouble, remedy)
        .unwrap_or_else(|| panic!("{:#?} {:#?}", trouble.findings, trouble.main_measures()));
    assert!(found.expected_saving <= found.max_saving && found.max_saving <= 1.0, "{found:?}");
    found.clone()
}

fn percent(share: f64) -> f64 {
    (100.0 * share).round()
}

/// So many of one access, and then a wait for them and their use.
fn batch(access: Line<'static>, count: usize, wait: u64) -> Vec<Line<'static>> {
    [vec![access; count], vec![(WAIT, wait), (USE, 0)]].concat()
}

#[test]
fn issue_loads_earlier() {
    let traces = [300, 40].map(|other_work| looping(&[(LOAD, 0), (WAIT, 688), (USE, 0), (NOP, other_work)]));
    let found = only_first(Remedy::IssueLoadsEarlier, traces);
    assert_eq!(Vec::from_iter(found.sites.iter().map(|site| site.pc)), [pc(1), pc(0)]);
    assert_eq!(
        (percent(found.expected_saving), percent(found.max_saving), found.in_loop),
        (31.0, 69.0, Some(0))
    );
}

#[test]
fn deepen_pipeline() {
    let found =
        only_first(Remedy::DeepenPipeline, [7, 9].map(|loads| looping(&batch((LOAD, 0), loads, 1000))));
    assert!(found.advice.contains("There is room for its 28 more VGPRs"), "{}", found.advice);
}

#[test]
fn a_stage_that_does_not_fit_is_not_advised() {
    let mut script = Script::new(&batch((LOAD, 0), 7, 1000));
    script.launch.vgprs = 496;
    let explanation = script.explain();
    let advice = &finding(&explanation, Remedy::DeepenPipeline).unwrap().advice;
    assert!(advice.contains("does not fit"), "{advice}");
}

#[test]
fn loosen_wait_that_drains_a_newer_stage() {
    let (to_lds, spare, drain) =
        (("buffer_load_dword v9, s[0:3], 0 offen lds", 0), ("s_waitcnt vmcnt(1)", 0), (WAIT, 500));
    let traces =
        [[to_lds, to_lds, spare, drain, (LDS_READ, 0)], [to_lds, to_lds, spare, (LDS_READ, 0), drain]];
    let found = only_first(Remedy::LoosenWait, traces.map(|body| looping(&body)));
    assert_eq!((found.sites[0].pc, found.confidence), (pc(3), Confidence::Likely));
}

#[test]
fn loosen_wait_that_dataflow_shows_too_strict() {
    let traces = [USE, "v_add_f32_e32 v4, v0, v10"].map(|user| {
        let later = ("global_load_dword v10, v[8:9], off", 0);
        looping(&[
            (LOAD, 0),
            (NOP, 600),
            later,
            (WAIT, 600),
            (user, 0),
            (NOP, 600),
            (WAIT, 0),
            ("v_mov_b32_e32 v5, v10", 0),
        ])
    });
    let found = only_first(Remedy::LoosenWait, traces);
    assert!(
        found.advice.starts_with("Wait with a count of 1") && found.confidence == Confidence::Measured,
        "{found:?}"
    );
}

#[test]
fn move_fewer_bytes() {
    // 16 KB in 2,000 cycles is what an MI300X has for each compute unit. The longer latency is not saturation.
    let traces = [2000, 3200].map(|latency| looping(&batch((LOAD, 0), 4, latency)));
    assert_eq!(traces[0].findings.len(), 1, "{:#?}", traces[0].findings);
    assert_eq!(only_first(Remedy::MoveFewerBytes, traces).confidence, Confidence::Measured);
}

#[test]
fn widen_accesses() {
    let accesses = ["global_load_dwordx2 v[0:1], v[8:9], off", LOAD];
    let found =
        only_first(Remedy::WidenAccesses, accesses.map(|access| looping(&batch((access, 60), 8, 100))));
    assert_eq!(percent(found.max_saving), 50.0);
}

#[test]
fn coalesce_accesses() {
    let traces = ["global_load_dword v0, v[8:9], off", LOAD]
        .map(|access| Script { waves: (4, 100), ..Script::new(&batch((access, 400), 8, 100)) }.explain());
    assert_eq!(only_first(Remedy::CoalesceAccesses, traces).confidence, Confidence::Likely);
}

#[test]
fn prefetch_lds() {
    let traces = [4, 120].map(|ahead| looping(&[(LDS_READ, 0), (NOP, ahead), (LDS_WAIT, 48), (MFMA, 0)]));
    assert_eq!(only_first(Remedy::PrefetchLds, traces).sites[1].pc, pc(0));
}

#[test]
fn fix_lds_conflicts() {
    // Four waves take turns, so each stalls either way. Only the pace differs.
    let traces = [16, 4].map(|pace| {
        Script { waves: (4, pace), ..Script::new(&[("ds_write_b32 v9, v0", 4 * pace - 4); 16]) }.explain()
    });
    let found = only_first(Remedy::FixLdsConflicts, traces);
    assert!(found.evidence.contains("every 16 cycles, where its width needs 4"), "{}", found.evidence);
}

#[test]
fn stagger_waves() {
    let traces = [false, true].map(|is_staggered| {
        let phases = [
            &["s_cbranch_scc0 @2", "s_barrier", NOP, "s_barrier"][..],
            &[MFMA; 8],
            &["s_barrier", "s_cbranch_scc1 @2"],
        ];
        let mut planted = Planted::new("gfx942", &[&phases.concat()[..], &["s_endpgm"]].concat());
        for slot in 0..2 {
            let (mut wave, mut releases) = (planted.wave(0, slot, 0), (1..).map(|meeting| 600 * meeting));
            if is_staggered && slot == 1 {
                wave.run(1).barrier_until(releases.next().unwrap());
            } else {
                wave.branch();
            }
            let body = |wave: &mut crate::planted::Runner<'_>, _| {
                wave.wait(560).barrier_until(releases.next().unwrap());
                (0..8).for_each(|_| _ = wave.stall(60));
                wave.barrier_until(releases.next().unwrap());
            };
            wave.repeat(40, body).end();
        }
        planted.explain()
    });
    assert_eq!(traces.each_ref().map(|trace| trace.loops[0].measures.phase.unwrap().lockstep), [1.0, 0.0]);
    only_first(Remedy::StaggerWaves, traces);
}

#[test]
fn fewer_barriers() {
    // The barriers take as long in both, but in the second they wait for a late wave.
    let traces = [440, 480].map(|late| {
        let mut planted =
            Planted::new("gfx942", &[NOP, "s_barrier", NOP, "s_barrier", "s_cbranch_scc1 @0", "s_endpgm"]);
        for (simd, work) in [(0, 440), (1, late)] {
            let meet = |wave: &mut crate::planted::Runner<'_>, number: u64| {
                _ = wave.wait(work).barrier_until(492 * number + 488)
            };
            planted
                .wave(simd, 0, 0)
                .repeat(50, |wave, pass| (0..2).for_each(|half| meet(wave, 2 * pass + half)))
                .end();
        }
        planted.explain()
    });
    only_first(Remedy::FewerBarriers, traces);
}

#[test]
fn cut_spills() {
    let traces = ["scratch_load_dword v0, off, s0", "global_load_dword v0, v[8:9], off"]
        .map(|load| looping(&batch((load, 0), 1, 500)));
    assert!(traces[0].waits[0].drains_scratch && !traces[1].waits[0].drains_scratch);
    assert!(only_first(Remedy::CutSpills, traces).expected_saving > 0.95);
}

#[test]
fn cut_overhead() {
    // Six instructions issue while the matrix unit works, for nothing.
    let traces = [22, 6].map(|others| looping(&[vec![(MFMA, 0)], vec![(VALU, 0); others]].concat()));
    let found = only_first(Remedy::CutOverhead, traces);
    assert!(found.evidence.contains("22 v_add_f32"), "{}", found.evidence);
}

#[test]
fn break_dependencies() {
    let traces = ["v_mul_f32_e32 v2, v1, v3", "v_mul_f32_e32 v2, v7, v3"]
        .map(|second| looping(&[("v_exp_f32_e32 v1, v0", 0), (second, 24)]));
    let found = only_first(Remedy::BreakDependencies, traces);
    assert_eq!(Vec::from_iter(found.sites.iter().map(|site| site.pc)), [pc(1), pc(0)]);
}

#[test]
fn unroll() {
    only_first(Remedy::Unroll, [3, 16].map(|body| looping(&vec![(VALU, 0); body])));
}

#[test]
fn raise_occupancy() {
    let traces = [264, 400].map(|vgprs| {
        let mut script = Script { rounds: 3, ..Script::new(&[(NOP, 100)]) };
        script.launch.vgprs = vgprs;
        script.explain()
    });
    let found = only_first(Remedy::RaiseOccupancy, traces);
    assert_eq!((found.advice.as_str(), found.max_saving), ("At most 256 VGPRs would allow 2 waves.", 0.5));
}

#[test]
fn fill_grid_that_leaves_units_empty() {
    let found = only_first(
        Remedy::FillGrid,
        [3, 8].map(|units| Script { units, ..Script::new(&[(VALU, 0); 16]) }.explain()),
    );
    assert!(found.evidence.contains("on 3 of the 9 CUs") && percent(found.max_saving) == 67.0, "{found:?}");
}

#[test]
fn fill_grid_whose_last_round_is_partly_empty() {
    let traces = [3, 9].map(|in_last_round| {
        let mut planted = Planted::new("gfx942", &[NOP, "s_endpgm"]);
        planted.wave(0, 0, 0).wait(9992).end();
        planted.wave(0, 0, 10_000).wait(9992).end();
        for (cu, begin) in (1..9).map(|cu| (cu, 0)).chain((1..in_last_round).map(|cu| (cu, 10_000))) {
            planted.untraced_wave(WavePlace { cu, simd: 0, slot: 0 }, begin, begin + 9992);
        }
        planted.explain()
    });
    assert_eq!(percent(only_first(Remedy::FillGrid, traces).max_saving), 33.0);
}

#[test]
fn balance_work() {
    // One wave takes eight times as long in both, but in the second it runs no more instructions.
    let traces = [(400, 40), (50, 348)].map(|longest| {
        let mut planted = Planted::new("gfx942", &[NOP, "s_cbranch_scc1 @0", "s_endpgm"]);
        for (simd, (iterations, cycles)) in (0..).zip([longest, (50, 40), (50, 40), (50, 40)]) {
            planted.wave(simd, 0, 0).repeat(iterations, |wave, _| _ = wave.wait(cycles)).end();
        }
        planted.explain()
    });
    assert_eq!(percent(only_first(Remedy::BalanceWork, traces).max_saving), 66.0);
}

#[test]
fn fill_lanes() {
    let traces = [16, 60].map(|threads| {
        let mut script = Script::new(&[(VALU, 0); 16]);
        script.launch.threads = [threads, 1, 1];
        script.explain()
    });
    assert_eq!(only_first(Remedy::FillLanes, traces).advice, "Make the workgroup size a multiple of 64.");
}

#[test]
fn cold_start() {
    // The same idle cycles in all: in the first pass alone, or in every pass.
    let traces = [(1600, 0), (200, 200)].map(|(first, later)| {
        let mut planted = Planted::new("gfx1201", &[VALU, NOP, VALU, "s_cbranch_scc1 @0", "s_endpgm"]);
        let gap = |pass| if pass == 0 { first } else { later };
        planted.wave(0, 0, 0).repeat(8, |wave, pass| _ = wave.run(1).wait(100).idle(gap(pass)).run(1)).end();
        planted.explain()
    });
    assert_eq!(only_first(Remedy::ColdStart, traces).sites[0].pc, pc(2));
}

#[test]
fn trace_elsewhere() {
    // A short path that stores a result is the kernel's work, however much other code there is.
    let traces = [VALU, "global_store_dword v[8:9], v4, off"].map(|last| {
        let mut planted =
            Planted::new("gfx942", &[&["s_cbranch_scc1 @41"][..], &[VALU; 40], &[last, "s_endpgm"]].concat());
        planted.wave(0, 0, 0).branch().run(1).end();
        planted.explain()
    });
    assert_eq!((traces[0].findings.len(), traces[0].headline()), (1, None));
    assert!(only_first(Remedy::TraceElsewhere, traces).title.contains("3 of 43 instructions"));
}
