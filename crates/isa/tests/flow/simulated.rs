//! The loosest count against a machine that runs every path of a random program.

use std::collections::HashSet;

use wavetap_core::Generation::Gfx9;
use wavetap_isa::flow::{Loosest, register_use_of_text};

use crate::{dataflow, pc};

const LENGTH: usize = 12;
/// No shortest path has more loads, so the machine counts no further.
const OLDEST: usize = 2 * LENGTH;

#[derive(Clone, Copy)]
enum Step {
    Load(usize),
    Use(usize),
    Wait(usize),
    MaybeGoTo(usize),
}

fn random(state: &mut u64, below: usize) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 33) as usize % below
}

/// Whether any path reads a register whose load may be unfinished.
fn can_go_wrong(program: &[Step]) -> bool {
    // For each register with an unfinished load, how many loads have followed the last such.
    let mut open = vec![(0, [None; 4])];
    let mut seen = HashSet::new();
    while let Some((at, mut ages)) = open.pop() {
        let Some(&step) = program.get(at).filter(|_| seen.insert((at, ages))) else { continue };
        match step {
            Step::Load(register) => {
                ages = ages.map(|age: Option<usize>| Some(OLDEST.min(age? + 1)));
                ages[register] = Some(0);
            }
            Step::Use(register) if ages[register].is_some() => return true,
            Step::Use(_) => {}
            Step::Wait(count) => ages = ages.map(|age| age.filter(|&age| age < count)),
            Step::MaybeGoTo(target) => open.push((target, ages)),
        }
        open.push((at + 1, ages));
    }
    false
}

fn text(at: usize, step: Step) -> String {
    match step {
        Step::Load(register) => format!("global_load_dword v{register}, v9, s[0:1]"),
        Step::Use(register) => format!("v_mov_b32_e32 v8, v{register}"),
        Step::Wait(count) => format!("s_waitcnt vmcnt({count})"),
        Step::MaybeGoTo(target) => format!("s_cbranch_scc1 {}", target as i64 - at as i64 - 1),
    }
}

#[test]
fn the_loosest_count_is_correct_and_the_next_is_not() {
    let (mut seed, mut looser) = (1, 0);
    for _ in 0..5000 {
        let mut next = |below| random(&mut seed, below);
        let step = |_| match next(10) {
            0..4 => Step::Load(next(4)),
            4..6 => Step::Use(next(4)),
            6..9 => Step::Wait(next(3)),
            _ => Step::MaybeGoTo(next(LENGTH)),
        };
        let program: Vec<_> = (0..LENGTH).map(step).collect();
        if can_go_wrong(&program) {
            continue;
        }
        let texts: Vec<_> = program.iter().enumerate().map(|(at, &step)| text(at, step)).collect();
        let lines: Vec<_> = texts.iter().map(String::as_str).chain(["s_endpgm"]).collect();
        let dataflow = dataflow(Gfx9, &lines);
        for at in (0..LENGTH).filter(|&at| matches!(program[at], Step::Wait(_))) {
            let fails_with =
                |count| can_go_wrong(&[&program[..at], &[Step::Wait(count)], &program[at + 1..]].concat());
            let need = dataflow.wait_needs(pc(at))[0];
            match need.loosest {
                Loosest::Count { count, .. } => {
                    assert!(
                        !fails_with(count.into()) && fails_with(usize::from(count) + 1),
                        "{at}: {need:?} in {lines:#?}"
                    );
                    looser += usize::from(count > need.written);
                }
                loosest => assert!(
                    loosest == Loosest::Unneeded && !fails_with(usize::MAX),
                    "{at}: {need:?} in {lines:#?}"
                ),
            }
        }
    }
    assert!(looser > 100, "only {looser} waits could be loosened");
}

#[test]
fn odd_text_has_no_registers() {
    let odd =
        ["", "\u{2003}v_nop", "v_mov_b32_e32", "v_mov_b32_e32 v0 /*v256*/, v1", ".long 0x1", "v_nop :: "];
    for text in odd {
        assert_eq!(register_use_of_text(Gfx9, text, 64), None, "{text:?}");
    }
}
