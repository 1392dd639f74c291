//! The control-flow graph of a function.

use std::collections::{BTreeMap, BTreeSet};

use wavetap_core::Pc;

use super::loops::{Loop, Nesting};
use crate::{Class, Instruction};

/// The search for reachable code stops here, in case it has left the code.
const MOST_INSTRUCTIONS: usize = 1 << 20;

/// What control flow needs to know of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// Its length in bytes.
    pub size: u64,
    /// The kind of work.
    pub class: Class,
    /// Where it leads, if it is a direct branch.
    pub branch_target: Option<Pc>,
}

impl Node {
    /// The node of an instruction that lies at `pc`.
    pub fn of(instruction: &Instruction, pc: Pc) -> Self {
        Self {
            size: instruction.size() as u64,
            class: instruction.class(),
            branch_target: instruction.branch_target(pc.address).map(|to| Pc::new(pc.code_object, to)),
        }
    }

    /// Where it can lead: to the next instruction, and to a target.
    fn successors(&self, pc: Pc) -> [Option<Pc>; 2] {
        let next = Some(pc.offset(self.size as i64));
        match self.class {
            Class::Branch | Class::Jump => [None, self.branch_target],
            Class::ConditionalBranch => [next, self.branch_target],
            Class::EndProgram => [None, None],
            _ => [next, None],
        }
    }
}

/// A run of instructions that is entered only at its first and left only at its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// Its first instruction.
    pub first: Pc,
    /// Its last instruction.
    pub last: Pc,
    /// The innermost loop around it, as an index into [`Graph::loops`].
    pub in_loop: Option<usize>,
}

/// The basic blocks of a function and its nested loops. Calls are stepped over.
#[derive(Debug)]
pub struct Graph {
    /// In order. Elsewhere in this module an instruction goes by its index here.
    pcs: Vec<Pc>,
    /// For each instruction, its block.
    owners: Vec<u32>,
    blocks: Vec<Span>,
    loops: Vec<Loop>,
    entry: Option<usize>,
    /// Whether it is a function that something calls, and not a kernel.
    is_callee: bool,
    has_flat_access: bool,
}

#[derive(Debug)]
struct Span {
    first: usize,
    last: usize,
    in_loop: Option<usize>,
    /// The instructions that can follow its last.
    successors: [Option<usize>; 2],
    /// The instructions that its first can follow.
    predecessors: Vec<usize>,
    /// Whether it can also go on in code that is not in the graph.
    leaves: bool,
}

impl Graph {
    /// The code that direct branches reach from `entry`, up to about a million instructions.
    pub fn reachable_from(entry: Pc, mut node_at: impl FnMut(Pc) -> Option<Node>) -> Self {
        let mut nodes = BTreeMap::new();
        let mut unseen = vec![entry];
        while let Some(pc) = unseen.pop().filter(|_| nodes.len() < MOST_INSTRUCTIONS) {
            if !nodes.contains_key(&pc)
                && let Some(node) = node_at(pc)
            {
                unseen.extend(node.successors(pc).into_iter().flatten());
                nodes.insert(pc, node);
            }
        }
        Self::new(&nodes, Some(entry))
    }

    /// All the given code, also what only a computed jump reaches. The lowest PC is its entry.
    pub fn of_listing(nodes: impl IntoIterator<Item = (Pc, Node)>) -> Self {
        let nodes: BTreeMap<_, _> = nodes.into_iter().collect();
        Self::new(&nodes, nodes.keys().next().copied())
    }

    /// The block that a PC lies in.
    pub fn block_at(&self, pc: Pc) -> Option<Block> {
        let before = self.blocks.partition_point(|span| self.pcs[span.first] <= pc);
        let span = self.blocks[..before].last()?;
        let block = Block { first: self.pcs[span.first], last: self.pcs[span.last], in_loop: span.in_loop };
        (pc <= block.last).then_some(block)
    }

    /// Its loops, each after the one around it.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// All its instructions, in order.
    pub fn instructions(&self) -> &[Pc] {
        &self.pcs
    }

    /// The instructions of one of its blocks.
    pub fn instructions_in(&self, block: Block) -> &[Pc] {
        let from_first = &self.pcs[self.pcs.partition_point(|&pc| pc < block.first)..];
        &from_first[..from_first.partition_point(|&pc| pc <= block.last)]
    }

    fn new(nodes: &BTreeMap<Pc, Node>, entry: Option<Pc>) -> Self {
        let pcs = nodes.keys().copied().collect();
        let returns = |node: &Node| node.class == Class::Jump && node.branch_target.is_none();
        let is_callee =
            nodes.values().any(returns) || nodes.values().all(|node| node.class != Class::EndProgram);
        let has_flat_access = nodes.values().any(|node| node.class == Class::Flat);
        let mut graph = Self {
            pcs,
            owners: Vec::new(),
            blocks: Vec::new(),
            loops: Vec::new(),
            entry: None,
            is_callee,
            has_flat_access,
        };
        graph.entry = entry.and_then(|pc| graph.index_of(pc));
        graph.split(nodes, entry);
        graph.connect(nodes);
        graph.find_loops();
        graph
    }

    fn split(&mut self, nodes: &BTreeMap<Pc, Node>, entry: Option<Pc>) {
        let targets: BTreeSet<Pc> =
            nodes.iter().filter_map(|(&pc, node)| node.successors(pc)[1]).chain(entry).collect();
        // A branch into the middle of an instruction makes two runs that overlap, and then meet.
        let mut joins = BTreeSet::new();
        let mut previous = [None; 2];
        for (index, (&pc, node)) in nodes.iter().enumerate() {
            let goes_on = previous == [Some(pc), None];
            joins.extend(previous[0].filter(|&next| next != pc));
            match self.blocks.last_mut() {
                Some(span) if goes_on && !targets.contains(&pc) && !joins.contains(&pc) => span.last = index,
                _ => self.blocks.push(Span {
                    first: index,
                    last: index,
                    in_loop: None,
                    successors: [None; 2],
                    predecessors: Vec::new(),
                    leaves: false,
                }),
            }
            self.owners.push(self.blocks.len() as u32 - 1);
            previous = node.successors(pc);
        }
    }

    fn connect(&mut self, nodes: &BTreeMap<Pc, Node>) {
        for block in 0..self.blocks.len() {
            let last = self.blocks[block].last;
            let node = nodes[&self.pcs[last]];
            let wanted = node.successors(self.pcs[last]);
            let found = wanted.map(|pc| self.index_of(pc?));
            let is_computed = matches!(node.class, Class::Branch | Class::Jump) && wanted[1].is_none();
            self.blocks[block].successors = found;
            self.blocks[block].leaves =
                is_computed || wanted.map(|it| it.is_some()) != found.map(|it| it.is_some());
            for next in found.into_iter().flatten() {
                self.blocks[self.owners[next] as usize].predecessors.push(last);
            }
        }
    }

    fn find_loops(&mut self) {
        let block_of = |index: usize| self.owners[index] as usize;
        let edges = self.blocks.iter().enumerate().flat_map(|(from, span)| {
            span.successors.into_iter().flatten().map(move |to| (from, block_of(to)))
        });
        let nesting = Nesting::of(self.blocks.len(), edges, self.entry.map(block_of));
        let loops = nesting.loops.iter().map(|found| Loop {
            header: self.pcs[self.blocks[found.header].first],
            latch: self.pcs[self.blocks[found.latch].last],
            parent: found.parent,
        });
        self.loops = loops.collect();
        self.blocks.iter_mut().zip(nesting.innermost).for_each(|(span, in_loop)| span.in_loop = in_loop);
    }

    pub(super) fn index_of(&self, pc: Pc) -> Option<usize> {
        self.pcs.binary_search(&pc).ok()
    }

    pub(super) fn successors(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let span = self.span_of(index);
        (if index == span.last { span.successors } else { [Some(index + 1), None] }).into_iter().flatten()
    }

    pub(super) fn predecessors(&self, index: usize) -> impl Iterator<Item = usize> {
        let span = self.span_of(index);
        let (previous, others) =
            if index == span.first { (None, &span.predecessors[..]) } else { (Some(index - 1), &[][..]) };
        previous.into_iter().chain(others.iter().copied())
    }

    pub(super) fn starts_block(&self, index: usize) -> bool {
        self.span_of(index).first == index
    }

    pub(super) fn ends_block(&self, index: usize) -> bool {
        self.span_of(index).last == index
    }

    /// Whether the wave can go from here to code that is not in the graph, other than by a call.
    pub(super) fn leaves_at(&self, index: usize) -> bool {
        self.ends_block(index) && self.span_of(index).leaves
    }

    /// Whether the wave can come here from code that is not in the graph. Nothing runs before a kernel.
    pub(super) fn enters_at(&self, index: usize) -> bool {
        if Some(index) != self.entry {
            return self.starts_block(index) && self.span_of(index).predecessors.is_empty();
        }
        self.is_callee
    }

    /// Whether a step from one instruction to the other starts a loop's next iteration.
    pub(super) fn is_back_edge(&self, from: usize, to: usize) -> bool {
        let headed = self.span_of(to).in_loop.filter(|&it| self.loops[it].header == self.pcs[to]);
        let mut around = std::iter::successors(self.span_of(from).in_loop, |&it| self.loops[it].parent);
        headed.is_some_and(|headed| around.any(|it| it == headed))
    }

    pub(super) fn has_flat_access(&self) -> bool {
        self.has_flat_access
    }

    fn span_of(&self, index: usize) -> &Span {
        &self.blocks[self.owners[index] as usize]
    }
}
