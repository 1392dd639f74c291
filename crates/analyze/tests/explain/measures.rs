//! The measures have the planted values.

use wavetap_analyze::explain::{Cause, HeldBy, Limiter};

use crate::planted::{Planted, at, pc};
use crate::scripted::{LOAD, MFMA, NOP, Script, VALU, WAIT, looping};

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 0.002 * expected, "{found} for {expected}");
}

#[test]
fn memory_is_measured_for_the_compute_unit() {
    // An iteration takes 1,000 cycles. Its load issues after 20, and is in flight for 600.
    let body = [(LOAD, 20), (WAIT, 596), (MFMA, 0), ("global_store_dword v[8:9], v4, off", 0), (NOP, 368)];
    let explanation = looping(&body);
    let measures = &explanation.loops[0].measures;
    let (memory, bound) = (measures.memory.unwrap(), measures.bound.unwrap());
    assert_eq!(
        (memory.bytes_per_pass, memory.loaded_bytes_per_pass, memory.round_trips),
        (1280.0, 1024.0, 1.0)
    );
    assert_eq!((memory.stall_per_access, memory.operations_per_byte, memory.saturated), (10.0, 12.8, false));
    assert_near(memory.bytes_per_cycle, 4.0 * 1.28);
    assert_near(memory.bytes_in_flight, 4.0 * 1024.0 * 0.6);
    assert_near(memory.no_load_in_flight, 0.4);
    assert_near(measures.address_path.unwrap().busy, 4.0 * 0.02);
    assert_eq!((bound.limit, bound.cycles), (Limiter::Latency, 1000.0));
    assert_near(bound.matrix, 0.032);
    assert_near(bound.least_cycles, 80.0);
}

#[test]
fn waves_that_take_turns_keep_a_load_in_flight() {
    let explanation =
        Script { waves: (2, 500), ..Script::new(&[(LOAD, 0), (WAIT, 596), (NOP, 396)]) }.explain();
    let memory = explanation.loops[0].measures.memory.unwrap();
    assert_near(memory.wave_without_load, 0.4);
    assert!(memory.no_load_in_flight < 0.01, "{memory:?}");
}

#[test]
fn the_first_pass_is_kept_apart() {
    let mut planted = Planted::new("gfx942", &[VALU, VALU, "s_cbranch_scc1 @0", "s_endpgm"]);
    for simd in 0..2 {
        planted
            .wave(simd, 0, 0)
            .repeat(8, |wave, pass| _ = wave.run(1).idle(if pass == 0 { 1500 } else { 0 }).run(1))
            .end();
    }
    let explanation = planted.explain();
    let (found, first) = (at(&explanation, 1), at(&explanation, 1).first_pass);
    assert_eq!((first.hits, first.cycles, first.idle_cycles), (2, 3008, 3000));
    assert_eq!((found.steady_cycles_per_hit(), found.held_by), (Some(4.0), Some(HeldBy::Fetch)));
}

#[test]
fn a_stall_goes_to_the_producer_of_its_operand_or_else_to_the_unit() {
    let explanation = looping(&[("v_exp_f32_e32 v1, v0", 0), ("v_mul_f32_e32 v2, v1, v3", 24), (VALU, 24)]);
    assert_eq!(
        [1, 2].map(|index| at(&explanation, index).held_by),
        [Some(HeldBy::Producer(pc(0))), Some(HeldBy::Unit)]
    );
}

#[test]
fn a_barrier_passes_on_the_sum_of_many_short_waits() {
    let spills = ["scratch_load_dword v0, off, s0", WAIT].repeat(20);
    let code =
        [&["s_cbranch_scc1 @43"][..], &spills, &["s_barrier", "s_endpgm", NOP, "s_barrier", "s_endpgm"]]
            .concat();
    let mut planted = Planted::new("gfx942", &code);
    let mut late = planted.wave(0, 0, 0);
    late.run(1);
    (0..20).for_each(|_| _ = late.run(1).wait(200));
    late.barrier_until(4100).end();
    planted.wave(0, 1, 0).branch().wait(400).barrier_until(4100).end();

    let explanation = planted.explain();
    let barrier = &explanation.barriers[0];
    assert_eq!((barrier.site.pc, barrier.root_causes.main()), (pc(44), Some(Cause::WaitLoad)));
    assert_eq!(barrier.root_causes.sum(), barrier.cycles);
    assert!(barrier.scratch_cycles * 100 > barrier.cycles.total * 97, "{barrier:?}");
    assert_eq!(at(&explanation, 2).passed_on[Cause::WaitLoad].total, 180);
    assert_eq!(explanation.barriers.iter().map(|barrier| barrier.meetings).collect::<Vec<_>>(), [1, 1]);
}

#[test]
fn work_counts_code_lanes_and_the_grid() {
    let mut script = Script { rounds: 2, units: 6, ..Script::new(&[(VALU, 0)]) };
    script.launch.threads = [48, 2, 1];
    let work = script.explain().work;
    assert_eq!((work.instructions_per_wave.min, work.instructions_per_wave.max), (101, 101));
    assert_eq!((work.code_instructions, work.code_run, work.lanes_in_use), (Some(3), Some(1.0), Some(0.75)));
    assert_eq!(work.grid.map(|grid| (grid.units_used, grid.units, grid.rounds)), Some((6, Some(9), 2.0)));
}

#[test]
fn queued_matrix_work_never_makes_the_unit_more_than_busy() {
    let wmma = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]";
    let mut planted = Planted::new("gfx1201", &[wmma, wmma, "s_cbranch_scc1 @0", "s_endpgm"]);
    planted.wave(0, 0, 0).repeat(4, |wave, _| _ = wave.run(2)).end();
    let explanation = planted.explain();
    assert_eq!((explanation.simds[0].matrix_cycles, explanation.simds[0].resident_cycles), (128, 128));
    assert_eq!(explanation.loops[0].matrix.unwrap().efficiency_per_simd, 1.0);
}
