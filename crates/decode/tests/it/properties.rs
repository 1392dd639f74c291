//! Write, then read; and no input is too strange.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use wavetap_core::{Cycle, Generation};
use wavetap_decode::{Category, Decoder, Field, TokenKind, Tokens, TraceWriter};
use wavetap_testkit::{cases, read};

use crate::generations::capture;
use crate::programs::*;
use crate::recording::{CaseProgram, Recording};

const UNITS: [(Category, &str); 6] = [
    (Category::Salu, "s_mov_b32 s0, 0"),
    (Category::Smem, "s_load_dword s0, s[0:1], 0"),
    (Category::Valu, "v_mov_b32 v0, 0"),
    (Category::Vmem, "buffer_load_dword v0, off, s[0:3], 0"),
    (Category::Flat, "flat_load_dword v0, v[0:1]"),
    (Category::Lds, "ds_read_b32 v0, v0"),
];

fn gap() -> impl Strategy<Value = i64> {
    prop_oneof![8 => 0..8i64, 3 => 0..400i64, 1 => 0..1i64 << 24].prop_map(|beats| 4 * beats)
}

/// Decodes to the end or to a clear error, and keeps the promises that hold for any input.
fn survives(trace: &[u8], generation: Generation) -> Option<Recording> {
    let recording = Recording::by(Decoder::new(program(&kernel(generation))), trace).ok()?;
    let waves = recording.waves.values();
    assert_eq!(recording.summary.instructions, waves.map(|wave| wave.instructions.len() as u64).sum::<u64>());
    assert_eq!(recording.summary.waves_traced, recording.waves.len() as u64);
    // The fast scan and the iterator are separate readers of the same bytes.
    let last = Tokens::new(trace).unwrap().map(Result::unwrap).last();
    let late = last.is_some_and(|last| last.kind() == TokenKind::Ready);
    assert!(
        (0..=i64::from(late)).contains(&(recording.summary.end - last.map_or(Cycle(0), |last| last.time())))
    );
    Some(recording)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(0x5eed), failure_persistence: None, ..Config::default() })]

    #[test]
    fn tokens_come_back_with_their_times_and_fields(
        generation in select(&GENERATIONS[..]),
        written in prop::collection::vec((gap(), 0..10u64, 0..1u64 << 46, any::<bool>()), 0..200),
    ) {
        let (mut writer, mut time, mut expected) = (TraceWriter::new(header(generation)), Cycle(0), Vec::new());
        for (gap, slot, value, is_pc) in written {
            time += gap;
            let (kind, field, value) = if is_pc { (TokenKind::NewPc, Field::Pc, value) } else { (TokenKind::Inst, Field::Opcode, value % 32) };
            writer.token(time, kind, &[(Field::Slot, slot), (field, value)]);
            expected.push((time, kind, Some(slot), Some(value)));
        }
        let trace = writer.finish();
        let tokens = Tokens::new(&trace[..]).unwrap().map(Result::unwrap).filter(|token| token.field(Field::Slot).is_some());
        let read: Vec<_> = tokens.map(|token| (token.time(), token.kind(), token.field(Field::Slot), token.field(Field::Pc).or(token.field(Field::Opcode)))).collect();
        prop_assert_eq!(read, expected);
    }

    #[test]
    fn waves_come_back_with_their_stalls_and_pcs(
        generation in select(&GENERATIONS[..]),
        units in prop::collection::vec(select(&UNITS[..]), 1..40),
        timings in prop::collection::vec(prop::collection::vec((gap(), 0..20i64), 40), 1..6),
    ) {
        let (mut writer, mut expected) = (launched(header(generation)), Vec::new());
        for (slot, timing) in (0..).zip(&timings) {
            let (mut time, mut wave) = (Cycle(8), Vec::new());
            writer.wave_start(time, place(slot), 0);
            for (number, (&(category, _), &(gap, beats))) in units.iter().zip(timing).enumerate() {
                time += 4 + gap;
                wave.push((time, 4 * beats as u32, category, pc(number)));
                if beats > 0 {
                    writer.stall(time, place(slot));
                }
                time += 4 * beats;
                writer.issue(time, place(slot), category);
            }
            end(&mut writer, generation, time + 4, place(slot));
            expected.push(wave);
        }
        let lines: Vec<_> = units.iter().map(|unit| unit.1).chain(["s_endpgm"]).collect();
        let recording = Recording::of(&writer.finish(), program(&lines));
        prop_assert_eq!((recording.summary.unmatched, recording.waves.len()), (0, expected.len()));
        for (whole, expected) in recording.waves.values().zip(expected) {
            let read = whole.instructions.iter().zip(&whole.pcs).map(|(record, &pc)| (record.time, record.stall, record.category, pc));
            prop_assert_eq!(read.take(units.len()).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_cut_trace_gives_the_start_of_the_whole(generation in select(&GENERATIONS[..]), cut in any::<Index>()) {
        let trace = capture(generation);
        let cut = cut.index(trace.len());
        let (whole, part) = (survives(&trace, generation).unwrap(), survives(&trace[..cut], generation));
        prop_assert_eq!(part.is_some(), cut >= 8);
        let Some(part) = part else { return Ok(()) };
        prop_assert!(whole.occupancy.starts_with(&part.occupancy));
        for wave in part.waves.values() {
            let known: Vec<_> = wave.pcs.iter().copied().take_while(Option::is_some).collect();
            prop_assert!(whole.waves[&0].pcs.starts_with(&known));
            prop_assert!(wave.pcs == whole.waves[&0].pcs || part.summary.waves_incomplete == 1);
        }
    }

    #[test]
    fn a_corrupted_trace_is_survived(
        generation in select(&GENERATIONS[..]),
        damage in prop::collection::vec((any::<Index>(), any::<u8>()), 1..30),
        noise in prop::collection::vec(any::<u8>(), 0..3000),
    ) {
        let mut trace = capture(generation);
        let length = trace.len();
        damage.iter().for_each(|(place, byte)| trace[8 + place.index(length - 8)] = *byte);
        trace.splice(length / 4 * 3..length / 4 * 3, noise);
        prop_assert!(survives(&trace, generation).is_some());
    }
}

#[test]
fn the_corpus_noise_and_tails_are_survived() {
    for case in cases("synthetic")
        .into_iter()
        .filter(|case| case.name.ends_with("noise") || case.name.ends_with("tails"))
    {
        let program = CaseProgram::of(&case);
        for name in &case.traces {
            assert!(
                Recording::of(&read(case.folder.join(name)), &program).summary.waves_traced > 0,
                "{}/{name}",
                case.name
            );
        }
    }
}
