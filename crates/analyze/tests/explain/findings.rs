//! The findings name the planted problem, with its size.

use wavetap_analyze::explain::{Cause, FindingKind};
use wavetap_core::WavePlace;
use wavetap_decode::Dispatch;

use crate::planted::{Planted, pc};

#[test]
fn findings_are_ranked_by_what_they_could_save() {
    let code = [
        "global_load_dword v0, v9, off",
        "s_waitcnt vmcnt(0)",
        "ds_write_b32 v9, v0",
        "s_nop 7",
        "s_cbranch_scc1 @0",
        "s_endpgm",
    ];
    let mut planted = Planted::new("gfx942", &code);
    planted.wave(0, 0, 0).repeat(100, |wave, _| _ = wave.run(1).wait(700).stall(200).wait(88)).end();
    let findings = planted.explain().findings;

    let found: Vec<_> =
        findings.iter().map(|finding| (finding.kind, (100.0 * finding.max_saving).round())).collect();
    assert_eq!(
        found,
        [
            (FindingKind::Wait, 70.0),
            (FindingKind::Occupancy, 50.0),
            (FindingKind::Stall, 20.0),
            (FindingKind::Nop, 9.0)
        ]
    );
    let first = &findings[0];
    assert_eq!(
        (first.cause, first.in_loop, first.max_saving_cycles),
        (Some(Cause::WaitLoad), Some(0), 70_000)
    );
    assert_eq!(first.sites.iter().map(|site| site.pc).collect::<Vec<_>>(), [pc(1), pc(0)]);
    assert!(first.evidence.contains("700 cycles per hit"), "{}", first.evidence);
}

#[test]
fn a_wait_that_other_waves_hide_is_no_finding() {
    let mut code = vec!["global_load_dword v0, v9, off", "s_waitcnt vmcnt(0)"];
    code.extend(["v_fma_f32 v0, v0, v0, v0"; 48]);
    code.extend(["s_cbranch_scc1 @0", "s_endpgm"]);
    let mut planted = Planted::new("gfx942", &code);
    for slot in 0..2 {
        planted
            .wave(0, slot, 200 * u64::from(slot))
            .repeat(100, |wave, _| _ = wave.run(1).wait(200).run(48))
            .end();
    }
    let explanation = planted.explain();
    assert!(explanation.share(explanation.causes[Cause::WaitLoad].total) > 0.49);
    assert_eq!(
        explanation.findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(),
        [FindingKind::Issue]
    );
}

#[test]
fn more_waves_are_not_advised_when_memory_is_saturated() {
    let code = ["global_load_dword v0, v9, off", "s_waitcnt vmcnt(0)", "s_cbranch_scc1 @0", "s_endpgm"];
    let mut planted = Planted::new("gfx942", &code);
    planted.wave(0, 0, 0).repeat(10, |wave, _| _ = wave.run(1).wait(3000)).end();
    let [finding] = &planted.explain().findings[..] else { panic!("expected one finding") };
    assert!(finding.advice.contains("saturated"), "{}", finding.advice);
}

#[test]
fn a_wait_for_a_spill_is_called_scratch() {
    let mut planted =
        Planted::new("gfx942", &["scratch_load_dword v0, off, s0", "s_waitcnt vmcnt(0)", "s_endpgm"]);
    planted.wave(0, 0, 0).run(1).wait(500).end();
    assert_eq!(planted.explain().findings[0].kind, FindingKind::Scratch);
}

#[test]
fn the_resource_that_keeps_waves_out_is_named_with_its_next_step() {
    let mut launch = Dispatch::default();
    (launch.threads, launch.vgprs, launch.sgprs) = ([64, 1, 1], 264, 32);
    let mut planted = Planted::launched("gfx942", &["s_nop 0", "s_endpgm"], &launch);
    planted.wave(0, 0, 0).wait(992).end();
    planted.wave(0, 0, 1000).wait(992).end();
    planted.untraced_wave(WavePlace { cu: 1, simd: 0, slot: 0 }, 0, 1000);
    let findings = planted.explain().findings;
    let of_kind = |kind| findings.iter().find(|finding| finding.kind == kind).unwrap();
    assert!(of_kind(FindingKind::Occupancy).advice.starts_with("At most 256 VGPRs would allow 2 waves"));
    assert_eq!(of_kind(FindingKind::Occupancy).max_saving, 0.5);
    assert!((of_kind(FindingKind::Tail).max_saving - 0.25).abs() < 0.01);
}
