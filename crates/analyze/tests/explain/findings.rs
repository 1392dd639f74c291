//! How findings are ranked and kept from contradicting each other, and the notes beside them.

use wavetap_analyze::explain::{Cause, Explanation, FindingKind, Limiter, NoteKind, Remedy};

use crate::planted::Planted;
use crate::scripted::{LOAD, MFMA, NOP, Script, VALU, WAIT, finding, looping};

fn remedies(explanation: &Explanation) -> Vec<Remedy> {
    explanation.findings.iter().map(|finding| finding.remedy).collect()
}

#[test]
fn findings_are_ranked_by_what_they_are_expected_to_save() {
    let mut script = Script::new(&[(LOAD, 0), (WAIT, 688), ("v_mov_b32_e32 v4, v0", 0), (NOP, 300)]);
    script.launch.vgprs = 400;
    let explanation = script.explain();
    assert_eq!(
        remedies(&explanation),
        [Remedy::IssueLoadsEarlier, Remedy::DeepenPipeline, Remedy::BreakDependencies]
    );
    let first = &explanation.findings[0];
    assert_eq!(
        (first.kind, first.cause, first.max_saving_cycles),
        (FindingKind::Wait, Some(Cause::WaitLoad), 4 * 50 * 688)
    );
}

#[test]
fn two_loops_with_one_trouble_make_one_finding() {
    let spill = "scratch_load_dword v0, off, s0";
    let mut planted = Planted::new(
        "gfx942",
        &[spill, WAIT, "s_cbranch_scc1 @0", spill, WAIT, "s_cbranch_scc1 @3", "s_endpgm"],
    );
    let mut wave = planted.wave(0, 0, 0);
    wave.repeat(10, |wave, _| _ = wave.run(1).wait(400))
        .repeat(10, |wave, _| _ = wave.run(1).wait(600))
        .end();
    let explanation = planted.explain();
    let spills: Vec<_> =
        explanation.findings.iter().filter(|finding| finding.remedy == Remedy::CutSpills).collect();
    assert!(
        matches!(spills[..], [only] if only.in_loop == Some(1) && only.expected_saving > 0.95),
        "{spills:?}"
    );
}

#[test]
fn a_kernel_that_spills_is_not_told_to_use_fewer_registers() {
    let mut script =
        Script { rounds: 3, ..Script::new(&[("scratch_load_dword v0, off, s0", 0), (WAIT, 500)]) };
    script.launch.vgprs = 264;
    assert_eq!(remedies(&script.explain()), [Remedy::CutSpills]);
}

#[test]
fn a_wait_that_other_waves_hide_is_no_finding() {
    let code = [
        &["global_load_dword v0, v9, off", WAIT][..],
        &["v_fma_f32 v0, v0, v0, v0"; 48],
        &["s_cbranch_scc1 @0", "s_endpgm"],
    ];
    let mut planted = Planted::new("gfx942", &code.concat());
    for slot in 0..2 {
        planted
            .wave(0, slot, 200 * u64::from(slot))
            .repeat(100, |wave, _| _ = wave.run(1).wait(200).run(48))
            .end();
    }
    let explanation = planted.explain();
    assert!(explanation.share(explanation.causes[Cause::WaitLoad].total) > 0.49);
    assert!(explanation.findings.iter().all(|finding| finding.kind != FindingKind::Wait));
    assert!(finding(&explanation, Remedy::CutOverhead).is_some());
}

#[test]
fn a_kernel_near_its_limit_is_told_so() {
    let explanation = looping(&[(MFMA, 20), (VALU, 0)]);
    let bound = explanation.main_measures().bound.unwrap();
    assert!(
        bound.limit == Limiter::Matrix && bound.share > 0.98 && bound.least_cycles.round() == 32.0,
        "{bound:?}"
    );
    assert_eq!((remedies(&explanation), explanation.notes[0].kind), (vec![], NoteKind::NearLimit));
}

#[test]
fn a_cost_that_no_rule_explains_says_what_to_capture() {
    // All loads go out before the one wait, and enough are in flight.
    let explanation =
        looping(&[vec![(LOAD, 0); 9], vec![(WAIT, 1000), ("v_mov_b32_e32 v4, v0", 0)]].concat());
    let [note] = &explanation.notes[..] else { panic!("{:?}", explanation.findings) };
    assert!(note.kind == NoteKind::Undecided && note.text.contains("Count L2 hits"), "{note:?}");
}

#[test]
fn a_few_compute_units_do_not_saturate_memory() {
    // The two request as much as the whole engine has a share of.
    let body = [vec![(LOAD, 0); 4], vec![(WAIT, 440), ("v_mov_b32_e32 v4, v0", 0)]].concat();
    let explanation = Script { units: 2, ..Script::new(&body) }.explain();
    assert!(!explanation.main_measures().memory.unwrap().backed_up);
    assert_eq!(explanation.findings[0].remedy, Remedy::FillGrid);
}

#[test]
fn loads_that_pile_up_without_stalling_are_backed_up() {
    let explanation =
        looping(&[vec![(LOAD, 0); 24], vec![(WAIT, 2000), ("v_mov_b32_e32 v4, v0", 0)]].concat());
    assert_eq!(remedies(&explanation), [Remedy::MoveFewerBytes]);
}

#[test]
fn one_very_long_stall_is_neither_a_dependency_nor_a_queue() {
    let body = [("v_mov_b32_e32 v8, v1", 0), ("v_mov_b32_e32 v9, v8", 4000), (LOAD, 6000), (WAIT, 100)];
    let found = remedies(&Script { iterations: 1, ..Script::new(&body) }.explain());
    assert!(
        !found.contains(&Remedy::BreakDependencies) && !found.contains(&Remedy::CoalesceAccesses),
        "{found:?}"
    );
}
