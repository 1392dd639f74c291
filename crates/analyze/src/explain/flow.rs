//! The control-flow graph of a function: its basic blocks and its nested loops.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use wavetap_core::Pc;
use wavetap_isa::Class;
use wavetap_store::Program;

/// Loops nested more deeply count as part of the loop around them.
const DEEPEST_NESTING: usize = 16;
/// The walk stops here, in case it has left the code.
const MOST_INSTRUCTIONS: usize = 1 << 20;

/// The graphs of one program, each built once for all shader engines.
#[derive(Debug)]
pub struct Flows<'p> {
    program: &'p Program,
    by_entry: Mutex<HashMap<Pc, Arc<OnceLock<Arc<Flow>>>>>,
}

impl<'p> Flows<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, by_entry: Mutex::default() }
    }

    /// The graph of the function around `pc`, or from `pc` on if no direct branch leads there.
    pub fn around(&self, pc: Pc) -> Arc<Flow> {
        let of_function = self.program.function(pc).map(|function| self.starting_at(function.start));
        of_function.filter(|flow| flow.block_at(pc).is_some()).unwrap_or_else(|| self.starting_at(pc))
    }

    fn starting_at(&self, entry: Pc) -> Arc<Flow> {
        let cell =
            self.by_entry.lock().unwrap_or_else(PoisonError::into_inner).entry(entry).or_default().clone();
        cell.get_or_init(|| Arc::new(Flow::new(self.program, entry))).clone()
    }
}

/// The code that direct branches reach from one entry. Calls are stepped over.
#[derive(Debug)]
pub struct Flow {
    /// By address.
    blocks: Vec<FlowBlock>,
    /// Each after the loop around it.
    pub loops: Vec<FlowLoop>,
}

#[derive(Clone, Copy, Debug)]
pub struct FlowBlock {
    pub first: Pc,
    last: Pc,
    /// The innermost loop around it.
    pub in_loop: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct FlowLoop {
    pub header: Pc,
    /// The last instruction that leads back to the header.
    pub latch: Pc,
    pub parent: Option<usize>,
}

/// Where an instruction can lead: to the next one, and to a target.
type Successors = [Option<Pc>; 2];
/// Nodes are indices of blocks.
type Graph = DiGraphMap<usize, ()>;

impl Flow {
    fn new(program: &Program, entry: Pc) -> Self {
        let code = reachable(program, entry);
        let mut flow = Self { blocks: blocks(&code, entry), loops: Vec::new() };
        let mut graph = Graph::new();
        for (index, block) in flow.blocks.iter().enumerate() {
            graph.add_node(index);
            for successor in code[&block.last].into_iter().flatten().filter_map(|pc| flow.index_at(pc)) {
                graph.add_edge(index, successor, ());
            }
        }
        flow.find_loops(&graph, flow.index_at(entry), None, 0);
        flow
    }

    pub fn block_at(&self, pc: Pc) -> Option<FlowBlock> {
        Some(self.blocks[self.index_at(pc)?])
    }

    fn index_at(&self, pc: Pc) -> Option<usize> {
        let index = self.blocks.partition_point(|block| block.first <= pc).checked_sub(1)?;
        (pc <= self.blocks[index].last).then_some(index)
    }

    /// Each strongly connected part of `graph` is a loop. Without the edges back to its header, what
    /// stays connected are the loops inside it. Unlike dominators, this also finds loops with two entries.
    fn find_loops(&mut self, graph: &Graph, entry: Option<usize>, parent: Option<usize>, depth: usize) {
        for mut members in kosaraju_scc(graph) {
            if members.len() == 1 && !graph.contains_edge(members[0], members[0]) {
                continue;
            }
            members.sort_unstable();
            let is_member = |block: usize| members.binary_search(&block).is_ok();
            let before = |block| graph.neighbors_directed(block, petgraph::Incoming);
            let is_entered =
                |&block: &usize| Some(block) == entry || before(block).any(|from| !is_member(from));
            let header = members.iter().copied().find(is_entered).unwrap_or(members[0]);
            let latch = before(header).filter(|&from| is_member(from)).max().unwrap_or(header);

            let this = Some(self.loops.len());
            self.loops.push(FlowLoop {
                header: self.blocks[header].first,
                latch: self.blocks[latch].last,
                parent,
            });
            members.iter().for_each(|&block| self.blocks[block].in_loop = this);
            if depth + 1 < DEEPEST_NESTING {
                let edges = members.iter().flat_map(|&from| graph.neighbors(from).map(move |to| (from, to)));
                let body = edges.filter(|&(_, to)| to != header && is_member(to)).collect();
                self.find_loops(&body, None, this, depth + 1);
            }
        }
    }
}

fn reachable(program: &Program, entry: Pc) -> BTreeMap<Pc, Successors> {
    let mut code = BTreeMap::new();
    let mut unseen = vec![entry];
    while let Some(pc) = unseen.pop().filter(|_| code.len() < MOST_INSTRUCTIONS) {
        if code.contains_key(&pc) {
            continue;
        }
        let Some(operation) = program.instruction(pc) else { continue };
        let next = Some(pc.offset(operation.size as i64));
        let successors = match operation.class {
            Class::Branch => [None, operation.branch_target],
            Class::ConditionalBranch => [next, operation.branch_target],
            Class::Jump | Class::EndProgram => [None, None],
            _ => [next, None],
        };
        unseen.extend(successors.into_iter().flatten());
        code.insert(pc, successors);
    }
    code
}

fn blocks(code: &BTreeMap<Pc, Successors>, entry: Pc) -> Vec<FlowBlock> {
    let targets: BTreeSet<Pc> = code.values().filter_map(|&[_, target]| target).chain([entry]).collect();
    let mut blocks: Vec<FlowBlock> = Vec::new();
    let mut previous = [None; 2];
    for (&pc, &successors) in code {
        match blocks.last_mut() {
            Some(block) if previous == [Some(pc), None] && !targets.contains(&pc) => block.last = pc,
            _ => blocks.push(FlowBlock { first: pc, last: pc, in_loop: None }),
        }
        previous = successors;
    }
    blocks
}
