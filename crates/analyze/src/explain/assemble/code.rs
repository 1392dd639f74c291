//! The results about instructions, waits, loops and blocks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wavetap_core::Pc;
use wavetap_isa::Class;
use wavetap_store::{Operation, Program};

use super::lines::source_of;
use super::merge::{Line, LoopTotals, Merged};
use crate::explain::fold::costs::Edge;
use crate::explain::hardware::access::{self, Traffic};
use crate::explain::{
    AccessCost, Block, Cause, Causes, InstructionCost, Loop, MatrixUse, Measures, Producer, Site, Wait, ratio,
};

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
                inferred_hits: line.details.inferred_hits,
                first_pass: line.details.first_pass,
                passed_on: Causes::default(),
                held_by: None,
                access: operation.as_ref().and_then(|operation| access_cost(program, operation, line)),
                matrix_cycles: line.matrix_cycles,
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
            let cycles = instruction.causes.sum_of(Cause::is_wait);
            let details = &self.merged.lines[&instruction.site.pc].details;
            let is_mostly_for = |traffic| {
                let is_such = |producer: &&Producer| {
                    self.at(producer.site.pc).is_some_and(|at| at.traffic() == traffic)
                };
                let blamed = producers.iter().filter(is_such).map(|producer| producer.cycles);
                blamed.fold(0, u64::saturating_add) > cycles.total / 2
            };
            Some(Wait {
                drains_scratch: is_mostly_for(Traffic::Scratch),
                drains_newer_stage: details.draining > cycles.total / 2 && is_mostly_for(Traffic::LoadToLds),
                looser: None,
                first_load_cycles: details.first_load,
                site: instruction.site.clone(),
                in_loop: instruction.in_loop,
                hits: instruction.hits,
                cycles,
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
            let mut outwards =
                std::iter::successors(loops.len().checked_sub(1), |&inner| loops[inner].parent);
            let parent = outwards.find(|&outer| Some(loops[outer].header.pc) == totals.parent);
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
                efficiency_per_wave: ratio(busy_cycles, found.phases.inside).min(1.0),
                efficiency_per_simd: ratio(busy_cycles, self.merged.loops[&found.header.pc].covered.simds)
                    .min(1.0),
            });
        }
        loops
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
        self.at(pc).map_or_else(|| site(self.program, pc), |known| known.site.clone())
    }

    fn at(&self, pc: Pc) -> Option<&InstructionCost> {
        let index = self.instructions.binary_search_by_key(&pc, |instruction| instruction.site.pc).ok()?;
        Some(&self.instructions[index])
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
            measures: Measures::default(),
        }
    }
}

fn access_cost(program: &Program, operation: &Operation, line: &Line) -> Option<Box<AccessCost>> {
    let traffic = Some(Traffic::of(operation)).filter(|&traffic| traffic != Traffic::None)?;
    Some(Box::new(AccessCost {
        bytes_per_lane: access::bytes_per_lane(program, operation).unwrap_or(0),
        cycles_in_flight: if traffic.is_load() { ratio(line.details.in_flight, line.hits) } else { 0.0 },
        queued: line.details.turns,
        pace: None,
        traffic,
    }))
}

fn site(program: &Program, pc: Pc) -> Site {
    let source = program.frames(pc).iter().find_map(source_of);
    Site::new(program, pc, program.text(pc).unwrap_or_default(), source)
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
