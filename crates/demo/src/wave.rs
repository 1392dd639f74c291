//! One wave of the model.

use wavetap_core::WavePlace;
use wavetap_isa::{Counter, WaitCounts};

pub(crate) struct Wave {
    pub place: WavePlace,
    /// Its position in the kernel's path.
    pub next: usize,
    pub state: State,
    /// When its vector memory operations complete, oldest first.
    pub vector_memory: Returns,
    /// The same for LDS and scalar memory.
    pub lds_and_scalar: Returns,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    ReadyAt(i64),
    AtBarrierSince(i64),
    EndedAt(i64),
}

/// Completion times of operations that complete in order.
#[derive(Default)]
pub(crate) struct Returns(Vec<i64>);

impl Returns {
    pub fn push(&mut self, time: i64) {
        self.0.push(time.max(self.when_at_most(0)));
    }

    /// When no more than `count` are outstanding.
    pub fn when_at_most(&self, count: u8) -> i64 {
        self.0.iter().rev().nth(count.into()).copied().unwrap_or(0)
    }
}

impl Wave {
    pub fn new(place: WavePlace, start: i64) -> Self {
        let (vector_memory, lds_and_scalar) = Default::default();
        Self { place, next: 0, state: State::ReadyAt(start), vector_memory, lds_and_scalar }
    }

    /// When a wait for these counts is over.
    pub fn when_satisfied(&self, counts: WaitCounts) -> i64 {
        let when =
            |returns: &Returns, counter| counts.get(counter).map_or(0, |count| returns.when_at_most(count));
        when(&self.vector_memory, Counter::Vm).max(when(&self.lds_and_scalar, Counter::Lgkm))
    }
}
