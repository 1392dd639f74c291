//! The result about one instruction.

use std::borrow::Cow;

use serde::Serialize;
use wavetap_core::Pc;
use wavetap_isa::Class;

use super::{Pace, Site};
use crate::explain::hardware::access::Traffic;
use crate::explain::noise::Grouped;
use crate::explain::{Cause, Causes, Cycles, ratio};

/// No register dependency lasts this many cycles, and a miss that only some waves meet averages no less.
const SHORTEST_MISS: f64 = 32.0;

/// The cost of one instruction, with the idle cycles before it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InstructionCost {
    /// The instruction.
    #[serde(flatten)]
    pub site: Site,
    /// The innermost loop around it, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: Option<usize>,
    /// How often it ran.
    pub hits: u64,
    /// Those of the hits that left no token, and were inferred from the code.
    #[serde(skip_serializing_if = "is_zero")]
    pub inferred_hits: u64,
    /// The sum of `causes`.
    #[serde(flatten)]
    pub cycles: Cycles,
    /// Where they went.
    pub causes: Causes,
    /// The part of them that each wave's first execution took.
    pub first_pass: FirstPass,
    /// The cycles that other waves spent at barriers because of what this instruction lost, by its own cause.
    #[serde(skip_serializing_if = "Causes::is_empty")]
    pub passed_on: Causes,
    /// What its idle cycles and ALU stalls are put down to. Only instructions that lose much are looked into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_by: Option<HeldBy>,
    /// What it moves, if it is a vector memory or LDS instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<Box<AccessCost>>,
    /// The mnemonic from wavetap's own tables, which does not depend on a disassembler.
    #[serde(skip)]
    pub(crate) mnemonic: Cow<'static, str>,
    #[serde(skip)]
    pub(crate) class: Class,
    #[serde(skip)]
    pub(crate) matrix_cycles: u8,
    #[serde(skip)]
    pub(crate) grouped: Grouped,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl InstructionCost {
    /// The mean cycles of an execution that is not a wave's first, if there is one.
    pub fn steady_cycles_per_hit(&self) -> Option<f64> {
        let later = self.hits.checked_sub(self.first_pass.hits).filter(|&later| later > 0)?;
        Some(ratio(self.cycles.total.saturating_sub(self.first_pass.cycles), later))
    }

    /// The mnemonic without the suffix that only names its encoding.
    pub(crate) fn opcode(&self) -> &str {
        self.mnemonic.trim_end_matches("_e32").trim_end_matches("_e64")
    }

    pub(crate) fn traffic(&self) -> Traffic {
        self.access.as_ref().map_or(Traffic::None, |access| access.traffic)
    }

    /// The part of its cycles of one cause that looks like a first miss: what the first pass takes beyond the
    /// later ones, or in code that runs once, all that is as long as a miss.
    pub(crate) fn cold_cycles(&self, cause: Cause) -> u64 {
        let (all, first) = (self.causes[cause].total, self.first_pass);
        let (of_cause, at_first) = match cause {
            Cause::Idle => (all, first.idle_cycles),
            _ => (
                self.cycles.total.saturating_sub(self.causes[Cause::Idle].total),
                first.cycles.saturating_sub(first.idle_cycles),
            ),
        };
        let steady = ratio(of_cause.saturating_sub(at_first), self.hits.saturating_sub(first.hits));
        let excess = ratio(at_first, first.hits) - steady;
        if excess >= SHORTEST_MISS.max(steady) { all.min((excess * first.hits as f64) as u64) } else { 0 }
    }

    /// Its cycles of one cause, with those that barriers passed on.
    pub(crate) fn blamed(&self, cause: Cause) -> Cycles {
        [self.causes[cause], self.passed_on[cause]].into_iter().sum()
    }
}

/// Each wave's first execution of an instruction, which meets cold caches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FirstPass {
    /// The waves that ran it.
    pub hits: u64,
    /// The cycles of those executions.
    pub cycles: u64,
    /// The part of those that was idle time before it.
    pub idle_cycles: u64,
}

/// Why an instruction was not ready, or not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum HeldBy {
    /// It needs the result of this instruction, which comes just before it.
    Producer(Pc),
    /// No operand is that new and the wave is idle, which leaves instruction fetch.
    Fetch,
    /// No operand is that new and it stalls, so its unit is busy.
    Unit,
}

/// What one vector memory or LDS instruction moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AccessCost {
    /// The bytes for each lane.
    pub bytes_per_lane: u32,
    /// Of a load: the mean cycles from its issue to the end of the wait that retires it.
    pub cycles_in_flight: f64,
    /// How often it was waiting when the access before it issued, on any SIMD.
    pub queued: u64,
    /// The pace of its port on those occasions, if all SIMDs are traced.
    pub pace: Option<Pace>,
    #[serde(skip)]
    pub(crate) traffic: Traffic,
}
