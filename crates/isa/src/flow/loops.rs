//! Finds the nested loops among basic blocks.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use wavetap_core::Pc;

/// Loops nested more deeply count as part of the loop around them.
const DEEPEST_NESTING: usize = 16;

/// Blocks that can all reach each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loop {
    /// The first instruction at which it is entered.
    pub header: Pc,
    /// The last instruction that leads back to the header.
    pub latch: Pc,
    /// The loop around it, as an index into [`Graph::loops`](super::Graph::loops).
    pub parent: Option<usize>,
}

/// A [`Loop`] by the indices of its blocks.
pub(super) struct BlockLoop {
    pub header: usize,
    pub latch: usize,
    pub parent: Option<usize>,
}

pub(super) struct Nesting {
    pub loops: Vec<BlockLoop>,
    /// For each block, the innermost loop around it.
    pub innermost: Vec<Option<usize>>,
}

type Edges = DiGraphMap<usize, ()>;

impl Nesting {
    pub fn of(blocks: usize, edges: impl Iterator<Item = (usize, usize)>, entry: Option<usize>) -> Self {
        let mut nesting = Self { loops: Vec::new(), innermost: vec![None; blocks] };
        nesting.search(&edges.collect(), entry, None, 0);
        nesting
    }

    /// Each strongly connected part of `graph` is a loop. Without the edges back to its header, what
    /// stays connected are the loops inside it. Unlike dominators, this also finds loops with two entries.
    fn search(&mut self, graph: &Edges, entry: Option<usize>, parent: Option<usize>, depth: usize) {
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
            self.loops.push(BlockLoop { header, latch, parent });
            members.iter().for_each(|&block| self.innermost[block] = this);
            if depth + 1 < DEEPEST_NESTING {
                let edges = members.iter().flat_map(|&from| graph.neighbors(from).map(move |to| (from, to)));
                let body = edges.filter(|&(_, to)| to != header && is_member(to)).collect();
                self.search(&body, None, this, depth + 1);
            }
        }
    }
}
