use std::iter::Sum;
use std::ops::AddAssign;

use serde::Serialize;

/// Sums over executions, in shader cycles. Sums wrap, so a corrupt trace cannot cause a panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cost {
    /// Executions.
    pub hits: u64,
    /// From the first attempt to issue to the end. It includes `stall`.
    pub latency: i64,
    /// From the first attempt to issue to the issue.
    pub stall: i64,
    /// The gaps before, in which the wave tried nothing. It is not part of `latency`.
    pub idle: i64,
}

impl Cost {
    /// `latency + idle`: all the time that is charged.
    pub fn cycles(&self) -> i64 {
        self.latency.wrapping_add(self.idle)
    }
}

impl AddAssign for Cost {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.hits = self.hits.wrapping_add(other.hits);
        self.latency = self.latency.wrapping_add(other.latency);
        self.stall = self.stall.wrapping_add(other.stall);
        self.idle = self.idle.wrapping_add(other.idle);
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let mut sum = Self::default();
        costs.for_each(|cost| sum += cost);
        sum
    }
}

/// The cost of one instruction of the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstructionCost {
    /// With one hit per execution.
    pub cost: Cost,
    /// Second records of one execution. A gfx9 `s_barrier` leaves two, and rocprofv3 counts both as hits.
    pub repeats: u64,
}

impl InstructionCost {
    /// The cost as rocprofv3 reports it.
    pub fn as_rocprof(&self) -> Cost {
        Cost { hits: self.cost.hits.wrapping_add(self.repeats), ..self.cost }
    }
}

impl AddAssign for InstructionCost {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.cost += other.cost;
        self.repeats += other.repeats;
    }
}
