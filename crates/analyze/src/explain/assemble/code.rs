//! The results about instructions, waits, loops, barriers and blocks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wavetap_core::Pc;
use wavetap_isa::Class;
use wavetap_store::Program;

use super::lines::source_of;
use super::merge::{Line, LoopTotals, Merged};
use crate::explain::fold::costs::Edge;
use crate::explain::{
    Barrier, Block, Cause, Causes, InstructionCost, LastArrival, Loop, MatrixUse, Producer, Site, Wait, ratio,
};

/// A delay is named if it makes up more than one part in this many of the spread at a barrier.
const TELLING_DELAY: u64 = 10;

pub struct Code<'a> {
    program: &'a Program,
    merged: &'a Merged,
    /// The headers of the loops that ran, in the order of the results.
    headers: Vec<Pc>,
    /// In the order of `merged.lines`.
    pub instructions: Vec<InstructionCost>,
}

impl<'a> Code<'a> {
    pub fn new(program: &'a Program, merged: &'a Merged) -> Self {
        let headers = outer_loops_first(&merged.loops);
        let indices: BTreeMap<Pc, usize> = headers.iter().copied().zip(0..).collect();
        let cost = |(&pc, line): (&Pc, &Line)| {
            let operation = program.instruction(pc);
            InstructionCost {
                site: site(program, pc),
                in_loop: line.in_loop.and_then(|header| indices.get(&header).copied()),
                hits: line.hits,
                cycles: line.causes.sum(),
                causes: line.causes.clone(),
                class: operation.as_ref().map_or(Class::Unknown, |operation| operation.class),
                mnemonic: operation.map(|operation| operation.mnemonic).unwrap_or_default(),
                grouped: line.grouped,
            }
        };
        Self { program, merged, headers, instructions: merged.lines.iter().map(cost).collect() }
    }

    pub fn waits(&self) -> Vec<Wait> {
        let wait = |instruction: &InstructionCost| {
            let edges = self.merged.edges.get(&instruction.site.pc);
            let cause =
                instruction.causes.ranked().into_iter().map(|cost| cost.cause).find(|cause| cause.is_wait());
            let mut producers: Vec<_> =
                edges.into_iter().flatten().map(|(&pc, edge)| self.producer(pc, edge)).collect();
            producers.sort_by_key(|producer| Reverse((producer.cycles, producer.blamed)));
            Some(Wait {
                site: instruction.site.clone(),
                in_loop: instruction.in_loop,
                hits: instruction.hits,
                cycles: instruction.causes.sum_of(Cause::is_wait),
                cause: cause.or(producers.first().map(|producer| producer.cause))?,
                producers,
            })
        };
        let can_wait =
            |instruction: &&InstructionCost| matches!(instruction.class, Class::Wait | Class::EndProgram);
        let mut waits: Vec<_> = self.instructions.iter().filter(can_wait).filter_map(wait).collect();
        waits.sort_by_key(|wait| Reverse((wait.cycles.exposed, wait.cycles.total)));
        waits
    }

    pub fn loops(&self) -> Vec<Loop> {
        let mut loops: Vec<Loop> = Vec::new();
        for &header in &self.headers {
            let totals = &self.merged.loops[&header];
            let parent = loops.iter().rposition(|outer| Some(outer.header.pc) == totals.parent);
            loops.push(self.empty_loop(header, totals, parent.map(|parent| (parent, loops[parent].depth))));
        }
        let mut matrix_work = vec![(0, 0); loops.len()];
        for (instruction, line) in self.instructions.iter().zip(self.merged.lines.values()) {
            let mut around = instruction.in_loop;
            while let Some(index) = around {
                let found = &mut loops[index];
                found.first = found.first.min(instruction.site.pc);
                found.last = found.last.max(instruction.site.pc);
                found.instructions += instruction.hits;
                found.causes += &instruction.causes;
                matrix_work[index].0 += if line.matrix_cycles > 0 { line.hits } else { 0 };
                matrix_work[index].1 += line.hits * u64::from(line.matrix_cycles);
                around = found.parent;
            }
        }
        for (found, (instructions, busy_cycles)) in loops.iter_mut().zip(matrix_work) {
            found.matrix = (instructions > 0).then(|| MatrixUse {
                instructions,
                busy_cycles,
                efficiency_per_wave: ratio(busy_cycles, found.phases.inside),
                efficiency_per_simd: ratio(busy_cycles, self.merged.loops[&found.header.pc].simd_cycles),
            });
        }
        loops
    }

    pub fn barriers(&self) -> Vec<Barrier> {
        let is_barrier = |instruction: &&InstructionCost| instruction.class == Class::Barrier;
        let mut barriers: Vec<_> =
            self.instructions.iter().filter(is_barrier).map(|at| self.barrier(at)).collect();
        barriers.sort_by_key(|barrier| Reverse(barrier.cycles.total));
        barriers
    }

    pub fn blocks(&self) -> Vec<Block> {
        let mut by_start: BTreeMap<Pc, Block> = BTreeMap::new();
        for (instruction, line) in self.instructions.iter().zip(self.merged.lines.values()) {
            let (pc, in_loop, hits) = (instruction.site.pc, instruction.in_loop, instruction.hits);
            let empty =
                || Block { first: pc, last: pc, in_loop, instructions: 0, hits, causes: Causes::default() };
            let block = by_start.entry(line.block).or_insert_with(empty);
            block.last = pc;
            block.instructions += 1;
            block.causes += &instruction.causes;
        }
        let mut blocks: Vec<_> = by_start.into_values().collect();
        blocks.sort_by_cached_key(|block| Reverse(block.causes.sum().total));
        blocks
    }

    fn site(&self, pc: Pc) -> Site {
        let known = self.instructions.binary_search_by_key(&pc, |instruction| instruction.site.pc);
        known.map_or_else(|_| site(self.program, pc), |index| self.instructions[index].site.clone())
    }

    fn producer(&self, pc: Pc, edge: &Edge) -> Producer {
        let occasions = if edge.blamed.count > 0 { edge.blamed } else { edge.retired };
        Producer {
            site: self.site(pc),
            cause: edge.cause,
            retired: edge.retired.count,
            blamed: edge.blamed.count,
            cycles: edge.cycles,
            ambiguous: edge.ambiguous_cycles > edge.cycles / 2,
            distance_instructions: ratio(occasions.instructions, occasions.count),
            distance_cycles: ratio(occasions.cycles, occasions.count),
        }
    }

    /// A loop without its instructions. `parent` is an index and a depth.
    fn empty_loop(&self, header: Pc, totals: &LoopTotals, parent: Option<(usize, usize)>) -> Loop {
        Loop {
            header: self.site(header),
            first: header,
            last: header,
            source: self.site(totals.latch).source,
            parent: parent.map(|(index, _)| index),
            depth: parent.map_or(0, |(_, depth)| depth + 1),
            waves: totals.waves,
            entries: totals.entries,
            iterations: totals.iterations,
            instructions: 0,
            cycles_per_iteration: totals.durations.distribution(),
            phases: totals.phases,
            causes: Causes::default(),
            matrix: None,
        }
    }

    fn barrier(&self, instruction: &InstructionCost) -> Barrier {
        let meetings = self.merged.meetings.get(&instruction.site.pc).cloned().unwrap_or_default();
        let mut last: Vec<_> =
            meetings.last.into_iter().map(|(wave, times)| LastArrival { wave, times }).collect();
        last.sort_by_key(|arrival| Reverse(arrival.times));
        let delayed_at =
            meetings.delayed_at.into_iter().filter(|&(_, cycles)| cycles > meetings.spread / TELLING_DELAY);
        Barrier {
            site: instruction.site.clone(),
            in_loop: instruction.in_loop,
            hits: instruction.hits,
            cycles: instruction.causes[Cause::Barrier],
            meetings: meetings.count,
            arrival_spread: ratio(meetings.spread, meetings.count),
            last,
            last_delayed_at: delayed_at.max_by_key(|&(_, spread)| spread).map(|(pc, _)| self.site(pc)),
        }
    }
}

fn site(program: &Program, pc: Pc) -> Site {
    let source = program.frames(pc).iter().find_map(source_of);
    Site { pc, text: program.text(pc).unwrap_or_default(), source }
}

/// The headers of the loops that were entered: each loop, and then the loops inside it.
fn outer_loops_first(loops: &BTreeMap<Pc, LoopTotals>) -> Vec<Pc> {
    let path_to = |&header: &Pc| {
        let outwards = std::iter::successors(Some(header), |inner| loops.get(inner)?.parent);
        let mut path: Vec<Pc> = outwards.take(loops.len()).collect();
        path.reverse();
        path
    };
    let mut headers: Vec<Pc> =
        loops.iter().filter(|(_, totals)| totals.entries > 0).map(|(&pc, _)| pc).collect();
    headers.sort_by_cached_key(path_to);
    headers
}
