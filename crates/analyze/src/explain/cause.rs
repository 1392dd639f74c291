//! What a wave can spend a cycle on.

use std::fmt;
use std::ops::{AddAssign, Index, IndexMut};

use serde::{Serialize, Serializer};

/// What a wave did in one cycle. Every cycle of a traced wave has exactly one cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// Issuing a matrix instruction.
    IssueMatrix,
    /// Issuing another vector ALU instruction.
    IssueValu,
    /// Issuing a scalar ALU instruction.
    IssueSalu,
    /// Issuing a global, buffer, flat, scratch or image instruction.
    IssueVmem,
    /// Issuing an LDS instruction.
    IssueLds,
    /// Issuing a scalar memory instruction.
    IssueSmem,
    /// Issuing a branch, a message or a hint such as `s_clause`.
    IssueControl,
    /// A matrix instruction was ready, but was not accepted.
    StallMatrix,
    /// Another vector ALU instruction was ready, but was not accepted.
    StallValu,
    /// A scalar ALU instruction was ready, but was not accepted.
    StallSalu,
    /// A vector memory instruction was ready, but was not accepted.
    StallVmem,
    /// An LDS instruction was ready, but was not accepted.
    StallLds,
    /// A scalar memory instruction was ready, but was not accepted.
    StallSmem,
    /// A branch or a message was ready, but was not accepted.
    StallControl,
    /// Waiting for a vector memory load or a returning atomic.
    WaitLoad,
    /// Waiting for a vector memory store, also at the end of the wave.
    WaitStore,
    /// Waiting for an LDS operation.
    WaitLds,
    /// Waiting for scalar memory.
    WaitScalar,
    /// Waiting for an export or a message, sleeping, or at a wait with nothing known to be in flight.
    WaitOther,
    /// At a barrier.
    Barrier,
    /// In `s_nop`.
    Nop,
    /// Between instructions, with none ready: instruction fetch, or a register dependency.
    Idle,
    /// In the trap handler, or switched out.
    Trap,
    /// The wave has no instruction tokens, as on an engine for which they were switched off.
    /// These cycles count in no share.
    Untraced,
}

impl Cause {
    pub(crate) const COUNT: usize = Self::Untraced as usize + 1;

    /// Every cause, in the order of declaration.
    pub const ALL: &[Self] = &[
        Self::IssueMatrix,
        Self::IssueValu,
        Self::IssueSalu,
        Self::IssueVmem,
        Self::IssueLds,
        Self::IssueSmem,
        Self::IssueControl,
        Self::StallMatrix,
        Self::StallValu,
        Self::StallSalu,
        Self::StallVmem,
        Self::StallLds,
        Self::StallSmem,
        Self::StallControl,
        Self::WaitLoad,
        Self::WaitStore,
        Self::WaitLds,
        Self::WaitScalar,
        Self::WaitOther,
        Self::Barrier,
        Self::Nop,
        Self::Idle,
        Self::Trap,
        Self::Untraced,
    ];

    /// Whether the wave was issuing an instruction.
    pub fn is_issue(self) -> bool {
        self <= Self::IssueControl
    }

    /// Whether an instruction was ready, but its unit did not accept it.
    pub fn is_stall(self) -> bool {
        (Self::StallMatrix..=Self::StallControl).contains(&self)
    }

    /// Whether the wave was at a wait instruction.
    pub fn is_wait(self) -> bool {
        (Self::WaitLoad..=Self::WaitOther).contains(&self)
    }

    /// Whether an operand that is not ready shows as this.
    pub(crate) fn may_be_dependency(self) -> bool {
        matches!(
            self,
            Self::Idle | Self::StallMatrix | Self::StallValu | Self::StallSalu | Self::StallControl
        )
    }

    /// A few words for a table.
    pub fn label(self) -> &'static str {
        match self {
            Self::IssueMatrix => "issuing matrix",
            Self::IssueValu => "issuing VALU",
            Self::IssueSalu => "issuing SALU",
            Self::IssueVmem => "issuing vector memory",
            Self::IssueLds => "issuing LDS",
            Self::IssueSmem => "issuing scalar memory",
            Self::IssueControl => "issuing control",
            Self::StallMatrix => "stalled on matrix unit",
            Self::StallValu => "stalled on VALU",
            Self::StallSalu => "stalled on SALU",
            Self::StallVmem => "stalled on vector memory",
            Self::StallLds => "stalled on LDS",
            Self::StallSmem => "stalled on scalar memory",
            Self::StallControl => "stalled on control",
            Self::WaitLoad => "waiting for global loads",
            Self::WaitStore => "waiting for global stores",
            Self::WaitLds => "waiting for LDS",
            Self::WaitScalar => "waiting for scalar memory",
            Self::WaitOther => "other waits",
            Self::Barrier => "barrier",
            Self::Nop => "s_nop",
            Self::Idle => "idle",
            Self::Trap => "trap or context switch",
            Self::Untraced => "not traced",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.label())
    }
}

/// The cycles of one cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CauseCost {
    /// The cause.
    pub cause: Cause,
    /// Cycles, summed over waves.
    pub cycles: u64,
    /// The part of `cycles` that was not spent issuing, and in which the SIMD did no other work.
    pub exposed_cycles: u64,
}

/// Cycles by cause. It serialises as a list of [`CauseCost`], dearest first.
#[derive(Clone, Debug, Default)]
// Every instruction has one, and few have more than three causes, so only those that were touched are kept.
pub struct Causes(Vec<(Cause, Cycles)>);

/// A number of cycles, and how many of them were exposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cycles {
    /// Cycles, summed over waves.
    #[serde(rename = "cycles")]
    pub total: u64,
    /// The part that was not spent issuing, and in which the SIMD did no other work.
    #[serde(rename = "exposed_cycles")]
    pub exposed: u64,
}

impl Cycles {
    /// The part `share` of both figures.
    pub(crate) fn scaled(self, share: f64) -> Self {
        let scale = |cycles: u64| (cycles as f64 * share).round() as u64;
        Self { total: scale(self.total), exposed: scale(self.exposed) }
    }
}

impl AddAssign for Cycles {
    fn add_assign(&mut self, other: Self) {
        self.total = self.total.saturating_add(other.total);
        self.exposed = self.exposed.saturating_add(other.exposed);
    }
}

impl std::iter::Sum for Cycles {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum += part;
            sum
        })
    }
}

impl Causes {
    /// The causes that took any cycles, dearest first.
    pub fn ranked(&self) -> Vec<CauseCost> {
        let cost = |(cause, cycles): (Cause, Cycles)| CauseCost {
            cause,
            cycles: cycles.total,
            exposed_cycles: cycles.exposed,
        };
        let mut costs: Vec<_> = self.iter().map(cost).collect();
        costs.sort_by_key(|cost| (std::cmp::Reverse(cost.cycles), cost.cause));
        costs
    }

    /// The cause that took the most cycles.
    pub fn main(&self) -> Option<Cause> {
        self.ranked().first().map(|cost| cost.cause)
    }

    /// The sum over all causes.
    pub fn sum(&self) -> Cycles {
        self.sum_of(|_| true)
    }

    /// The sum over the causes that `wanted` accepts, such as [`Cause::is_issue`].
    pub fn sum_of(&self, wanted: impl Fn(Cause) -> bool) -> Cycles {
        self.0.iter().filter(|&&(cause, _)| wanted(cause)).map(|&(_, cycles)| cycles).sum()
    }

    /// The causes that took any cycles, in no order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Cause, Cycles)> {
        self.0.iter().copied().filter(|(_, cycles)| cycles.total > 0)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

impl PartialEq for Causes {
    fn eq(&self, other: &Self) -> bool {
        Cause::ALL.iter().all(|&cause| self[cause] == other[cause])
    }
}

impl Eq for Causes {}

impl Index<Cause> for Causes {
    type Output = Cycles;

    #[inline]
    fn index(&self, cause: Cause) -> &Cycles {
        self.0
            .iter()
            .find(|(known, _)| *known == cause)
            .map_or(&Cycles { total: 0, exposed: 0 }, |(_, cycles)| cycles)
    }
}

impl IndexMut<Cause> for Causes {
    #[inline]
    fn index_mut(&mut self, cause: Cause) -> &mut Cycles {
        let index = self.0.iter().position(|&(known, _)| known == cause).unwrap_or_else(|| {
            self.0.reserve_exact(1);
            self.0.push((cause, Cycles::default()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }
}

impl AddAssign<&Self> for Causes {
    fn add_assign(&mut self, other: &Self) {
        for &(cause, cycles) in &other.0 {
            self[cause] += cycles;
        }
    }
}

impl Serialize for Causes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.ranked().serialize(serializer)
    }
}

#[cfg(feature = "schema")]
wavetap_core::schema_like!(Causes, Vec<CauseCost>);

#[cfg(test)]
mod tests {
    use super::Cause;

    #[test]
    fn the_list_holds_every_cause_in_order() {
        let positions: Vec<_> = Cause::ALL.iter().map(|&cause| cause as usize).collect();
        assert_eq!(positions, (0..Cause::COUNT).collect::<Vec<_>>());
    }
}
