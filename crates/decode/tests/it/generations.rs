//! The tokens and records of one small capture, on each generation.

use std::fmt::Write;

use wavetap_core::{Cycle, Generation, WavePlace};
use wavetap_decode::{CounterSample, Decoder, Error, NoCode, TokenKind, Tokens};

use crate::programs::*;
use crate::recording::Recording;

pub fn capture(generation: Generation) -> Vec<u8> {
    let mut writer = launched(header(generation));
    writer.realtime(Cycle(8), 0x1_0000_0000);
    let elsewhere = WavePlace { cu: 3, simd: 0, slot: 4 };
    writer.wave_start(Cycle(12), elsewhere, 1);
    let end = run_kernel(&mut writer, generation, Cycle(16), place(5), 2);
    writer.shader_data(Cycle(100), elsewhere, 0xc0de);
    writer.counters(CounterSample { time: Cycle(120), cu: 1, bank: 0, counts: [1, 2, 3, 8191] });
    writer.wave_end(Cycle(300), elsewhere);
    writer.realtime(end + 1_000_000, 0x1_0000_c350);
    writer.unload_code(end + 1_000_004, CODE.id);
    writer.finish()
}

fn describe(recording: &Recording) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for wave in recording.waves.values() {
        writeln!(text, "{:?}\n{:?}", wave.wave, wave.end.unwrap())?;
        for (record, pc) in wave.instructions.iter().zip(&wave.pcs) {
            let (time, stall, duration) = (record.time, record.stall, record.duration);
            writeln!(
                text,
                "{time:5} {:6} stall {stall:3} duration {duration:3} {:?}",
                pc.unwrap(),
                record.category
            )?;
        }
        let spans: Vec<_> =
            wave.timeline.iter().map(|span| format!("{:?} {}", span.state, span.duration)).collect();
        writeln!(text, "{}", spans.join(", "))?;
    }
    macro_rules! list {
        ($($kind:ident),*) => { $(recording.$kind.iter().try_for_each(|record| writeln!(text, "{record:?}"))?;)* };
    }
    list!(dispatches, events, occupancy, counters, shader_data, realtime);
    writeln!(text, "{:?}", recording.summary)?;
    Ok(text)
}

#[test]
fn records() {
    for generation in GENERATIONS {
        let recording = Recording::of(&capture(generation), program(&kernel(generation)));
        insta::assert_snapshot!(format!("records_{generation}"), describe(&recording).unwrap());
    }
}

#[test]
fn tokens() {
    for generation in GENERATIONS {
        let trace = capture(generation);
        let tokens = Tokens::new(&trace[..]).unwrap().map(Result::unwrap);
        let shown =
            tokens.filter(|token| !matches!(token.kind(), TokenKind::Register | TokenKind::ComputeRegister));
        let text: Vec<_> = shown.map(|token| format!("{:5}: {token:?}", token.bit_offset())).collect();
        insta::assert_snapshot!(format!("tokens_{generation}"), text.join("\n"));
    }
}

#[test]
fn timing_and_occupancy_come_out_without_code() {
    for generation in GENERATIONS {
        let trace = capture(generation);
        let (with, without) =
            (Recording::of(&trace, program(&kernel(generation))), Recording::of(&trace, NoCode));
        let times = |recording: &Recording| {
            recording.waves[&0].instructions.iter().map(|record| record.end()).collect::<Vec<_>>()
        };
        assert_eq!((times(&without), &without.occupancy), (times(&with), &with.occupancy));
        assert_eq!(without.summary.unmatched, without.summary.instructions);
        assert_eq!(without.summary.missing_code, [pc(0).unwrap()]);
    }
}

#[test]
fn what_is_no_trace_is_refused() {
    let refusal = |bytes: &[u8]| Recording::by(Decoder::new(NoCode), bytes).unwrap_err();
    assert!(matches!(refusal(b""), Error::TooShort(0)));
    assert!(matches!(refusal(b"\x7fELF\x02\x01\x01\x40 and more"), Error::UnknownHeader(_)));
}

#[test]
fn a_failing_input_still_delivers_what_came_before() {
    struct Broken;
    impl std::io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::StaleNetworkFileHandle.into())
        }
    }
    let mut writer = launched(header(Generation::Gfx9));
    run_kernel(&mut writer, Generation::Gfx9, Cycle(16), place(0), 5000);
    let (trace, mut recording) = (writer.finish(), Recording::default());
    let error =
        Decoder::new(NoCode).decode(std::io::Read::chain(&trace[..], Broken), &mut recording).unwrap_err();
    assert!(matches!(error, Error::Read { offset, .. } if offset == trace.len() as u64));
    assert!(recording.waves[&0].instructions.len() > 20_000);
    assert!(recording.waves == Recording::of(&trace, NoCode).waves);
}
