//! The graph together with what its instructions do. Each question about the two has a file of its own.

use std::fmt;
use std::sync::{Arc, OnceLock};

use wavetap_core::{Generation, Pc};

use super::effects::Effects;
use super::{Code, Graph};

/// Answers how values and memory operations travel through one function.
///
/// An instruction is looked at when a question first passes it, so keep this for the next question.
/// Every path of the graph counts as possible, and a write to a VGPR counts for all its lanes.
pub struct Dataflow<'a> {
    pub(super) graph: Arc<Graph>,
    pub(super) generation: Generation,
    lanes: u32,
    code_at: Box<dyn Fn(Pc) -> Option<Code> + Send + Sync + 'a>,
    effects: Vec<OnceLock<Box<Effects>>>,
}

impl<'a> Dataflow<'a> {
    /// For waves of `lanes` lanes that run the instructions that `code_at` gives.
    pub fn new(
        graph: Arc<Graph>,
        generation: Generation,
        lanes: u32,
        code_at: impl Fn(Pc) -> Option<Code> + Send + Sync + 'a,
    ) -> Self {
        let effects = graph.instructions().iter().map(|_| OnceLock::new()).collect();
        Self { graph, generation, lanes, code_at: Box::new(code_at), effects }
    }

    pub(super) fn effects(&self, index: usize) -> &Effects {
        self.effects[index].get_or_init(|| {
            Box::new(Effects::of((self.code_at)(self.pc(index)), self.generation, self.lanes))
        })
    }

    pub(super) fn pc(&self, index: usize) -> Pc {
        self.graph.instructions()[index]
    }
}

impl fmt::Debug for Dataflow<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Dataflow of {} instructions", self.effects.len())
    }
}

/// How many more instructions a question may pass.
pub(super) struct Budget(pub u32);

impl Budget {
    /// Takes one step, if one is left.
    pub fn spend(&mut self) -> bool {
        self.0.checked_sub(1).map(|left| self.0 = left).is_some()
    }
}
