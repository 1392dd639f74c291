//! Barriers, and the spread between waves.

use crate::planted::{Planted, TARGETS, pc};

#[test]
fn the_late_wave_and_its_delay_are_named() {
    for target in TARGETS {
        let barrier: &[&str] = if target < "gfx12" || target == "gfx942" {
            &["s_barrier"]
        } else {
            &["s_barrier_signal -1", "s_barrier_wait -1"]
        };
        let code = [&["s_nop 0"], barrier, &["s_cbranch_scc1 @0", "s_endpgm"]].concat();
        let mut planted = Planted::new(target, &code);
        for slot in 0..3 {
            let delay = if slot == 1 { 900 } else { 100 };
            let mut wave = planted.wave(0, slot, 4 * u64::from(slot));
            wave.repeat(200, |wave, iteration| _ = wave.wait(delay).barrier_until(1000 * (iteration + 1)))
                .end();
        }
        let explanation = planted.explain();
        let found = &explanation.barriers[0];
        assert_eq!((found.hits, found.meetings), (600, 200), "{target}");
        assert_eq!((found.last[0].wave, found.last[0].times), (1, 200), "{target}");
        assert!((found.arrival_spread - 800.0).abs() < 1.0, "{target}: {}", found.arrival_spread);
        assert_eq!(found.last_delayed_at.as_ref().unwrap().pc, pc(0), "{target}");
        let lost_per_meeting = found.cycles.total / 200;
        assert!(lost_per_meeting.abs_diff(900 + 100 + 900) < 20, "{target}: {lost_per_meeting}");
    }
}

#[test]
fn a_delay_that_all_waves_share_is_not_why_one_is_late() {
    let mut planted = Planted::new("gfx942", &["s_nop 0", "s_nop 0", "s_barrier", "s_endpgm"]);
    planted.wave(0, 0, 0).wait(900).wait(4).barrier_until(1500).end();
    planted.wave(1, 0, 0).wait(900).wait(500).barrier_until(1500).end();
    assert_eq!(planted.explain().barriers[0].last_delayed_at.as_ref().unwrap().pc, pc(1));
}

#[test]
fn waves_that_leave_at_different_times_did_not_meet() {
    let mut planted = Planted::new("gfx942", &["s_barrier", "s_endpgm"]);
    planted.wave(0, 0, 0).barrier_until(100).end();
    planted.wave(1, 0, 0).barrier_until(400).end();
    let explanation = planted.explain();
    assert_eq!((explanation.barriers[0].hits, explanation.barriers[0].meetings), (2, 0));
}

#[test]
fn the_fastest_and_the_slowest_wave_are_named() {
    let mut planted = Planted::new("gfx942", &["s_nop 0", "s_endpgm"]);
    for (simd, cycles) in [(0, 500), (1, 100), (2, 900)] {
        planted.wave(simd, 0, 0).wait(cycles).end();
    }
    let waves = planted.explain().waves;
    let extremes =
        [waves.fastest.unwrap(), waves.slowest.unwrap()].map(|wave| (wave.place.simd, wave.cycles));
    assert_eq!((extremes, waves.cycles.mean), ([(1, 104), (2, 904)], 504.0));
}
