//! One wave's wait counters, each as the queue of the operations that it counts.

use std::collections::VecDeque;

use wavetap_decode::LineId;
use wavetap_isa::Counter;
use wavetap_isa::flow::{Request, RequestKind};

use crate::explain::Cause;

/// Room for every [`Counter`].
const QUEUES: usize = 16;
/// No counter reaches this, so older operations are long done. It bounds a wave that never waits.
const MOST_IN_FLIGHT: usize = 1024;

/// A memory operation that a wait was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Awaited {
    /// The instruction.
    pub line: LineId,
    /// The counter that it was on.
    pub counter: Counter,
    /// What waiting for it counts as.
    pub cause: Cause,
    /// When it issued.
    pub(crate) issued: u64,
    /// Its position among the wave's instructions.
    pub(crate) ordinal: u64,
}

/// The operation that held a wait up.
#[derive(Clone, Copy, Debug)]
pub struct Blame {
    pub culprit: Awaited,
    /// Another operation may have finished later.
    pub ambiguous: bool,
}

/// How many operations a wait leaves in flight on each counter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    counters: u16,
    counts: [u8; QUEUES],
}

impl Limits {
    pub const NOTHING_LEFT: Self = Self { counters: u16::MAX, counts: [0; QUEUES] };

    /// How many vector loads may stay in flight, if it waits for those.
    #[inline]
    pub fn loads_left(&self) -> Option<u8> {
        let named =
            [Counter::Vm, Counter::Load].into_iter().map(slot).find(|slot| self.counters >> slot & 1 != 0);
        named.map(|slot| self.counts[slot])
    }
}

impl FromIterator<(Counter, u8)> for Limits {
    fn from_iter<I: IntoIterator<Item = (Counter, u8)>>(counts: I) -> Self {
        let mut limits = Self::default();
        for (counter, count) in counts {
            limits.counters |= 1 << slot(counter);
            limits.counts[slot(counter)] = count;
        }
        limits
    }
}

/// What waiting for a request counts as.
fn cause_of(kind: RequestKind) -> Cause {
    match kind {
        RequestKind::Load => Cause::WaitLoad,
        RequestKind::Store => Cause::WaitStore,
        RequestKind::Lds => Cause::WaitLds,
        RequestKind::Scalar => Cause::WaitScalar,
        _ => Cause::WaitOther,
    }
}

/// A rough latency in cycles. It only breaks ties between operations that a wait could have been for.
fn typical_latency(cause: Cause) -> u64 {
    match cause {
        Cause::WaitLoad => 800,
        Cause::WaitStore => 400,
        Cause::WaitScalar => 250,
        Cause::WaitLds => 100,
        _ => 16,
    }
}

fn slot(counter: Counter) -> usize {
    counter as usize % QUEUES
}

#[derive(Debug, Default)]
pub struct Queues {
    queues: [VecDeque<Awaited>; QUEUES],
    /// A bit for each queue that holds anything.
    occupied: u16,
    /// A bit for each queue that holds an operation which may finish out of order.
    unordered: u16,
    retired: Vec<Awaited>,
}

impl Queues {
    #[inline]
    pub fn push(&mut self, request: Request, line: LineId, issued: u64, ordinal: u64) {
        let Request { counter, kind, out_of_order, .. } = request;
        let cause = cause_of(kind);
        let queue = &mut self.queues[slot(counter)];
        if queue.len() == MOST_IN_FLIGHT {
            queue.pop_front();
        }
        queue.push_back(Awaited { line, counter, cause, issued, ordinal });
        self.occupied |= 1 << slot(counter);
        self.unordered |= u16::from(out_of_order) << slot(counter);
    }

    /// Replays a wait that ended at `end`, and says what held it up.
    pub fn wait(&mut self, limits: &Limits, end: u64) -> Option<Blame> {
        self.retired.clear();
        let mut suspects = Suspects { end, blame: None };
        let mut waited_for = limits.counters & self.occupied;
        while waited_for != 0 {
            let slot = waited_for.trailing_zeros() as usize;
            waited_for &= waited_for - 1;
            self.wait_on(slot, limits.counts[slot].into(), &mut suspects);
        }
        suspects.blame
    }

    /// What the last wait retired, by counter and then oldest first.
    pub fn retired(&self) -> &[Awaited] {
        &self.retired
    }

    #[inline]
    pub fn forget(&mut self) {
        if self.occupied != 0 {
            self.queues.iter_mut().for_each(VecDeque::clear);
            (self.occupied, self.unordered) = (0, 0);
        }
    }

    fn wait_on(&mut self, slot: usize, left: usize, suspects: &mut Suspects) {
        let queue = &mut self.queues[slot];
        let Some(done @ 1..) = queue.len().checked_sub(left) else { return };
        if self.unordered >> slot & 1 == 0 {
            suspects.add(queue[done - 1], false);
        } else if left == 0 {
            queue.iter().for_each(|&operation| suspects.add(operation, false));
        } else {
            // Some have finished, but nothing says which.
            return suspects.add(queue[done - 1], true);
        }
        // An operation that counts twice is retired once.
        let on_other_counters = self.retired.len();
        for operation in queue.drain(..done) {
            let is_twin = |other: &Awaited| other.ordinal == operation.ordinal;
            let twin_elsewhere =
                self.unordered >> slot & 1 != 0 && self.retired[..on_other_counters].iter().any(is_twin);
            if !twin_elsewhere && !self.retired.last().is_some_and(is_twin) {
                self.retired.push(operation);
            }
        }
        if left == 0 {
            self.occupied &= !(1 << slot);
            self.unordered &= !(1 << slot);
        }
    }
}

/// Picks, of the operations that may have finished last, the one that is least overdue.
struct Suspects {
    end: u64,
    blame: Option<Blame>,
}

impl Suspects {
    fn add(&mut self, suspect: Awaited, uncertain: bool) {
        self.blame = Some(match self.blame {
            None => Blame { culprit: suspect, ambiguous: uncertain },
            Some(Blame { culprit, ambiguous }) => Blame {
                culprit: if self.is_likelier(suspect, culprit) { suspect } else { culprit },
                ambiguous: ambiguous || uncertain || suspect.ordinal != culprit.ordinal,
            },
        });
    }

    fn is_likelier(&self, one: Awaited, other: Awaited) -> bool {
        let age = |operation: Awaited| self.end.saturating_sub(operation.issued);
        age(one) * typical_latency(other.cause) <= age(other) * typical_latency(one.cause)
    }
}
