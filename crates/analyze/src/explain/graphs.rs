//! The control-flow graphs of one program, each built once for all shader engines.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wavetap_core::Pc;
use wavetap_isa::flow::{Graph, Node};
use wavetap_store::Program;

#[derive(Debug)]
pub struct Graphs<'p> {
    pub program: &'p Program,
    by_entry: Mutex<HashMap<Pc, Arc<OnceLock<Arc<Graph>>>>>,
}

impl<'p> Graphs<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, by_entry: Mutex::default() }
    }

    /// The graph of the function around `pc`, or from `pc` on if no direct branch leads there.
    pub fn around(&self, pc: Pc) -> Arc<Graph> {
        let of_function = self.program.function(pc).map(|function| self.starting_at(function.start));
        of_function.filter(|graph| graph.block_at(pc).is_some()).unwrap_or_else(|| self.starting_at(pc))
    }

    fn starting_at(&self, entry: Pc) -> Arc<Graph> {
        let node_at = |pc| {
            let operation = self.program.instruction(pc)?;
            Some(Node {
                size: operation.size,
                class: operation.class,
                branch_target: operation.branch_target,
            })
        };
        let cell =
            self.by_entry.lock().unwrap_or_else(PoisonError::into_inner).entry(entry).or_default().clone();
        cell.get_or_init(|| Arc::new(Graph::reachable_from(entry, node_at))).clone()
    }
}
