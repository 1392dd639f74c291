//! The quick scan agrees with decoding, and a dispatch that is cut out has the waves that it had.

use wavetap_core::{Cycle, Generation, Pc, WavePlace};
use wavetap_decode::*;
use wavetap_testkit::{cases, cases_with_or_without_code, read};

use crate::programs::*;
use crate::recording::{CaseProgram, Recording};

fn dispatches(landmarks: &[Landmark]) -> Vec<(u64, Dispatch)> {
    let dispatch = |landmark: &Landmark| match landmark.kind {
        LandmarkKind::Dispatch(dispatch) => Some((landmark.offset, dispatch)),
        _ => None,
    };
    landmarks.iter().filter_map(dispatch).collect()
}

type Shape = (WavePlace, Option<Pc>, i64, Vec<(i64, u32, i32, Category, Option<Pc>)>, Vec<Span>);

/// All of each wave but for when it began.
fn shapes(recording: &Recording) -> Vec<Shape> {
    let shape = |whole: &crate::recording::WholeWave| {
        let executed = whole.instructions.iter().zip(&whole.pcs);
        let executed =
            executed.map(|(i, &pc)| (i.time - whole.wave.begin, i.stall, i.duration, i.category, pc));
        let cycles = whole.end.unwrap().time - whole.wave.begin;
        (whole.wave.place, whole.wave.entry, cycles, executed.collect(), whole.timeline.clone())
    };
    recording.waves.values().map(shape).collect()
}

/// Cuts the trace at each dispatch. Returns how many it has.
fn check_cuts(name: &str, trace: &[u8], decode: impl Fn(&[u8]) -> Recording) -> usize {
    let starts: Vec<u64> =
        dispatches(&quick_scan(trace).unwrap()).iter().map(|&(offset, _)| offset).collect();
    let ends = starts.iter().skip(1).copied().chain([trace.len() as u64]);
    let cuts = starts.iter().zip(ends).map(|(&start, end)| build_standalone(trace, start..end).unwrap());
    let in_cuts: Vec<Shape> = cuts.flat_map(|cut| shapes(&decode(&cut))).collect();
    assert!(!starts.is_empty() && in_cuts == shapes(&decode(trace)), "{name}: {} dispatches", starts.len());
    starts.len()
}

#[test]
fn the_quick_scan_finds_the_dispatches_that_decoding_does() {
    for case in cases_with_or_without_code("gfx") {
        for name in &case.traces {
            let trace = read(case.folder.join(name));
            let mut decoded = Recording::of(&trace, NoCode).dispatches;
            decoded.iter_mut().for_each(|dispatch| dispatch.time = Cycle(0));
            let found = dispatches(&quick_scan(&trace).unwrap());
            assert!(found.iter().map(|(_, dispatch)| dispatch).eq(&decoded), "{}/{name}", case.name);
        }
    }
}

#[test]
fn real_dispatches_that_are_cut_out_keep_their_waves() {
    for case in cases("gfx") {
        let program = CaseProgram::of(&case);
        for name in &case.traces {
            let trace = read(case.folder.join(name));
            check_cuts(&format!("{}/{name}", case.name), &trace, |trace| Recording::of(trace, &program));
        }
    }
}

fn three_dispatches(generation: Generation) -> Vec<u8> {
    let mut writer = launched(header(generation));
    let mut time = run_kernel(&mut writer, generation, Cycle(8), place(0), 3);
    for laps in [5, 2] {
        writer.dispatch(time + 20, CODE.address, &Dispatch::default());
        time = run_kernel(&mut writer, generation, time + 40, place(1), laps);
    }
    writer.finish()
}

#[test]
fn each_of_several_dispatches_is_cut_out_with_its_code() {
    for generation in GENERATIONS {
        let (trace, lines) = (three_dispatches(generation), kernel(generation));
        assert_eq!(
            check_cuts(&generation.to_string(), &trace, |trace| Recording::of(trace, program(&lines))),
            3
        );
        let size = trace.len() as u64;
        for bytes in [9..9, 0..size + 1, u64::MAX - 3..u64::MAX] {
            assert!(matches!(build_standalone(&trace, bytes), Err(Error::OutsideTrace { .. })));
        }
    }
}

#[test]
fn a_later_chunk_is_cut_with_the_state_that_earlier_ones_left() {
    for generation in GENERATIONS {
        let (trace, lines) = (three_dispatches(generation), kernel(generation));
        let whole = dispatches(&quick_scan(&trace).unwrap());
        let starts = Tokens::new(&trace[..]).unwrap().map(|token| token.unwrap().bit_offset());
        let border = starts.filter(|&bit| bit % 8 == 0 && bit / 8 < whole[2].0).last().unwrap() / 8;
        let (first, second) = trace.split_at(border as usize);

        let mut state = ChunkState::first(first).unwrap();
        assert_eq!(dispatches(&state.advance(&state.tokens(first).unwrap())), whole[..2]);
        let [(offset, dispatch)] = dispatches(&state.clone().advance(&state.tokens(second).unwrap()))[..]
        else {
            panic!()
        };
        assert_eq!((border + offset, dispatch), whole[2]);
        let cut = state.build_standalone(second, offset..second.len() as u64).unwrap();
        assert_eq!(
            shapes(&Recording::of(&cut, program(&lines))),
            shapes(&Recording::of(&trace, program(&lines)))[2..]
        );
    }
}
