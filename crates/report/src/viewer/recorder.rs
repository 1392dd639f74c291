//! The sinks that gather what the timeline draws of one shader engine.

use std::collections::BTreeMap;

use wavetap_analyze::explain::{LineFacts, Step, WaveReplay};
use wavetap_analyze::timeline;
use wavetap_core::{Cycle, WavePlace};
use wavetap_decode::{CounterSample, Listing, Occupancy, RealtimeSample, Sink, WavePiece};
use wavetap_store::Program;

use super::code::Code;
use super::columns::{Columns, Execution};

/// Counts executed instructions.
#[derive(Debug, Default)]
pub(super) struct Census(pub u64);

impl Sink for Census {
    fn wave(&mut self, piece: &WavePiece<'_>, _: &Listing) {
        self.0 += piece.instructions.len() as u64;
    }
}

pub(super) struct RecordedWave {
    pub place: WavePlace,
    pub begin: Cycle,
    /// None if the allowance ran out first.
    pub end: Option<Cycle>,
    pub columns: Columns,
}

pub(super) struct Recorder<'a> {
    pub waves: BTreeMap<u64, RecordedWave>,
    pub series: timeline::Recorder,
    code: &'a Code<'a>,
    facts: LineFacts<'a>,
    /// The listing's row for each line.
    rows: Vec<Option<usize>>,
    live: BTreeMap<u64, WaveReplay>,
    allowance: u64,
}

impl<'a> Recorder<'a> {
    /// Keeps the first `allowance` instructions that are decoded.
    pub fn new(program: &'a Program, code: &'a Code<'a>, allowance: u64) -> Self {
        let (waves, series, live) = Default::default();
        Self { waves, series, code, facts: LineFacts::new(program), rows: vec![None], live, allowance }
    }
}

impl Sink for Recorder<'_> {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.series.wave(piece, listing);
        if self.allowance == 0 {
            return;
        }
        self.rows.extend(listing.lines_from(self.rows.len()).map(|(_, pc)| self.code.row(pc)));
        let kept = (piece.instructions.len() as u64).min(self.allowance) as usize;
        self.allowance -= kept as u64;
        let end = piece.end.filter(|_| kept == piece.instructions.len());
        let piece = WavePiece::new(piece.wave, &piece.instructions[..kept], piece.timeline, end);

        let (id, place, begin) = (piece.wave.id, piece.wave.place, piece.wave.begin);
        let new = || RecordedWave { place, begin, end: None, columns: Columns::new(begin) };
        let wave = self.waves.entry(id).or_insert_with(new);
        let replay = self.live.entry(id).or_insert_with(|| WaveReplay::new(piece.wave));
        replay.feed(&piece, listing, &mut self.facts, |step| record(step, &self.rows, &mut wave.columns));
        if let Some(end) = end {
            wave.end = Some(end.time);
            self.live.remove(&id);
        }
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        self.series.occupancy(records);
    }

    fn counters(&mut self, records: &[CounterSample]) {
        self.series.counters(records);
    }

    fn realtime(&mut self, records: &[RealtimeSample]) {
        self.series.realtime(records);
    }
}

fn record(step: &Step<'_>, rows: &[Option<usize>], columns: &mut Columns) {
    let only_idle = step.line.is_none() && step.stall == 0 && step.issue == 0;
    if only_idle {
        return;
    }
    columns.push(Execution {
        row: step.line.and_then(|line| *rows.get(line.index())?),
        idle: (step.start + step.idle as i64 - columns.end).max(0) as u64,
        stall: step.stall,
        issue: step.issue,
        busy: step.issue.max(step.matrix_cycles.into()),
        stall_cause: step.stall_cause,
        issue_cause: step.issue_cause,
    });
}
