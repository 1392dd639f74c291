//! The ways in which tokens stray from one per instruction, and where the matcher must give up.

use wavetap_core::{Cycle, Generation, Pc};
use wavetap_decode::Category::{self, *};
use wavetap_decode::{Header, Summary};

use crate::programs::*;
use crate::recording::Recording;

/// The line number of each token but the last, which is `s_endpgm`.
fn matched(header: Header, lines: &[&str], tokens: &[Category]) -> (Vec<Option<u64>>, Summary) {
    let (mut writer, mut time) = (launched(header), Cycle(8));
    writer.wave_start(time, place(0), 0);
    for &category in tokens {
        time += 8;
        writer.issue(time, place(0), category);
    }
    end(&mut writer, header.generation, time + 8, place(0));
    let recording = Recording::of(&writer.finish(), program(lines));
    let wave = &recording.waves[&0];
    assert_eq!(wave.inferred.len() as u64, recording.summary.inferred_waits);
    assert!(
        wave.inferred
            .iter()
            .all(|&index| lines[wave.pcs[index].unwrap().address as usize / 4] == "s_barrier_wait -1")
    );
    let (_, pcs) = recording.waves[&0].pcs.split_last().unwrap();
    (pcs.iter().map(|pc| pc.map(|pc: Pc| pc.address / 4)).collect(), recording.summary)
}

#[test]
fn a_token_that_fits_no_line_ends_the_match() {
    let lines = ["v_nop", "s_mov_b32 s0, 0", "v_nop", "v_nop", "s_endpgm"];
    for generation in GENERATIONS {
        let (numbers, summary) = matched(header(generation), &lines, &[Valu, Lds, Valu]);
        assert_eq!(numbers, [Some(0), Option::None, Option::None]);
        assert_eq!((summary.unmatched, summary.first_unmatched), (3, pc(1)));
    }
}

#[test]
fn a_call_whose_target_is_not_given_is_not_followed() {
    let lines = ["s_swappc_b64 s[0:1], s[2:3]", "v_nop", "s_endpgm"];
    assert_eq!(matched(header(Generation::Gfx9), &lines, &[Salu, Valu]).0, [Some(0), Option::None]);
}

#[test]
fn a_branch_out_of_the_code_is_reported() {
    let (numbers, summary) = matched(header(Generation::Gfx11), &["s_branch 99"], &[Jump, Valu]);
    assert_eq!((numbers, summary.missing_code), (vec![Some(0), Option::None], vec![pc(100).unwrap()]));
}

#[test]
fn rdna_reports_an_instruction_without_lanes_as_a_wait() {
    let lines = ["v_nop", "v_nop", "ds_nop", "s_endpgm"];
    assert_eq!(
        matched(header(Generation::Gfx12), &lines, &[Valu, Immediate, Immediate]).0,
        [0, 1, 2].map(Some)
    );
}

#[test]
fn a_hint_may_leave_no_token() {
    let lines = ["v_nop", "s_clause 1", "s_load_b32 s0, s[0:1], 0", "s_endpgm"];
    assert_eq!(matched(header(Generation::Gfx11), &lines, &[Valu, Smem]).0, [0, 2].map(Some));
}

#[test]
fn gfx9_may_report_two_neighbours_in_the_other_order() {
    let lines = ["v_nop", "s_nop 0", "ds_nop", "s_endpgm"];
    assert_eq!(matched(header(Generation::Gfx9), &lines, &[Valu, Lds, Immediate]).0, [0, 1, 2].map(Some));
}

#[test]
fn a_barrier_wait_among_no_ops_is_found_with_or_without_its_token() {
    let mut header = header(Generation::Gfx12);
    header.hides_barrier_waits = true;
    let pair = ["s_barrier_signal -1", "s_barrier_wait -1", "s_nop 0", "s_nop 0"];
    let lines = [&pair[..], &pair, &["s_endpgm"]].concat();
    for waits in [[2, 2], [2, 3], [3, 2], [3, 3]] {
        let tokens: Vec<_> =
            waits.iter().flat_map(|&count| [vec![Message], vec![Immediate; count]].concat()).collect();
        let (numbers, summary) = matched(header, &lines, &tokens);
        assert_eq!((numbers, summary.unmatched), ((0..8).map(Some).collect(), 0), "{waits:?}");
        assert_eq!(summary.inferred_waits, waits.iter().filter(|&&count| count == 2).count() as u64);
    }
}

#[test]
fn no_pc_is_given_across_lost_tokens() {
    for generation in GENERATIONS {
        let mut writer = launched(header(generation));
        writer.wave_start(Cycle(8), place(0), 0);
        writer.issue(Cycle(16), place(0), Valu);
        writer.lose_packets(Cycle(20));
        writer.issue(Cycle(24), place(0), Valu);
        let recording = Recording::of(&writer.finish(), program(&["v_nop"; 9]));
        assert_eq!(recording.waves[&0].pcs, [pc(0), Option::None]);
        assert!(recording.summary.data_lost);
    }
}
