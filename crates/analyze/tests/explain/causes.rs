//! Every cycle has one cause, and is exposed or hidden.

use wavetap_analyze::explain::Cause::*;
use wavetap_analyze::explain::Cycles;
use wavetap_core::WavePlace;

use crate::planted::{Planted, TARGETS, at, causes};

#[test]
fn issue_stall_nop_and_idle_are_told_apart_on_every_generation() {
    for target in TARGETS {
        let code =
            ["s_mov_b32 s0, 0", "v_mov_b32 v0, 0", "s_nop 7", "v_add_f32 v0, v0, v0", "ds_nop", "s_endpgm"];
        let mut planted = Planted::new(target, &code);
        let issue = planted.quantum();
        planted.wave(0, 0, 0).idle(40).run(2).wait(32).idle(8).run(1).stall(60).end();
        let explanation = planted.explain();
        let expected = [
            (IssueValu, 2 * issue),
            (IssueSalu, issue),
            (IssueLds, issue),
            (IssueControl, issue),
            (StallLds, 60),
            (Nop, 32),
            (Idle, 48),
        ];
        assert_eq!(causes(&explanation), expected, "{target}");
        assert_eq!(explanation.wave_cycles, 140 + 5 * issue, "{target}");
    }
}

#[test]
fn a_wave_that_never_ends_still_adds_up() {
    let mut planted = Planted::new("gfx942", &["v_mov_b32 v0, 0", "s_nop 0", "s_endpgm"]);
    planted.wave(0, 0, 0).run(1).wait(100);
    let explanation = planted.explain();
    assert_eq!(causes(&explanation), [(IssueValu, 4), (Nop, 100), (Idle, 4)]);
    assert_eq!((explanation.waves.traced, explanation.waves.cycles.count), (1, 0));
}

#[test]
fn a_wave_without_instructions_is_not_called_idle() {
    let mut planted = Planted::new("gfx1100", &["s_nop 0", "s_endpgm"]);
    planted.wave(0, 0, 0).run(1).end();
    planted.untraced_wave(WavePlace { cu: 0, simd: 0, slot: 1 }, 0, 500);
    let explanation = planted.explain();
    assert_eq!(causes(&explanation), [(IssueControl, 1), (Nop, 1), (Untraced, 500)]);
    assert_eq!((explanation.waves.traced, explanation.share(1)), (1, 0.5));
}

#[test]
fn a_sleep_is_not_blamed_on_the_next_instruction() {
    let mut planted = Planted::new("gfx1100", &["s_sleep 4", "v_mov_b32 v0, 0", "s_endpgm"]);
    planted.wave(0, 0, 0).idle(10).run(1).idle(256).run(1).end();
    assert_eq!(planted.explain().causes[WaitOther].total, 257);
}

#[test]
fn only_work_on_the_same_simd_hides_a_wait() {
    let mut code =
        vec!["s_cbranch_scc1 @4", "global_load_dword v0, v0, off", "s_waitcnt vmcnt(0)", "s_endpgm"];
    code.extend(["v_mov_b32 v0, 0"; 25]);
    code.push("s_endpgm");
    for (other_simd, exposed) in [(0, 400 - 27 * 4), (1, 400)] {
        let mut planted = Planted::new("gfx942", &code);
        planted.wave(0, 0, 0).run(2).wait(400).end();
        planted.wave(other_simd, 1, 100).branch().run(25).end();
        assert_eq!(at(&planted.explain(), 2).cycles, Cycles { total: 400, exposed });
    }
}

#[test]
fn long_waves_hide_each_other_across_pieces() {
    let code = ["v_mov_b32 v0, 0", "s_nop 7", "s_cbranch_scc1 @0", "s_endpgm"];
    let mut planted = Planted::new("gfx942", &code);
    // Each wave works for 8 cycles in 40, at different times.
    for slot in 0..3 {
        planted.wave(0, slot, 12 * u64::from(slot)).repeat(20_000, |wave, _| _ = wave.run(1).wait(32)).end();
    }
    let nops = planted.explain().causes[Nop];
    assert_eq!(nops.total, 3 * 20_000 * 32);
    assert!(nops.exposed.abs_diff(nops.total / 2) < 100, "{nops:?}");
}
