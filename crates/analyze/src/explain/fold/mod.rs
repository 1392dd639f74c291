//! Folds the records of one shader engine as they stream. Memory follows the code and the live waves.
//!
//! The waves of a group are folded side by side, each into its thread's sums and a journal of its own. The analyses
//! across waves read those journals while the next group is folded.

mod approach;
mod backlog;
pub mod barriers;
mod busy;
pub mod costs;
pub mod coverage;
pub mod executions;
mod exposure;
mod live;
pub mod loops;
mod port;
mod presence;
pub mod signals;
mod track;
pub mod waves;

use std::collections::BTreeMap;

use wavetap_core::{Cycle, Pc, WavePlace};
use wavetap_decode::{
    CounterSample, Dispatch, Listing, Occupancy, RealtimeSample, ShaderData, Sink, Threads, WavePiece,
};

use self::barriers::Barriers;
use self::costs::Row;
use self::coverage::Coverages;
use self::exposure::{Due, Exposure};
use self::live::{LiveWave, Sums};
use self::loops::{LoopTally, Loops, Spot};
use self::port::Port;
use self::signals::Signals;
use self::track::Journal;
use self::waves::WaveTally;
use super::Simd;
use super::graphs::Graphs;
use super::noise::Workgroups;
use super::replay::{LineFacts, cycles, row_of};
use crate::line_tables;
use crate::residency::Residency;

const MOST_SPARE_JOURNALS: usize = 128;

/// What a row stands for.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub pc: Pc,
    /// The start of its basic block.
    pub block: Pc,
}

/// One SIMD of the traced compute unit.
#[derive(Debug, Default)]
struct SimdFold {
    totals: Simd,
    exposure: Exposure,
}

/// The sink of one shader engine.
#[derive(Debug)]
pub struct EngineFold<'p> {
    engine: u32,
    graphs: &'p Graphs<'p>,
    settled: u64,
    /// By id.
    live: BTreeMap<u64, Box<LiveWave>>,
    simds: Vec<SimdFold>,
    workgroups: Workgroups,
    lds: Port,
    address_path: Port,
    /// One for each thread.
    sums: Vec<Sums>,
    spare_journals: Vec<Journal>,
    pub coverages: Coverages,
    pub facts: LineFacts<'p>,
    /// These three are indexed by row. The rows of unmatched instructions have no address.
    /// `rows` is filled by [`finish`](Self::finish).
    pub rows: Vec<Row>,
    pub spots: Vec<Spot>,
    pub addresses: Vec<Option<Address>>,
    /// Its own tallies stay empty.
    pub loops: Loops,
    pub barriers: Barriers,
    pub waves: WaveTally,
    pub residency: Residency,
    pub signals: Signals,
}

/// A piece, with what it is folded into.
struct Arrival<'a> {
    piece: &'a WavePiece<'a>,
    wave: Box<LiveWave>,
    journal: Journal,
}

enum Job<'a, 'b> {
    Piece(&'a mut Arrival<'b>),
    Exposure(Due<'a>),
    Port(&'a mut Port),
    Barriers(&'a mut Barriers),
    Coverages(&'a mut Coverages),
}

impl<'p> EngineFold<'p> {
    pub fn new(engine: u32, graphs: &'p Graphs<'p>) -> Self {
        let facts = LineFacts::new(graphs.program);
        let unmatched_rows = facts.ops().len();
        Self {
            engine,
            graphs,
            settled: 0,
            live: BTreeMap::new(),
            simds: Vec::new(),
            workgroups: Workgroups::new(engine),
            lds: Port::default(),
            address_path: Port::default(),
            sums: vec![Sums::default()],
            spare_journals: Vec::new(),
            coverages: Coverages::default(),
            facts,
            rows: Vec::new(),
            spots: vec![Spot::default(); unmatched_rows],
            addresses: vec![None; unmatched_rows],
            loops: Loops::default(),
            barriers: Barriers::default(),
            waves: WaveTally::default(),
            residency: Residency::default(),
            signals: Signals::default(),
        }
    }

    /// Resolves all that waited for other waves, and gives the totals of each SIMD.
    pub fn finish(&mut self, end: Cycle) -> Vec<Simd> {
        self.sums[0].grow(&self.spots, &self.loops);
        // Waves are left over only if the trace could not be read to its end.
        while let Some((_, mut wave)) = self.live.pop_last() {
            wave.retire(None, &mut self.sums[0]);
            self.count_wave(wave, false);
        }
        self.rows = std::mem::take(&mut self.sums[0].rows);
        for sums in &mut self.sums[1..] {
            self.rows.iter_mut().zip(std::mem::take(&mut sums.rows)).for_each(|(row, more)| row.merge(more));
        }
        self.coverages.count();
        self.residency.finish(end);
        self.lds.finish(&mut self.rows);
        self.address_path.finish(&mut self.rows);
        let totals = |(index, simd): (usize, &mut SimdFold)| Simd {
            resident_cycles: self.coverages.kernel.simd_cycles(index),
            busy_cycles: simd.exposure.finish(&mut self.rows),
            ..simd.totals.clone()
        };
        self.simds.iter_mut().enumerate().map(totals).filter(|simd| simd.waves > 0).collect()
    }

    pub fn pc(&self, row: usize) -> Option<Pc> {
        Some(self.addresses[row]?.pc)
    }

    /// Each loop comes at least once, and at most once for each thread.
    pub fn loop_tallies(&self) -> impl Iterator<Item = &LoopTally> {
        self.sums.iter().flat_map(|sums| &sums.loops)
    }

    fn learn_lines(&mut self, listing: &Listing) {
        for (line, pc) in listing.lines_from(self.facts.known_lines()) {
            debug_assert_eq!(row_of(line), self.spots.len());
            let (spot, block) = self.loops.locate(pc, self.graphs);
            self.spots.push(spot);
            self.addresses.push(Some(Address { pc, block }));
        }
        self.facts.update(listing);
    }

    fn simd_at(&mut self, WavePlace { cu, simd, .. }: WavePlace) -> usize {
        self.simds.iter().position(|known| (known.totals.cu, known.totals.simd) == (cu, simd)).unwrap_or_else(
            || {
                let totals = Simd { engine: self.engine, cu, simd, ..Simd::default() };
                self.simds.push(SimdFold { totals, ..SimdFold::default() });
                self.simds.len() - 1
            },
        )
    }

    /// None for a wave that ends without having had an instruction.
    fn arrival<'a>(&mut self, piece: &'a WavePiece<'a>) -> Option<Arrival<'a>> {
        let wave = self.live.remove(&piece.wave.id).unwrap_or_else(|| {
            let (simd, group) = (self.simd_at(piece.wave.place), self.workgroups.group_of(piece.wave));
            Box::new(LiveWave::new(self.engine, piece.wave, simd, group))
        });
        if let (Some(end), [], false) = (piece.end, piece.instructions, wave.replay.has_started()) {
            self.waves.add_untraced(cycles(end.time).saturating_sub(cycles(piece.wave.begin)));
            return None;
        }
        Some(Arrival { piece, wave, journal: self.spare_journals.pop().unwrap_or_default() })
    }

    /// For each SIMD, a time before which none of its waves will report a cycle. A wave's idle time starts where it
    /// left off.
    fn horizons(&self, arrivals: &[Arrival<'_>]) -> Vec<u64> {
        let mut horizons = vec![self.settled; self.simds.len()];
        for wave in self.live.values().chain(arrivals.iter().map(|arrival| &arrival.wave)) {
            horizons[wave.simd] = horizons[wave.simd].min(wave.replay.reached());
        }
        horizons
    }

    /// Passes a folded piece on to the analyses across waves.
    fn file(&mut self, Arrival { piece, mut wave, mut journal }: Arrival<'_>) {
        self.simds[wave.simd].exposure.add(&mut journal.activity);
        self.barriers.add(&mut journal.passages);
        self.lds.add(&mut journal.lds);
        self.address_path.add(&mut journal.address_path);
        costs::add(&mut self.coverages.kernel.between_loads, std::mem::take(&mut journal.between_loads));
        self.coverages.uncounted.append(&mut wave.track.loops.stays);
        if self.spare_journals.len() < MOST_SPARE_JOURNALS {
            self.spare_journals.push(journal);
        }
        match piece.end {
            None => drop(self.live.insert(piece.wave.id, wave)),
            Some(end) => self.count_wave(wave, end.complete),
        }
    }

    fn count_wave(&mut self, mut wave: Box<LiveWave>, is_complete: bool) {
        self.coverages.uncounted.append(&mut wave.track.loops.stays);
        let (finished, totals) = (wave.finished(is_complete), &mut self.simds[wave.simd].totals);
        totals.waves += 1;
        totals.matrix_cycles += finished.matrix_cycles;
        self.waves.add(finished);
    }
}

impl Sink for EngineFold<'_> {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        let simd = self.simd_at(piece.wave.place);
        self.simds[simd].exposure.make_room(piece.instructions.len());
        self.wave_group(&[*piece], listing, Threads::ONE);
    }

    fn wants_wave_groups(&self) -> bool {
        true
    }

    fn wave_group(&mut self, pieces: &[WavePiece<'_>], listing: &Listing, threads: Threads) {
        self.learn_lines(listing);
        let mut arrivals: Vec<_> = pieces.iter().filter_map(|piece| self.arrival(piece)).collect();
        let horizons = self.horizons(&arrivals);
        let horizon = horizons.iter().copied().fold(self.settled, u64::min);

        // Threads meet in the middle, so the short jobs lie there.
        let half = arrivals.len() / 2;
        let (front, back) = arrivals.split_at_mut(half);
        let mut jobs = vec![Job::Port(&mut self.lds), Job::Barriers(&mut self.barriers)];
        jobs.extend(front.iter_mut().map(Job::Piece));
        for (simd, &horizon) in self.simds.iter_mut().zip(&horizons) {
            jobs.extend(simd.exposure.due(horizon).map(Job::Exposure));
        }
        jobs.extend(back.iter_mut().map(Job::Piece));
        jobs.extend([Job::Coverages(&mut self.coverages), Job::Port(&mut self.address_path)]);
        line_tables::affordable(threads, listing).each_with(&mut self.sums, jobs, |sums, job| {
            sums.grow(&self.spots, &self.loops);
            match job {
                Job::Piece(Arrival { piece, wave, journal }) => {
                    wave.track.loops.seat.horizon = horizon;
                    wave.fold(piece, &self.facts, &self.spots, sums, journal);
                }
                Job::Exposure(due) => due.resolve(&mut sums.rows),
                Job::Port(port) => port.advance(horizon, &mut sums.rows),
                Job::Barriers(barriers) => barriers.advance(self.settled),
                Job::Coverages(coverages) => coverages.count(),
            }
        });
        arrivals.into_iter().for_each(|arrival| self.file(arrival));
    }

    fn settled(&mut self, time: Cycle) {
        self.settled = cycles(time);
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        self.residency.occupancy(records);
    }

    fn dispatches(&mut self, records: &[Dispatch]) {
        records.iter().for_each(|record| self.signals.launch(record));
    }

    fn counters(&mut self, records: &[CounterSample]) {
        records.iter().for_each(|record| self.signals.counters(record));
    }

    fn shader_data(&mut self, records: &[ShaderData]) {
        records.iter().for_each(|record| self.signals.marker(record));
    }

    fn realtime(&mut self, records: &[RealtimeSample]) {
        self.signals.realtime.realtime(records);
    }
}
