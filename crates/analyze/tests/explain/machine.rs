//! Occupancy, its limits, the clock, counters and markers.

use wavetap_analyze::explain::Resource;
use wavetap_core::WavePlace;
use wavetap_decode::{CounterSample, Dispatch};

use crate::planted::Planted;

fn elsewhere(simd: u8, slot: u8) -> WavePlace {
    WavePlace { cu: 2, simd, slot }
}

#[test]
fn a_last_round_of_few_waves_is_the_tail() {
    let mut planted = Planted::new("gfx942", &["s_endpgm"]);
    for index in 0..8 {
        planted.untraced_wave(elsewhere(index % 4, index / 4), 0, 30_000);
    }
    for simd in 0..2 {
        planted.untraced_wave(elsewhere(simd, 2), 30_000, 40_000);
    }
    let occupancy = planted.explain().occupancy.unwrap();
    assert_eq!((occupancy.waves, occupancy.simds, occupancy.duration_cycles), (10, 4, 40_000));
    assert_eq!(occupancy.tail.cycles, 10_000);
    for (found, expected) in
        [(occupancy.mean_waves_per_simd, 1.625), (occupancy.tail.fill, 0.25), (occupancy.tail.lost, 0.1875)]
    {
        assert!((found - expected).abs() < 0.002, "{found} for {expected}");
    }
}

#[test]
fn the_launch_says_what_limits_the_waves() {
    for (vgprs, lds_bytes, expected) in
        [(200, 0, (Resource::Vgprs, 2)), (64, 20_480, (Resource::Lds, 3)), (64, 0, (Resource::WaveSlots, 8))]
    {
        let mut launch = Dispatch::default();
        (launch.threads, launch.vgprs, launch.sgprs, launch.lds_bytes) = ([64, 4, 1], vgprs, 32, lds_bytes);
        let mut planted =
            Planted::launched("gfx942", &["scratch_load_dword v0, off, s0", "s_endpgm"], &launch);
        planted.wave(0, 0, 0).run(1).end();
        let resources = planted.explain().resources;
        assert_eq!((resources.limits[0].resource, resources.limits[0].waves_per_simd), expected);
        assert_eq!(resources.scratch_instructions, 1);
    }
}

#[test]
fn realtime_samples_give_the_clock() {
    for target in ["gfx942", "gfx1201"] {
        let mut planted = Planted::new(target, &["s_endpgm"]);
        planted.writer.realtime(Planted::time(0), 5000);
        planted.writer.realtime(Planted::time(21_000), 6000);
        planted.untraced_wave(elsewhere(0, 0), 100, 22_000);
        assert_eq!(planted.explain().clock.unwrap().cycles_per_microsecond, 2100.0, "{target}");
    }
}

#[test]
fn counters_and_markers_are_summed() {
    let mut planted = Planted::new("gfx942", &["s_endpgm"]);
    for round in 0..3_u64 {
        let time = |offset: u64| Planted::time(1000 * round + offset);
        planted.writer.counters(CounterSample {
            time: time(0),
            cu: 0,
            bank: 1,
            counts: [0, 10 + round as u16, 0, 0],
        });
        planted.writer.shader_data(time(100), elsewhere(0, 0), 7);
        planted.writer.shader_data(time(400), elsewhere(0, 0), 9);
    }
    let explanation = planted.explain();
    let counters: Vec<_> =
        explanation.counters.iter().map(|counter| (counter.index, counter.total, counter.peak)).collect();
    assert_eq!(counters, [(5, 33, 12)]);
    let markers: Vec<_> = explanation
        .markers
        .iter()
        .map(|marker| (marker.value, marker.count, marker.mean_cycles_to_next))
        .collect();
    assert_eq!(markers, [(Some(7), 3, Some(300.0)), (Some(9), 3, Some(700.0))]);
}
