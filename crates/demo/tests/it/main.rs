//! The sample decodes cleanly, and behaves as its kernel would.

use std::collections::HashMap;
use std::fs;

use wavetap_core::Pc;
use wavetap_decode::{Listing, Sink, WavePiece};
use wavetap_isa::{Class, Counter};
use wavetap_store::{Capture, Options};

/// Hits and cycles.
#[derive(Default)]
struct Totals(HashMap<Pc, (u64, i64)>);

impl Sink for Totals {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        for instruction in piece.instructions {
            let (hits, cycles) = self.0.entry(listing.pc(instruction.line.unwrap())).or_default();
            *hits += 1;
            *cycles += i64::from(instruction.duration);
        }
    }
}

#[test]
fn every_wave_runs_the_loop_and_waits_longest_for_its_loads() {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(folder.path()).unwrap();
    let capture = Capture::open(&[folder.path().to_owned()], &Options::default()).unwrap();
    let [dispatch] = capture.dispatches.as_slice() else { panic!("{:?}", capture.problems) };
    let decoded = dispatch.decode(|_| Totals::default());

    let verdict = &decoded.verdict;
    assert!(verdict.synthetic && verdict.doubts.is_empty(), "{verdict:?}");
    assert_eq!((verdict.waves_traced, verdict.waves_seen), (4 * 6, 4 * 45));

    let totals = &decoded.engines[0].sink.0;
    let operation = |pc: &Pc| dispatch.program().instruction(*pc).unwrap();
    let hits =
        |class| totals.iter().filter(|(pc, _)| operation(pc).class == class).map(|(_, it)| it.0).sum::<u64>();
    assert_eq!((hits(Class::Matrix), hits(Class::EndProgram)), (24 * 16 * 8, 24));
    let (costliest, _) = totals.iter().max_by_key(|(_, (_, cycles))| cycles).unwrap();
    assert!(operation(costliest).wait_counts.get(Counter::Vm).is_some());
}

#[test]
fn only_a_new_folder_or_its_own_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let sample = folder.path().join("sample");
    wavetap_demo::write_capture(&sample).unwrap();
    wavetap_demo::write_capture(&sample).unwrap();

    assert_eq!(wavetap_demo::write_capture(folder.path()).unwrap_err().path, folder.path());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
