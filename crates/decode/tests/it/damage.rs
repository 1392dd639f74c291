//! Real traces with bytes cut out or blanked: the damage is reported, and PCs are picked up again.

use wavetap_core::{Cycle, Generation, Pc};
use wavetap_decode::{Category, Decoder, Error, Field, NoCode, Summary, TokenKind};
use wavetap_testkit::{case, cases, cases_with_or_without_code, read};

use crate::programs::*;
use crate::recording::{CaseProgram, Recording};

fn without(trace: &[u8], offset: usize, length: usize) -> Vec<u8> {
    [&trace[..offset], &trace[offset + length..]].concat()
}

fn summary(trace: &[u8]) -> Summary {
    struct Nothing;
    impl wavetap_decode::Sink for Nothing {}
    Decoder::new(NoCode).decode(trace, &mut Nothing).unwrap()
}

#[test]
fn no_intact_trace_looks_damaged() {
    for case in cases_with_or_without_code("gfx") {
        for name in &case.traces {
            let Summary { zeros, time_leap, invalid_tokens, .. } = summary(&read(case.folder.join(name)));
            assert_eq!((zeros, time_leap, invalid_tokens), (None, None, 0), "{}/{name}", case.name);
        }
    }
}

#[test]
fn no_intact_wave_has_a_gap_or_ends_early() {
    for case in cases("gfx") {
        let program = CaseProgram::of(&case);
        for name in &case.traces {
            let decoder = Decoder::new(&program).resynchronising(true);
            let summary = Recording::by(decoder, &read(case.folder.join(name))).unwrap().summary;
            assert_eq!((summary.gap_count, summary.waves_ended_in_mid_code), (0, 0), "{}/{name}", case.name);
        }
    }
}

#[test]
fn bytes_read_as_a_time_stamp_are_a_leap() {
    let Some(case) = cases_with_or_without_code("gfx1200/tinygrad-gemm-20260120-c726-k2").pop() else {
        return;
    };
    let leap = summary(&without(&read(case.folder.join("se0.att")), 17_248, 512)).time_leap.unwrap();
    assert!(leap.cycles > 1 << 50, "{leap:?}");
}

#[test]
fn a_long_silence_is_a_leap_only_while_waves_run() {
    for generation in GENERATIONS {
        let leap = |pause_in_wave: i64, pause_between: i64| {
            let mut writer = launched(header(generation));
            let end = run_kernel(&mut writer, generation, Cycle(8), place(0), 2) + pause_between;
            writer.wave_start(end + 8, place(1), 0);
            writer.wave_end(end + 16 + pause_in_wave, place(1));
            summary(&writer.finish()).time_leap.map(|leap| leap.cycles >> 30)
        };
        assert_eq!([leap(1 << 29, 1 << 33), leap(1 << 33, 0)], [None, Some(8)], "{generation}");
    }
}

#[test]
fn zeros_are_found_in_the_middle_and_at_the_end() {
    for generation in GENERATIONS {
        let mut writer = launched(header(generation));
        run_kernel(&mut writer, generation, Cycle(8), place(0), 200);
        let trace = writer.finish();
        for blank in [8..trace.len(), 1000..1400, 1000..trace.len()] {
            let mut damaged = trace.clone();
            damaged[blank.clone()].fill(0);
            let found = summary(&damaged).zeros.unwrap();
            assert!(found.start.abs_diff(blank.start as u64) < 8 && found.end.abs_diff(blank.end as u64) < 8);
        }
    }
}

#[test]
fn other_data_behind_a_gfx9_header_gives_no_waves() {
    let header = &launched(header(Generation::Gfx9)).finish()[..8];
    let small_integers = (0..2000_u64)
        .flat_map(|index| [6_u64, 12, 0, 6, 8, 38, 4][index as usize % 7].to_le_bytes())
        .collect();
    let noise = (1..2000_u64)
        .flat_map(|index| index.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes())
        .collect();
    for data in [small_integers, noise] as [Vec<u8>; 2] {
        let outcome = Recording::by(Decoder::new(NoCode), &[header, &data].concat());
        assert!(matches!(outcome, Err(Error::NotTokens)));
    }
}

#[test]
fn a_wave_that_ends_before_its_code_does_is_counted() {
    let mut writer = launched(header(Generation::Gfx9));
    writer.wave_start(Cycle(8), place(0), 0);
    writer.issue(Cycle(16), place(0), Category::Valu);
    writer.wave_end(Cycle(32), place(0));
    let recording = Recording::of(&writer.finish(), program(&["v_nop", "v_nop", "s_endpgm"]));
    assert_eq!((recording.summary.waves_ended_in_mid_code, recording.summary.unmatched), (1, 0));
}

#[test]
fn code_with_two_readings_gets_no_pcs() {
    let lines = [vec!["v_nop"; 999], vec!["s_endpgm"]].concat();
    let mut writer = launched(header(Generation::Gfx11));
    writer.wave_start(Cycle(8), place(0), 0);
    writer.lose_packets(Cycle(12));
    (2..500).for_each(|step| writer.issue(Cycle(8 * step), place(0), Category::Valu));
    let decoder = Decoder::new(program(&lines)).resynchronising(true);
    let summary = Recording::by(decoder, &writer.finish()).unwrap().summary;
    assert_eq!((summary.gap_count, summary.unmatched), (0, 498));
}

/// Behind its last gap, a wave must have the PCs that it ends with in the whole trace.
#[test]
fn pcs_behind_a_gap_are_the_true_ones() {
    for name in [
        "gfx950/aiter-triton-fp4gemm-bn128-orig",
        "gfx1200/tinygrad-gemm-20260120-c726-k2",
        "gfx1151/tinygrad-gemm-20251115-0466-k2",
    ] {
        let Some(case) = case(name) else { return };
        let program = CaseProgram::of(&case);
        let trace = case.traces.iter().map(|name| read(case.folder.join(name))).max_by_key(Vec::len).unwrap();
        let whole = Recording::of(&trace, &program);
        let (mut before, mut after, mut checked) = (0, 0, 0);
        for tenth in 1..10 {
            let damaged = without(&trace, trace.len() * tenth / 10 / 32 * 32, 32);
            let found = Recording::by(Decoder::new(&program).resynchronising(true), &damaged).unwrap();
            before += Recording::of(&damaged, &program).summary.unmatched;
            after += found.summary.unmatched;
            for gap in &found.summary.gaps {
                let wave = &found.waves[&gap.wave];
                let behind = wave.pcs.iter().rev().take_while(|pc| pc.is_some());
                let behind: Vec<&Option<Pc>> = behind.collect();
                let is_its_twin = |twin: &&crate::recording::WholeWave| {
                    twin.wave.place == wave.wave.place
                        && twin.pcs.iter().rev().take(behind.len()).eq(behind.iter().copied())
                };
                assert!(
                    whole.waves.values().any(|twin| is_its_twin(&twin)),
                    "{name} at tenth {tenth}: {gap:?}"
                );
                checked += behind.len();
            }
        }
        println!(
            "{name}: {before} unmatched became {after}, of {}; {checked} checked",
            9 * whole.summary.instructions
        );
        assert!(checked > 0 && after < before / 5, "{name}: {before} unmatched became {after}");
    }
}

#[test]
fn an_inst_whose_issue_was_lost_does_not_name_a_later_instruction() {
    let mut writer = launched(header(Generation::Gfx9));
    writer.wave_start(Cycle(8), place(0), 0);
    for count in 0..100 {
        let time = Cycle(16 + 32 * count);
        writer.issue(time, place(0), Category::Valu);
        if count == 50 {
            writer.token(
                time + 16,
                TokenKind::Inst,
                &[(Field::Simd, place(0).simd.into()), (Field::Opcode, 6)],
            );
        }
    }
    let instructions = &Recording::of(&writer.finish(), NoCode).waves[&0].instructions;
    assert_eq!(
        Vec::from_iter(instructions.iter().map(|instruction| instruction.category)),
        [Category::Valu; 100]
    );
}

#[test]
fn a_context_switch_keeps_its_length_behind_an_issue_that_was_no_instruction() {
    const SAVE_CONTEXT: u64 = 6;
    let (mut writer, simd) = (launched(header(Generation::Gfx9)), (Field::Simd, place(0).simd.into()));
    writer.wave_start(Cycle(8), place(0), 0);
    writer.token(Cycle(16), TokenKind::Issue, &[simd, (Field::Slots, 2)]);
    writer.token(Cycle(20), TokenKind::Misc, &[(Field::Type, SAVE_CONTEXT)]);
    for time in [24, 100] {
        writer.token(
            Cycle(time),
            TokenKind::WaveStart,
            &[simd, (Field::Cu, place(0).cu.into()), (Field::Count, 65)],
        );
    }
    for (time, opcode) in [(120, 7), (124, 8)] {
        writer.token(Cycle(time), TokenKind::Inst, &[simd, (Field::Opcode, opcode)]);
    }
    let instructions = &Recording::of(&writer.finish(), NoCode).waves[&0].instructions;
    let found =
        instructions.iter().map(|instruction| (instruction.category, instruction.time, instruction.duration));
    assert_eq!(Vec::from_iter(found), [(Category::Context, Cycle(24), 100)]);
}
