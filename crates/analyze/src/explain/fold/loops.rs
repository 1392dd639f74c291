//! Follows waves into and out of loops.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use wavetap_core::Pc;
use wavetap_decode::Line;
use wavetap_isa::flow::Graph;
use wavetap_store::Program;

use super::coverage::{Seat, Stay};
use crate::explain::Phases;
use crate::explain::distribution::Samples;
use crate::explain::graphs::Graphs;
use crate::explain::replay::{Role, Step};

/// Calls nested more deeply are taken for plain jumps.
const DEEPEST_CALL: usize = 64;

/// Where a line lies in the control-flow graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    /// The innermost loop around it, as an index into [`Loops::tallies`].
    pub in_loop: Option<u32>,
    /// How many of the loops around it, from the innermost on, have it as the first instruction that leaves a token.
    starts: u8,
}

#[derive(Clone, Debug, Default)]
pub struct LoopTally {
    pub header: Pc,
    pub latch: Pc,
    /// The loops around it, outermost first, and then itself.
    pub nest: Vec<u32>,
    pub waves: u64,
    pub entries: u64,
    pub iterations: u64,
    pub durations: Samples,
    pub phases: Phases,
}

/// The loops that the waves of one trace have reached.
#[derive(Debug, Default)]
pub struct Loops {
    pub tallies: Vec<LoopTally>,
    by_header: HashMap<Pc, u32>,
    graphs: Vec<Arc<Graph>>,
    /// For each of `tallies`, the instruction that shows that an iteration began.
    first_tokens: Vec<Pc>,
}

impl Loops {
    /// Finds the loop around `pc`, and the start of its basic block.
    pub fn locate(&mut self, pc: Pc, graphs: &Graphs<'_>) -> (Spot, Pc) {
        let known = self.graphs.iter().rev().find(|graph| graph.block_at(pc).is_some()).cloned();
        let graph = known.unwrap_or_else(|| {
            let graph = graphs.around(pc);
            self.graphs.extend(graph.block_at(pc).map(|_| graph.clone()));
            graph
        });
        let Some(block) = graph.block_at(pc) else { return (Spot::default(), pc) };
        let in_loop = block.in_loop.map(|index| self.register(&graph, index, graphs.program));
        let outwards = in_loop.into_iter().flat_map(|id| self.tallies[id as usize].nest.iter().rev());
        let starts = outwards.take_while(|&&id| self.first_tokens[id as usize] == pc).count() as u8;
        (Spot { in_loop, starts }, block.first)
    }

    fn register(&mut self, graph: &Graph, index: usize, program: &Program) -> u32 {
        let found = graph.loops()[index];
        if let Some(&id) = self.by_header.get(&found.header) {
            return id;
        }
        let parent = found.parent.map(|parent| self.register(graph, parent, program));
        self.first_tokens.push(first_token(program, found.header));
        let id = self.tallies.len() as u32;
        let around = parent.map_or(&[][..], |parent| &self.tallies[parent as usize].nest);
        let nest = [around, &[id]].concat();
        self.tallies.push(LoopTally {
            header: found.header,
            latch: found.latch,
            nest,
            ..LoopTally::default()
        });
        self.by_header.insert(found.header, id);
        id
    }
}

/// The first instruction from `pc` on that leaves a token, unlike `s_delay_alu`.
fn first_token(program: &Program, mut pc: Pc) -> Pc {
    // The decoder knows which instructions are silent, and makes equal lines of them.
    let silent = Line::from_text("s_delay_alu", 4);
    while let Some(hint) = program.instruction(pc).filter(|at| Line::from_text(&at.mnemonic, 4) == silent) {
        pc = pc.offset(hint.size as i64);
    }
    pc
}

#[derive(Debug)]
struct Visit {
    id: u32,
    /// The time in the loop is counted up to here.
    counted: u64,
    iteration_start: Option<u64>,
    /// How many iterations have begun.
    begun: u64,
}

/// An iteration that has ended: the index of its loop's tally, its number and its cycles.
pub type Lap = (u32, u64, Range<u64>);

/// The loops that one wave is in.
#[derive(Debug, Default)]
pub struct WaveLoops {
    begin: u64,
    pub seat: Seat,
    /// Outermost first.
    visits: Vec<Visit>,
    /// For each call in progress, the number of visits that belong to its callers.
    calls: Vec<usize>,
    /// The innermost loop in the current function.
    current: Option<u32>,
    last_exits: Vec<Option<u64>>,
    /// Filled if it is set.
    pub laps: Option<Vec<Lap>>,
    /// Whoever feeds the wave takes these away.
    pub stays: Vec<Stay>,
}

impl WaveLoops {
    pub fn new(begin: u64, simd: usize) -> Self {
        Self { begin, seat: Seat::on(simd), ..Self::default() }
    }

    #[inline]
    pub fn step(&mut self, step: &Step<'_>, spot: Spot, tallies: &mut [LoopTally]) {
        if (spot.in_loop != self.current || spot.starts != 0) && step.line.is_some() && step.is_hit {
            self.move_to(spot, step.start.0 as u64, tallies);
        }
    }

    /// Keeps a caller's loops open while the function that it called runs.
    pub fn change_function(&mut self, step: &Step<'_>, tallies: &mut [LoopTally]) {
        match step.role {
            Role::Call if self.calls.len() < DEEPEST_CALL => self.calls.push(self.visits.len()),
            // The return from a function without code cannot be seen.
            Role::Return | Role::Unmatched => match self.calls.pop() {
                Some(callers) => self.leave_all_but(callers, step.end(), tallies),
                None => return,
            },
            _ => return,
        }
        self.current = self.visits[self.callers()..].last().map(|visit| visit.id);
    }

    /// Counts the time so far, so that a wave which never leaves its loop holds nothing up.
    pub fn pause(&mut self, now: u64, tallies: &mut [LoopTally]) {
        for visit in &mut self.visits {
            add(&mut tallies[visit.id as usize].phases.inside, visit.counted..now);
            self.stays.push(visit.stay(now, self.seat));
            visit.counted = now;
        }
    }

    /// Notes that the wave's last load in flight has arrived.
    pub fn end_loads(&mut self, now: u64) {
        self.stays
            .extend(self.visits.iter().map(|visit| Stay { ends_loads: true, ..visit.stay(now, self.seat) }));
    }

    pub fn finish(&mut self, end: u64, is_complete: bool, tallies: &mut [LoopTally]) {
        if !is_complete {
            self.visits.iter_mut().for_each(|visit| visit.iteration_start = None);
        }
        self.leave_all_but(0, end, tallies);
        for (tally, last_exit) in tallies.iter_mut().zip(&self.last_exits) {
            add(&mut tally.phases.epilogue, last_exit.unwrap_or(end)..end);
        }
    }

    /// Of the innermost loop, from 0. A wave that entered it in mid-body is in none until it passes the header.
    pub fn iteration(&self) -> Option<u64> {
        self.visits.last()?.begun.checked_sub(1)
    }

    fn callers(&self) -> usize {
        self.calls.last().copied().unwrap_or(0)
    }

    fn move_to(&mut self, spot: Spot, now: u64, tallies: &mut [LoopTally]) {
        // Within one loop, only that loop starts again.
        let mut starts = usize::from(spot.starts.min(1));
        if spot.in_loop != self.current {
            self.change_loop(spot.in_loop, now, tallies);
            starts = spot.starts.into();
        }
        for visit in self.visits.iter_mut().rev().take(starts) {
            let tally = &mut tallies[visit.id as usize];
            tally.iterations += 1;
            if let Some(start) = visit.iteration_start.replace(now) {
                tally.durations.add(now.saturating_sub(start));
                self.laps.iter_mut().for_each(|laps| laps.push((visit.id, visit.begun - 1, start..now)));
            }
            visit.begun += 1;
        }
    }

    fn change_loop(&mut self, target: Option<u32>, now: u64, tallies: &mut [LoopTally]) {
        self.current = target;
        let nest = target.map_or(&[][..], |id| &tallies[id as usize].nest);
        let depth = nest.len();
        let shared =
            self.visits[self.callers()..].iter().zip(nest).take_while(|&(visit, &id)| visit.id == id).count();
        self.leave_all_but(self.callers() + shared, now, tallies);
        if let Some(target) = target {
            for level in shared..depth {
                let id = tallies[target as usize].nest[level];
                self.enter(id, now, &mut tallies[id as usize]);
            }
        }
    }

    fn enter(&mut self, id: u32, now: u64, tally: &mut LoopTally) {
        self.visits.push(Visit { id, counted: now, iteration_start: None, begun: 0 });
        if self.last_exits.len() <= id as usize {
            self.last_exits.resize(id as usize + 1, None);
        }
        tally.entries += 1;
        match self.last_exits[id as usize].replace(now) {
            Some(last_exit) => add(&mut tally.phases.between, last_exit..now),
            None => {
                tally.waves += 1;
                add(&mut tally.phases.prologue, self.begin..now);
            }
        }
    }

    fn leave_all_but(&mut self, kept: usize, now: u64, tallies: &mut [LoopTally]) {
        for visit in self.visits.drain(kept..) {
            let tally = &mut tallies[visit.id as usize];
            add(&mut tally.phases.inside, visit.counted..now);
            self.stays.push(visit.stay(now, self.seat));
            if let Some(start) = visit.iteration_start {
                tally.durations.add(now.saturating_sub(start));
                self.laps.iter_mut().for_each(|laps| laps.push((visit.id, visit.begun - 1, start..now)));
            }
            self.last_exits[visit.id as usize] = Some(now);
        }
    }
}

impl Visit {
    fn stay(&self, now: u64, seat: Seat) -> Stay {
        Stay { in_loop: Some(self.id), cycles: self.counted..now, seat, ends_loads: false }
    }
}

fn add(total: &mut u64, cycles: Range<u64>) {
    *total = total.saturating_add(cycles.end.saturating_sub(cycles.start));
}
