//! Folds the records of one shader engine as they stream. Memory follows the code and the live waves.

mod approach;
mod backlog;
pub mod barriers;
mod busy;
pub mod costs;
pub mod coverage;
pub mod executions;
mod exposure;
pub mod loops;
mod port;
mod presence;
pub mod signals;
mod track;
pub mod waves;

use wavetap_core::{Cycle, Pc, WavePlace};
use wavetap_decode::{
    CounterSample, Dispatch, Listing, Occupancy, RealtimeSample, ShaderData, Sink, WavePiece,
};

use self::barriers::Barriers;
use self::costs::Row;
use self::coverage::Coverage;
use self::exposure::Exposure;
use self::loops::{Loops, Spot};
use self::port::Port;
use self::signals::Signals;
use self::track::{Tables, Track};
use self::waves::WaveTally;
use super::Simd;
use super::graphs::Graphs;
use super::noise::Workgroups;
use super::replay::{LineFacts, WaveReplay, cycles, row_of};
use crate::residency::Residency;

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

/// A wave that has more pieces to come.
#[derive(Debug)]
struct LiveWave {
    id: u64,
    simd: usize,
    replay: WaveReplay,
    track: Track,
}

/// The sink of one shader engine.
#[derive(Debug)]
pub struct EngineFold<'p> {
    engine: u32,
    graphs: &'p Graphs<'p>,
    settled: u64,
    live: Vec<LiveWave>,
    simds: Vec<SimdFold>,
    workgroups: Workgroups,
    lds: Port,
    address_path: Port,
    pub coverage: Coverage,
    pub facts: LineFacts<'p>,
    /// These three are indexed by row. The rows of unmatched instructions have no address.
    pub rows: Vec<Row>,
    pub spots: Vec<Spot>,
    pub addresses: Vec<Option<Address>>,
    pub loops: Loops,
    pub barriers: Barriers,
    pub waves: WaveTally,
    pub residency: Residency,
    pub signals: Signals,
}

impl<'p> EngineFold<'p> {
    pub fn new(engine: u32, graphs: &'p Graphs<'p>) -> Self {
        let facts = LineFacts::new(graphs.program);
        let unmatched_rows = facts.ops().len();
        Self {
            engine,
            graphs,
            settled: 0,
            live: Vec::new(),
            simds: Vec::new(),
            workgroups: Workgroups::new(engine),
            lds: Port::default(),
            address_path: Port::default(),
            coverage: Coverage::default(),
            facts,
            rows: vec![Row::default(); unmatched_rows],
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
        // Waves are left over only if the trace could not be read to its end.
        while let Some(wave) = self.live.pop() {
            self.retire(wave, None, false);
        }
        self.residency.finish(end);
        self.lds.finish(&mut self.rows);
        self.address_path.finish(&mut self.rows);
        let totals = |(index, simd): (usize, &mut SimdFold)| Simd {
            resident_cycles: self.coverage.simd_cycles(index),
            busy_cycles: simd.exposure.finish(&mut self.rows),
            ..simd.totals.clone()
        };
        self.simds.iter_mut().enumerate().map(totals).filter(|simd| simd.waves > 0).collect()
    }

    pub fn pc(&self, row: usize) -> Option<Pc> {
        Some(self.addresses[row]?.pc)
    }

    fn learn_lines(&mut self, listing: &Listing) {
        for (line, pc) in listing.lines_from(self.facts.known_lines()) {
            debug_assert_eq!(row_of(line), self.rows.len());
            let (spot, block) = self.loops.locate(pc, self.graphs);
            self.rows.push(Row::default());
            self.spots.push(spot);
            self.addresses.push(Some(Address { pc, block }));
        }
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

    fn live_index(&mut self, piece: &WavePiece<'_>) -> usize {
        self.live.iter().position(|wave| wave.id == piece.wave.id).unwrap_or_else(|| {
            let simd = self.simd_at(piece.wave.place);
            let track = Track::new(self.engine, piece.wave, simd, self.workgroups.group_of(piece.wave));
            let replay = WaveReplay::new(piece.wave);
            self.live.push(LiveWave { id: piece.wave.id, simd, replay, track });
            self.live.len() - 1
        })
    }

    /// No wave of this SIMD, or of any, will report a cycle before this. A wave's idle time starts where it left off.
    fn horizon(&self, simd: Option<usize>) -> u64 {
        let waves = self.live.iter().filter(|wave| simd.is_none_or(|simd| wave.simd == simd));
        waves.map(|wave| wave.replay.reached()).fold(self.settled, u64::min)
    }

    fn retire(&mut self, mut wave: LiveWave, end: Option<Cycle>, is_complete: bool) {
        let reached = wave.replay.reached();
        let overrun = end.map_or(0, |end| reached.saturating_sub(cycles(end)));
        let end = reached - wave.track.refund(overrun, &mut self.rows);
        wave.track.loops.finish(end, is_complete, &mut self.loops.tallies);

        let finished = wave.track.finished(end, wave.replay.executed(), is_complete);
        let totals = &mut self.simds[wave.simd].totals;
        totals.waves += 1;
        totals.matrix_cycles += finished.matrix_cycles;
        self.waves.add(finished);
    }
}

impl Sink for EngineFold<'_> {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.learn_lines(listing);
        let index = self.live_index(piece);
        if let (Some(end), [], false) = (piece.end, piece.instructions, self.live[index].replay.has_started())
        {
            self.live.swap_remove(index);
            return self.waves.add_untraced(cycles(end.time).saturating_sub(cycles(piece.wave.begin)));
        }
        let (horizon, simd_horizon) = (self.horizon(None), self.horizon(Some(self.live[index].simd)));
        let LiveWave { simd, replay, track, .. } = &mut self.live[index];
        let exposure = &mut self.simds[*simd].exposure;
        exposure.advance(simd_horizon, piece.instructions.len(), &mut self.rows);
        self.barriers.advance(self.settled);
        self.lds.advance(horizon, &mut self.rows);
        self.address_path.advance(horizon, &mut self.rows);
        track.loops.seat.horizon = horizon;

        let mut tables = Tables {
            rows: &mut self.rows,
            spots: &self.spots,
            loops: &mut self.loops.tallies,
            barriers: &mut self.barriers,
            exposure,
            coverage: &mut self.coverage,
            lds: &mut self.lds,
            address_path: &mut self.address_path,
            barrier_has_message: self.facts.timing().barrier_has_message,
        };
        replay.feed(piece, listing, &mut self.facts, |step| track.step(step, &mut tables));
        let inferred =
            piece.inferred.iter().filter_map(|&index| piece.instructions.get(index as usize)?.line);
        inferred.for_each(|line| self.rows[row_of(line)].details.inferred_hits += 1);
        track.end_piece(replay.reached(), &mut self.coverage);

        match piece.end {
            None => track.loops.pause(replay.reached(), &mut self.loops.tallies),
            Some(end) => {
                let wave = self.live.swap_remove(index);
                self.retire(wave, Some(end.time), end.complete);
            }
        }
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
