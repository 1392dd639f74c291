//! Decoding that only looks: which code a trace ran, and whether some code is that code.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wavetap_core::Pc;
use wavetap_decode::{
    Category, Decoder, Dispatch, Event, EventKind, Instruction, Listing, LoadedCode, NoCode, Occupancy, Sink,
    WavePiece,
};

use super::trace::Trace;
use crate::Progress;
use crate::program::Objects;

/// Load markers and the first waves come well within this.
const GLANCE_BYTES: u64 = 64 << 10;

/// Which code some traces ran, found without any code.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub entries: BTreeSet<Pc>,
    pub loads: BTreeMap<u64, LoadedCode>,
    /// A trace could not be read, so they may have run more. Decoding proper says why.
    pub is_partial: bool,
    saw_waves: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depth {
    /// The start of each trace, up to the first that has a kernel.
    Glance,
    Whole,
}

impl Survey {
    pub fn of(traces: &[Trace], depth: Depth) -> Self {
        let (mut survey, unwatched) = (Self::default(), Progress::default());
        for trace in traces {
            let mut reader = trace.reader(&unwatched);
            let limit = if depth == Depth::Whole { u64::MAX } else { GLANCE_BYTES };
            let mut decoder =
                Decoder::new(NoCode).pipelined(depth == Depth::Whole && trace.leaves_a_thread_idle());
            let decoded = decoder.decode(reader.by_ref().take(limit), &mut survey);
            survey.is_partial |= decoded.is_err() || reader.error().is_some();
            if depth == Depth::Glance && survey.saw_waves {
                break;
            }
        }
        survey
    }
}

impl Sink for Survey {
    fn occupancy(&mut self, records: &[Occupancy]) {
        self.saw_waves |= records.iter().any(|record| record.entry.is_some());
        self.entries.extend(records.iter().filter_map(|record| record.entry));
    }

    /// A launch that put no wave on these engines still names its kernel.
    fn dispatches(&mut self, records: &[Dispatch]) {
        self.entries
            .extend(records.iter().filter_map(|record| record.entry).filter(|pc| pc.code_object != 0));
    }

    fn events(&mut self, records: &[Event]) {
        for event in records {
            if let EventKind::CodeObjectLoad(load) = event.kind {
                self.loads.insert(load.id, load);
            }
        }
    }
}

/// Whether the waves whose entry is `concerned` ran any instruction, and every one matches `objects`.
pub(super) fn all_match(traces: &[Trace], objects: &Objects, concerned: &dyn Fn(Option<Pc>) -> bool) -> bool {
    let (failed, unwatched) = (AtomicBool::new(false), Progress::default());
    let mut trial = Trial { concerned, failed: &failed, has_matched: false };
    for trace in traces {
        let reader = UntilFailed { reader: trace.reader(&unwatched), failed: &failed };
        let summary = Decoder::new(|pc| objects.line(pc))
            .pipelined(trace.leaves_a_thread_idle())
            .decode(reader, &mut trial);
        if failed.load(Relaxed) || !summary.is_ok_and(|summary| summary.waves_ended_in_mid_code == 0) {
            return false;
        }
    }
    trial.has_matched
}

struct Trial<'a> {
    concerned: &'a dyn Fn(Option<Pc>) -> bool,
    failed: &'a AtomicBool,
    has_matched: bool,
}

impl Sink for Trial<'_> {
    fn wave(&mut self, piece: &WavePiece<'_>, _: &Listing) {
        if !(self.concerned)(piece.wave.entry) {
            return;
        }
        let is_unmatched = |it: &Instruction| it.line.is_none() && it.category != Category::Context;
        self.has_matched |= piece.instructions.iter().any(|instruction| instruction.line.is_some());
        if piece.instructions.iter().any(is_unmatched) {
            self.failed.store(true, Relaxed);
        }
    }
}

/// Wrong code fails within a few instructions, and need not cost a whole trace.
struct UntilFailed<'a, R> {
    reader: R,
    failed: &'a AtomicBool,
}

impl<R: Read> Read for UntilFailed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.failed.load(Relaxed) { Ok(0) } else { self.reader.read(buffer) }
    }
}
