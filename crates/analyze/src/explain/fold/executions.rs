//! Every executed instruction with its analysis, for tools that look at single waves.

use std::collections::{BTreeMap, VecDeque};

use wavetap_core::{Cycle, Pc};
use wavetap_decode::{
    CounterSample, Event, Listing, Occupancy, OtherSimdInstruction, RealtimeSample, ShaderData, Sink,
    Summary, Wave, WavePiece,
};
use wavetap_store::{Decoded, Dispatch, Engine};

use super::backlog::Backlog;
use super::loops::{Lap, Loops, Spot, WaveLoops};
use crate::explain::graphs::Graphs;
use crate::explain::replay::{LineFacts, Role, Step, WaveReplay, cycles, row_of};
use crate::explain::{Execution, ExecutionSink, Explanation, HeldBy, Iteration, Source};

/// More memory operations than any wait counter holds.
const MOST_REMEMBERED: usize = 2048;

/// The sink of one shader engine, after it has had all executions.
#[derive(Debug)]
#[non_exhaustive]
pub struct Followed<S> {
    /// The engine's number.
    pub engine: u32,
    /// Its sink.
    pub sink: S,
    /// The instructions that its waves reached.
    pub listing: Listing,
    /// How far its trace can be trusted.
    pub summary: Summary,
}

/// Decodes a dispatch once more, and streams each engine's executions into a sink of its own, in parallel.
///
/// `explanation` must be that of the dispatch. Sums over the executions equal its figures.
pub fn executions<S: ExecutionSink + Send>(
    dispatch: &Dispatch,
    explanation: &Explanation,
    new_sink: impl Fn(&Engine) -> S + Sync,
) -> Vec<Followed<S>> {
    let graphs = Graphs::new(dispatch.program());
    finish(dispatch.decode(|engine| ExecutionFold::new(&graphs, explanation, new_sink(engine))))
}

/// Like [`executions`], but one engine after another, for sinks that share one output.
pub fn executions_in_turn<S: ExecutionSink>(
    dispatch: &Dispatch,
    explanation: &Explanation,
    mut new_sink: impl FnMut(&Engine) -> S,
) -> Vec<Followed<S>> {
    let graphs = Graphs::new(dispatch.program());
    finish(dispatch.decode_in_turn(|engine| ExecutionFold::new(&graphs, explanation, new_sink(engine))))
}

fn finish<S: ExecutionSink>(decoded: Decoded<ExecutionFold<'_, S>>) -> Vec<Followed<S>> {
    let followed = |engine: wavetap_store::DecodedEngine<ExecutionFold<'_, S>>| {
        let mut fold = engine.sink;
        // Something is left only if the trace could not be read to its end.
        fold.simds.values_mut().for_each(|backlog| backlog.flush(&mut fold.sink));
        Followed { engine: engine.number, sink: fold.sink, listing: engine.listing, summary: engine.summary }
    };
    decoded.engines.into_iter().map(followed).collect()
}

/// What is the same at each execution of a row.
#[derive(Clone, Copy, Default)]
struct Line {
    pc: Option<Pc>,
    spot: Spot,
    in_loop: Option<usize>,
    operand_producer: Option<Pc>,
    loaded_bytes: u32,
}

struct LiveWave {
    wave: Wave,
    replay: WaveReplay,
    state: WaveState,
}

struct WaveState {
    loops: WaveLoops,
    position: u64,
    /// The ordinal and the position of the latest memory operations.
    requests: VecDeque<(u64, u64)>,
    in_flight: u32,
    bytes_in_flight: u32,
}

struct ExecutionFold<'a, S> {
    graphs: &'a Graphs<'a>,
    explanation: &'a Explanation,
    facts: LineFacts<'a>,
    lines: Vec<Line>,
    loops: Loops,
    /// The index of each loop among the results, by its header.
    loop_indices: BTreeMap<Pc, usize>,
    live: Vec<LiveWave>,
    simds: BTreeMap<(u8, u8), Backlog>,
    settled: u64,
    sink: S,
}

fn simd_of(wave: &Wave) -> (u8, u8) {
    (wave.place.cu, wave.place.simd)
}

impl<'a, S: ExecutionSink> ExecutionFold<'a, S> {
    fn new(graphs: &'a Graphs<'a>, explanation: &'a Explanation, sink: S) -> Self {
        let facts = LineFacts::new(graphs.program);
        let (lines, loops) = (vec![Line::default(); facts.ops().len()], Loops::default());
        let loop_indices = explanation.loops.iter().map(|found| found.header.pc).zip(0..).collect();
        Self {
            graphs,
            explanation,
            facts,
            lines,
            loops,
            loop_indices,
            live: Vec::new(),
            simds: BTreeMap::new(),
            settled: 0,
            sink,
        }
    }

    fn learn_lines(&mut self, listing: &Listing) {
        for (_, pc) in listing.lines_from(self.facts.known_lines()) {
            let cost = self.explanation.instruction(pc);
            let load = cost.and_then(|cost| cost.access.as_deref()).filter(|access| access.traffic.is_load());
            self.lines.push(Line {
                pc: Some(pc),
                spot: self.loops.locate(pc, self.graphs).0,
                in_loop: cost.and_then(|cost| cost.in_loop),
                operand_producer: match cost.and_then(|cost| cost.held_by) {
                    Some(HeldBy::Producer(pc)) => Some(pc),
                    _ => None,
                },
                loaded_bytes: load.map_or(0, |access| access.bytes_per_lane),
            });
        }
        self.facts.update(listing);
    }

    fn live_index(&mut self, wave: &Wave) -> usize {
        self.live.iter().position(|live| live.wave.id == wave.id).unwrap_or_else(|| {
            let mut loops = WaveLoops::new(cycles(wave.begin), 0);
            loops.laps = Some(Vec::new());
            let state =
                WaveState { loops, position: 0, requests: VecDeque::new(), in_flight: 0, bytes_in_flight: 0 };
            self.live.push(LiveWave { wave: *wave, replay: WaveReplay::new(wave), state });
            self.live.len() - 1
        })
    }

    fn pass_on(&mut self, pass: impl FnOnce(&mut dyn Sink)) {
        if let Some(sink) = self.sink.records() {
            pass(sink);
        }
    }
}

impl WaveState {
    /// All but the record, and what only the other waves can tell.
    fn execution(&mut self, step: &Step<'_>, lines: &[Line], loops: &mut Loops) -> Execution {
        let line = lines[step.row];
        self.loops.step(step, line.spot, &mut loops.tallies);
        let iteration = line.in_loop.and(self.loops.iteration());
        if matches!(step.role, Role::Call | Role::Return | Role::Unmatched) {
            self.loops.change_function(step, &mut loops.tallies);
        }
        self.count_in_flight(step, lines);
        let awaited = step.blame.and_then(|blame| {
            let found = self.requests.binary_search_by_key(&blame.culprit.ordinal, |&(ordinal, _)| ordinal);
            let position = found.ok().map(|index| self.requests[index].1);
            Some(Source { pc: lines[row_of(blame.culprit.line)].pc?, position })
        });
        self.position += 1;
        Execution {
            position: self.position - 1,
            record: None,
            pc: line.pc,
            is_hit: step.is_hit,
            is_inferred: false,
            start: step.start,
            idle: step.idle,
            stall: step.stall,
            issue: step.issue,
            stall_cause: step.stall_cause,
            issue_cause: step.issue_cause,
            matrix_cycles: step.matrix_cycles,
            exposed_idle: 0,
            exposed_stall: 0,
            in_loop: line.in_loop,
            iteration,
            producer: awaited.or(line.operand_producer.map(|pc| Source { pc, position: None })),
            in_flight: self.in_flight,
            bytes_in_flight: self.bytes_in_flight,
        }
    }

    fn count_in_flight(&mut self, step: &Step<'_>, lines: &[Line]) {
        match step.role {
            Role::Memory(_) => {
                if self.requests.len() == MOST_REMEMBERED {
                    self.requests.pop_front();
                }
                self.requests.push_back((step.ordinal, self.position));
                self.in_flight = self.in_flight.saturating_add(1);
                self.bytes_in_flight = self.bytes_in_flight.saturating_add(lines[step.row].loaded_bytes);
            }
            Role::Unmatched => (self.in_flight, self.bytes_in_flight) = (0, 0),
            _ => {}
        }
        for retired in step.retired {
            self.in_flight = self.in_flight.saturating_sub(1);
            self.bytes_in_flight =
                self.bytes_in_flight.saturating_sub(lines[row_of(retired.line)].loaded_bytes);
        }
    }
}

impl<S: ExecutionSink> Sink for ExecutionFold<'_, S> {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.learn_lines(listing);
        let (index, simd) = (self.live_index(piece.wave), simd_of(piece.wave));
        if piece.end.is_some() && piece.instructions.is_empty() && !self.live[index].replay.has_started() {
            self.live.swap_remove(index);
            return self.sink.executions(piece.wave, &[], piece.end);
        }
        let neighbours = self.live.iter().filter(|live| simd_of(&live.wave) == simd);
        let horizon = neighbours.map(|live| live.replay.reached()).fold(self.settled, u64::min);
        let backlog = self.simds.entry(simd).or_default();
        backlog.advance(horizon, &mut self.sink);

        let LiveWave { replay, state, .. } = &mut self.live[index];
        let mut records = (0..).zip(piece.instructions);
        replay.feed(piece, listing, &mut self.facts, |step| {
            let mut execution = state.execution(step, &self.lines, &mut self.loops);
            if let Some((number, &record)) = records.next() {
                (execution.record, execution.is_inferred) = (Some(record), piece.inferred.contains(&number));
            }
            let matrix = (step.matrix_cycles != 0).then(|| state.loops.seat.occupy_matrix(step));
            backlog.push(execution, matrix);
        });
        backlog.end_piece(piece.wave, piece.end);
        if let Some(end) = piece.end {
            state.loops.finish(replay.reached(), end.complete, &mut self.loops.tallies);
        }
        state.loops.stays.clear();
        let iteration = |(id, number, cycles): Lap| {
            let in_loop = *self.loop_indices.get(&self.loops.tallies[id as usize].header)?;
            Some(Iteration {
                in_loop,
                number,
                begin: Cycle(cycles.start as i64),
                end: Cycle(cycles.end as i64),
            })
        };
        let iterations: Vec<_> =
            state.loops.laps.iter_mut().flat_map(|laps| laps.drain(..)).filter_map(iteration).collect();
        if !iterations.is_empty() {
            self.sink.iterations(piece.wave, &iterations);
        }
        if piece.end.is_some() {
            self.live.swap_remove(index);
        }
    }

    fn settled(&mut self, time: Cycle) {
        self.settled = cycles(time);
        // The last call comes at the trace's end, so a sink has its whole engine before the next begins.
        if self.live.is_empty() {
            self.simds.values_mut().for_each(|backlog| backlog.settle(self.settled, &mut self.sink));
        }
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        self.pass_on(|sink| sink.occupancy(records));
    }

    fn dispatches(&mut self, records: &[wavetap_decode::Dispatch]) {
        self.pass_on(|sink| sink.dispatches(records));
    }

    fn events(&mut self, records: &[Event]) {
        self.pass_on(|sink| sink.events(records));
    }

    fn counters(&mut self, records: &[CounterSample]) {
        self.pass_on(|sink| sink.counters(records));
    }

    fn shader_data(&mut self, records: &[ShaderData]) {
        self.pass_on(|sink| sink.shader_data(records));
    }

    fn realtime(&mut self, records: &[RealtimeSample]) {
        self.pass_on(|sink| sink.realtime(records));
    }

    fn other_simd(&mut self, records: &[OtherSimdInstruction]) {
        self.pass_on(|sink| sink.other_simd(records));
    }
}
