//! The result about one execution of an instruction.

use serde::Serialize;
use wavetap_core::{Cycle, Pc};
use wavetap_decode::{Instruction, Sink, Wave, WaveEnd};

use crate::explain::{Cause, Causes, Cycles};

/// One executed instruction: `idle`, then `stall`, then `issue`, from `start` on. A wave's executions adjoin.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Execution {
    /// Its place among the wave's records, from 0.
    pub position: u64,
    /// What the decoder says of it. There is none for the time that is left after a wave's last instruction.
    #[serde(skip)]
    pub record: Option<Instruction>,
    /// Unknown if it could not be matched to code.
    pub pc: Option<Pc>,
    /// Whether it is an execution of its own, unlike the second half of a gfx9 barrier.
    pub is_hit: bool,
    /// Whether it left no token, and was inferred from the code.
    pub is_inferred: bool,
    /// Where the one before it ended.
    pub start: Cycle,
    /// Cycles of [`Cause::Idle`].
    pub idle: u64,
    /// Cycles in which it stalled or waited.
    pub stall: u64,
    /// Cycles in which it issued.
    pub issue: u64,
    /// The cause of `stall`.
    pub stall_cause: Cause,
    /// The cause of `issue`.
    pub issue_cause: Cause,
    /// The cycles for which it keeps the matrix unit busy.
    pub matrix_cycles: u32,
    /// The part of `idle` in which its SIMD did no work.
    pub exposed_idle: u64,
    /// The same of `stall`.
    pub exposed_stall: u64,
    /// The innermost loop around it, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: Option<usize>,
    /// The iteration of that loop, from 0 at each entry.
    pub iteration: Option<u64>,
    /// What it waited for.
    pub producer: Option<Source>,
    /// The wave's memory operations that no wait has retired yet, once it has run.
    pub in_flight: u32,
    /// The bytes for each lane of the vector loads among those.
    pub bytes_in_flight: u32,
}

/// What an [`Execution`] waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Source {
    /// For a wait, the memory operation that held it up. Otherwise the producer of an operand, by dataflow.
    #[serde(flatten)]
    pub pc: Pc,
    /// For a wait, the [position](Execution::position) of that very operation.
    pub position: Option<u64>,
}

impl Execution {
    /// Its whole length.
    pub fn cycles(&self) -> u64 {
        self.idle + self.stall + self.issue
    }

    /// Where the next one starts.
    pub fn end(&self) -> Cycle {
        self.start + self.cycles() as i64
    }

    /// The cycles that it lost while its SIMD did no work.
    pub fn exposed(&self) -> u64 {
        self.exposed_idle + self.exposed_stall
    }

    /// Its three parts in the order of time. Some may be empty.
    pub fn parts(&self) -> [(Cause, Cycles); 3] {
        [
            (Cause::Idle, Cycles { total: self.idle, exposed: self.exposed_idle }),
            (self.stall_cause, Cycles { total: self.stall, exposed: self.exposed_stall }),
            (self.issue_cause, Cycles { total: self.issue, exposed: 0 }),
        ]
    }

    /// The cause of its longest part, or of the later one of equals.
    pub fn cause(&self) -> Cause {
        self.parts()
            .into_iter()
            .max_by_key(|(_, cycles)| cycles.total)
            .map_or(self.issue_cause, |(cause, _)| cause)
    }

    /// Adds its cycles to a sum.
    pub fn add_to(&self, causes: &mut Causes) {
        for (cause, cycles) in self.parts().into_iter().filter(|(_, cycles)| cycles.total != 0) {
            causes[cause] += cycles;
        }
    }
}

/// One iteration of a loop by one wave, from the start of its first instruction to that of the next, or to the exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Iteration {
    /// The loop, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: usize,
    /// From 0 at each entry.
    pub number: u64,
    /// Its first cycle.
    pub begin: Cycle,
    /// The cycle behind its last.
    pub end: Cycle,
}

/// Receives the executions of one shader engine.
pub trait ExecutionSink {
    /// More of a wave, in program order. `end` is set with the last. A wave without instruction tokens has none.
    fn executions(&mut self, wave: &Wave, executions: &[Execution], end: Option<WaveEnd>);

    /// Iterations of any loop that a wave has finished, in the order of their ends. They come before its last executions.
    fn iterations(&mut self, _wave: &Wave, _iterations: &[Iteration]) {}

    /// A sink for all records but the waves, in the same pass.
    fn records(&mut self) -> Option<&mut dyn Sink> {
        None
    }
}
