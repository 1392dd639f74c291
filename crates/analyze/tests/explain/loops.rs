//! Loops, and the matrix unit within them.

use crate::planted::{Planted, TARGETS, pc};

const VALU: &str = "v_mov_b32 v0, 0";

#[test]
fn nested_loops_have_their_iterations_and_phases() {
    for target in TARGETS {
        let code = [VALU, VALU, "s_nop 0", "s_cbranch_scc1 @2", VALU, "s_cbranch_scc1 @1", VALU, "s_endpgm"];
        let mut planted = Planted::new(target, &code);
        let issue = planted.quantum();
        let mut wave = planted.wave(0, 0, 0);
        wave.idle(200).run(1).repeat(3, |wave, _| {
            wave.run(1)
                .repeat(10, |wave, iteration| _ = wave.wait(if iteration == 9 { 400 } else { 40 }))
                .run(1);
        });
        wave.idle(100).run(1).end();
        let explanation = planted.explain();
        let [outer, inner] = &explanation.loops[..] else { panic!("{target}: {:?}", explanation.loops) };

        assert_eq!(
            (outer.header.pc, outer.last, outer.parent, outer.entries, outer.iterations),
            (pc(1), pc(5), None, 1, 3)
        );
        assert_eq!(
            (inner.header.pc, inner.last, inner.parent, inner.entries, inner.iterations),
            (pc(2), pc(3), Some(0), 3, 30)
        );
        let cycles = &inner.cycles_per_iteration;
        assert_eq!((cycles.count, cycles.median, cycles.max), (30, 40 + issue, 400 + issue), "{target}");
        let inside = 3 * (760 + 10 * issue);
        assert_eq!((inner.phases.inside, inner.phases.between), (inside, 2 * 3 * issue), "{target}");
        let phases = outer.phases;
        assert_eq!(
            [phases.prologue, phases.inside, phases.epilogue],
            [200 + issue, inside + 9 * issue, 100 + 2 * issue]
        );
        assert_eq!([outer.phases.total(), inner.phases.total()], [explanation.wave_cycles; 2]);
        assert_eq!(outer.causes.sum().total, outer.phases.inside);
    }
}

#[test]
fn a_header_that_leaves_no_token_still_counts() {
    for target in ["gfx1151", "gfx1200"] {
        let hint = "s_delay_alu instid0(VALU_DEP_1)";
        let mut planted =
            Planted::new(target, &[hint, hint, VALU, "s_cbranch_scc1 @1", "s_cbranch_scc1 @0", "s_endpgm"]);
        planted
            .wave(0, 0, 0)
            .repeat(3, |wave, _| _ = wave.skip().repeat(5, |wave, _| _ = wave.skip().run(1)))
            .end();
        let iterations: Vec<_> = planted.explain().loops.iter().map(|found| found.iterations).collect();
        assert_eq!(iterations, [3, 15], "{target}");
    }
}

#[test]
fn a_backward_branch_is_not_always_a_loop() {
    let mut planted = Planted::new("gfx942", &["s_branch @3", VALU, "s_endpgm", VALU, "s_branch @1"]);
    planted.wave(0, 0, 0).branch().run(1).branch().run(1).end();
    let explanation = planted.explain();
    assert!(explanation.loops.is_empty());
    assert_eq!(explanation.blocks.len(), 3);
}

#[test]
fn a_loop_entered_in_its_middle_starts_there() {
    let mut planted = Planted::new("gfx942", &["s_branch @2", VALU, VALU, "s_cbranch_scc1 @1", "s_endpgm"]);
    planted
        .wave(0, 0, 0)
        .branch()
        .repeat(5, |wave, iteration| _ = wave.run(if iteration == 0 { 1 } else { 2 }))
        .end();
    let found = &planted.explain().loops[0];
    assert_eq!(
        (found.header.pc, found.first, found.iterations, found.cycles_per_iteration.median),
        (pc(2), pc(1), 5, 12)
    );
}

#[test]
fn a_call_stays_within_its_loop() {
    let code =
        ["s_swappc_b64 s[30:31], s[4:5]", "s_cbranch_scc1 @0", "s_endpgm", VALU, "s_setpc_b64 s[30:31]"];
    let mut planted = Planted::new("gfx942", &code);
    planted.wave(0, 0, 0).repeat(4, |wave, _| _ = wave.jump_to(3).idle(100).run(1).jump_to(1)).end();
    let found = &planted.explain().loops[0];
    assert_eq!((found.entries, found.iterations, found.cycles_per_iteration.median), (1, 4, 116));
}

#[test]
fn matrix_efficiency_uses_the_table_and_adds_up_over_a_simd() {
    let code = [
        "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]",
        "s_nop 0",
        "s_cbranch_scc1 @0",
        "s_endpgm",
    ];
    let mut planted = Planted::new("gfx942", &code);
    // An iteration takes 128 cycles, of which the unit is busy for 32. SIMD 0 has two waves.
    for (simd, slot, begin) in [(0, 0, 0), (0, 1, 64), (1, 0, 0)] {
        planted.wave(simd, slot, begin).repeat(1000, |wave, _| _ = wave.run(1).wait(120)).end();
    }
    let explanation = planted.explain();
    let in_loop = explanation.loops[0].matrix.unwrap();
    assert_eq!((in_loop.busy_cycles, in_loop.efficiency_per_wave), (96_000, 0.25));
    assert_eq!(in_loop.efficiency_per_simd, 96_000.0 / (128_064.0 + 128_000.0));
    assert_eq!(explanation.simds.iter().map(|simd| simd.matrix_cycles).collect::<Vec<_>>(), [64_000, 32_000]);

    let opcode = &explanation.matrix.unwrap().opcodes[0];
    assert_eq!(
        (opcode.hits, opcode.cycles, opcode.checked, opcode.least_spacing),
        (3000, 32, false, Some(128))
    );
    // The busy unit hides the first 28 cycles of each s_nop.
    assert_eq!(explanation.simds[1].busy_cycles, 1000 * 36 + 4);
}
