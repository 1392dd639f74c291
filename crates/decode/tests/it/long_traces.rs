//! Waves that last for the whole trace, and floods of one kind of token.

use wavetap_core::{Cycle, Generation, WavePlace};
use wavetap_decode::{Decoder, Field, NoCode, TokenKind, WaveState};

use crate::programs::*;
use crate::recording::Recording;

const LAPS: usize = 12_000;

#[test]
fn a_persistent_kernel_comes_in_pieces_that_join_up() {
    let mut hiding = header(Generation::Gfx12);
    hiding.hides_barrier_waits = true;
    for header in GENERATIONS.map(header).into_iter().chain([hiding]) {
        let (generation, lines) = (header.generation, kernel(header.generation));
        let run = |laps, waves| {
            let mut writer = launched(header);
            for slot in 0..waves {
                run_kernel(&mut writer, generation, Cycle(16 + 20 * i64::from(slot)), place(slot), laps);
            }
            writer.finish()
        };
        let trace = run(LAPS, 3);
        let long = Recording::of(&trace, program(&lines));
        assert_eq!(long, Recording::by(Decoder::new(program(&lines)).pipelined(true), &trace).unwrap());
        assert_eq!((long.summary.unmatched, long.late_instructions), (0, 0), "{header:?}");

        // Each lap in the middle is like the middle one of three, which fit in one piece.
        let short = &Recording::of(&run(3, 1), program(&lines)).waves[&0];
        let per_lap = (short.instructions.len() - 2) / 3;
        let waiting = |spans: &[wavetap_decode::Span]| {
            spans
                .iter()
                .filter(|span| span.state == WaveState::Waiting)
                .map(|span| span.duration as usize)
                .sum::<usize>()
        };
        for wave in long.waves.values() {
            assert_eq!(wave.instructions.len(), 2 + LAPS * per_lap);
            assert!(wave.largest_piece < 10_000);
            assert_eq!(waiting(&wave.timeline), waiting(&short.timeline) / 3 * LAPS, "{header:?}");
            for index in 1 + per_lap..1 + (LAPS - 1) * per_lap {
                let model = 1 + per_lap + (index - 1) % per_lap;
                let (ours, theirs) = (wave.instructions[index], short.instructions[model]);
                assert_eq!(
                    (wave.pcs[index], ours.stall, ours.duration),
                    (short.pcs[model], theirs.stall, theirs.duration)
                );
            }
        }
    }
}

#[test]
fn ends_without_starts_keep_their_own_time() {
    for generation in GENERATIONS {
        let mut writer = launched(header(generation));
        (0..200_000).for_each(|count| writer.wave_end(Cycle(8 + 4 * count), WavePlace::default()));
        let occupancy = Recording::of(&writer.finish(), NoCode).occupancy;
        assert_eq!(occupancy.len(), 200_000);
        assert!((0..).zip(occupancy).all(|(count, end)| end.unpaired && end.time == Cycle(8 + 4 * count)));
    }
}

#[test]
fn issues_that_are_never_identified_do_not_pile_up() {
    let mut writer = launched(header(Generation::Gfx9));
    writer.wave_start(Cycle(8), place(0), 0);
    for count in 0..100_000 {
        writer.token(
            Cycle(12 + 4 * count),
            TokenKind::Issue,
            &[(Field::Simd, place(0).simd.into()), (Field::Slots, 2)],
        );
    }
    let recording = Recording::of(&writer.finish(), NoCode);
    assert_eq!(recording.summary.instructions, 100_000);
    assert!(recording.waves[&0].largest_piece < 15_000);
}

#[test]
fn a_gfx9_trace_appended_to_itself_goes_on_in_time() {
    let trace = crate::generations::capture(Generation::Gfx9);
    let once = Recording::of(&trace, NoCode).summary;
    let twice = Recording::of(&[&trace[..], &trace[8..]].concat(), NoCode).summary;
    assert_eq!((twice.instructions, twice.end), (2 * once.instructions, once.end + once.end.0));
}
