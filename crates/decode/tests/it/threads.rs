//! Neither the threads nor the places where a trace is cut into chunks change what a sink gets.

use wavetap_core::{Cycle, Generation};
use wavetap_decode::{
    Category, Code, Decoder, Field, Header, Listing, NoCode, Sink, Threads, TokenKind, Tokens, TraceWriter,
    WavePiece,
};
use wavetap_testkit::{cases, read};

use crate::programs::*;
use crate::recording::{CaseProgram, Recording};

/// A recording, and the shape of each call that made it.
#[derive(Debug, Default, PartialEq)]
struct Calls {
    wants_groups: bool,
    recording: Recording,
    shapes: Vec<String>,
}

impl Sink for Calls {
    fn wants_timelines(&self) -> bool {
        true
    }

    fn wants_wave_groups(&self) -> bool {
        self.wants_groups
    }

    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.shapes.push(format!("{} {} {}", piece.wave.id, piece.instructions.len(), listing.index_bound()));
        self.recording.wave(piece, listing);
    }

    fn wave_group(&mut self, pieces: &[WavePiece<'_>], listing: &Listing, _: Threads) {
        let ids: std::collections::BTreeSet<_> = pieces.iter().map(|piece| piece.wave.id).collect();
        assert_eq!(ids.len(), pieces.len(), "a wave has one piece in a group");
        self.shapes.push(format!("group of {}", pieces.len()));
        pieces.iter().for_each(|piece| self.wave(piece, listing));
    }

    fn settled(&mut self, time: Cycle) {
        self.shapes.push(format!("settled {time}"));
        self.recording.settled(time);
    }
}

fn calls(trace: &[u8], code: impl Code + Send, threads: usize, wants_groups: bool) -> Calls {
    let (pool, mut calls) = (rayon::ThreadPoolBuilder::new().num_threads(threads), Calls::default());
    calls.wants_groups = wants_groups;
    let mut decoder = Decoder::new(code).resynchronising(true).pipelined(true);
    calls.recording.summary = pool.build().unwrap().install(|| decoder.decode(trace, &mut calls)).unwrap();
    calls
}

/// Waves of many lengths follow each other in five slots.
fn busy_trace(generation: Generation) -> Vec<u8> {
    let mut writer = launched(header(generation));
    for slot in 0..5 {
        let mut time = Cycle(16 + 20 * i64::from(slot));
        for laps in [1, 900, 3, 40, 1500] {
            time = run_kernel(&mut writer, generation, time, place(slot), laps + usize::from(slot)) + 8;
        }
    }
    writer.finish()
}

/// Each large real trace, with its code.
fn large_real_traces(prefix: &str) -> Vec<(Vec<u8>, CaseProgram)> {
    let cases = cases(prefix);
    let first_traces =
        cases.iter().map(|case| (read(case.folder.join(&case.traces[0])), CaseProgram::of(case)));
    first_traces.filter(|(trace, _)| trace.len() > 1 << 20).collect()
}

#[test]
fn any_number_of_threads_makes_the_same_calls() {
    for generation in GENERATIONS {
        let (mut trace, lines) = (busy_trace(generation), kernel(generation));
        // Waves then lose their place, and search for it in turn.
        trace.drain(100_000..100_032);
        let [singly, in_groups] = [false, true].map(|wants_groups| {
            let [one, two, five] =
                [1, 2, 5].map(|threads| calls(&trace, program(&lines), threads, wants_groups));
            assert!(one == two && one == five, "{generation:?}");
            one.recording
        });
        assert_eq!(in_groups.summary.waves_traced, 25, "{generation:?}");
        assert!(
            singly.waves.values().map(|wave| &wave.pcs).eq(in_groups.waves.values().map(|wave| &wave.pcs))
        );
    }
}

#[test]
fn any_number_of_threads_makes_the_same_calls_for_real_traces() {
    for (trace, program) in large_real_traces("gfx") {
        let [one, three] = [1, 3].map(|threads| calls(&trace, &program, threads, false));
        assert!(one == three);
        assert_eq!(one.recording.late_instructions, 0);
    }
}

fn assert_same_waves(one: &Recording, other: &Recording) {
    assert_eq!(one.waves.len(), other.waves.len());
    for (one, other) in one.waves.values().zip(other.waves.values()) {
        assert_eq!((one.wave, one.end), (other.wave, other.end));
        assert!(
            (&one.instructions, &one.timeline) == (&other.instructions, &other.timeline),
            "{:?}",
            one.wave
        );
    }
    assert!(one.occupancy == other.occupancy);
}

/// Zeros behind the header are tokens without effect on every generation.
fn shifted(trace: &[u8], bytes: usize) -> Vec<u8> {
    [&trace[..8], &vec![0; bytes], &trace[8..]].concat()
}

#[test]
fn the_places_at_which_chunks_end_do_not_matter() {
    let real = large_real_traces("gfx").into_iter().map(|(trace, _)| trace).step_by(3);
    for trace in GENERATIONS.map(busy_trace).into_iter().chain(real) {
        let whole = Recording::of(&trace, NoCode);
        for bytes in [2, 20_000] {
            assert_same_waves(&whole, &Recording::of(&shifted(&trace, bytes), NoCode));
        }
    }
}

#[test]
fn a_chunk_whose_start_cannot_be_guessed_is_scanned_again() {
    // Each word of these tokens is like their first, so a reader that starts in the middle of one stays there.
    const LIKE_THE_FIRST_WORD: u64 = 0x000c_000c;
    let mut writer = TraceWriter::new(header(Generation::Gfx9));
    (0..40_000).for_each(|_| writer.token(Cycle(0), TokenKind::Data, &[(Field::Value, LIKE_THE_FIRST_WORD)]));
    let trace = writer.finish();
    for bytes in [0, 2, 4] {
        let recording = Recording::of(&shifted(&trace, bytes), NoCode);
        assert_eq!((recording.shader_data.len(), recording.summary.cut_off), (40_000, false));
    }
}

#[test]
fn a_ready_token_goes_ahead_of_its_cycle_wherever_a_chunk_ends() {
    let mut writer = launched(header(Generation::Gfx11));
    writer.wave_start(Cycle(8), place(0), 0);
    for time in (0..30_000).map(|count| Cycle(16 + 4 * count)) {
        writer.issue(time, place(0), Category::Valu);
        writer.token(time, TokenKind::Ready, &[(Field::Slots, 1)]);
    }
    let trace = writer.finish();
    for bytes in 0..5 {
        let recording = Recording::of(&shifted(&trace, bytes), NoCode);
        assert_eq!(recording.waves[&0].instructions.iter().filter(|valu| valu.stall == 1).count(), 30_000);
    }
}

#[test]
fn gfx9_tokens_give_the_same_in_blocks_as_one_by_one() {
    for (trace, _) in large_real_traces("gfx9").into_iter().step_by(2) {
        let (header, mut interrupted, mut copied) = (Header::parse(&trace).unwrap(), Vec::new(), 0);
        // A step of a context switch means nothing to a running wave, but it ends a block.
        let step_of = |slot: u64| {
            let mut writer = TraceWriter::new(header);
            let place =
                [(Field::Cu, header.traced_cu.into()), (Field::Simd, slot / 16), (Field::Slot, slot % 16)];
            writer.token(Cycle(0), TokenKind::WaveStart, &[&place[..], &[(Field::Count, 65)]].concat());
            writer.finish().split_off(8)
        };
        let steps: Vec<_> = (0..64).map(step_of).collect();
        for inst in
            Tokens::new(&trace[..]).unwrap().map(Result::unwrap).filter(|it| it.kind() == TokenKind::Inst)
        {
            let (offset, field) =
                (inst.bit_offset() as usize / 8, |field| inst.field(field).unwrap() as usize);
            interrupted.extend(&trace[std::mem::replace(&mut copied, offset)..offset]);
            interrupted.extend(&steps[16 * field(Field::Simd) + field(Field::Slot)]);
        }
        interrupted.extend(&trace[copied..]);
        assert_same_waves(&Recording::of(&trace, NoCode), &Recording::of(&interrupted, NoCode));
    }
}
