//! What one wave did from one barrier to the next.

use wavetap_core::Cycle;
use wavetap_decode::Wave;

use super::waves::CauseCycles;
use crate::explain::Cause;
use crate::explain::replay::Step;

/// A shorter stretch of lost cycles counts for its cause, but not for its instruction.
const SHORTEST_DELAY: u64 = 16;
/// Beyond this, the delays of each instruction are summed, and the longer half is kept.
const MOST_DELAYS: usize = 256;

/// Cycles that a wave lost at one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Delay {
    pub row: u32,
    pub cycles: u32,
    pub cause: Cause,
}

/// One wave going through one barrier.
#[derive(Debug)]
pub struct Passage {
    /// The queue and the workgroup slot, as far as the trace has them.
    pub workgroup: (u8, Option<u8>),
    /// Its begin, SIMD and slot. Ids would order waves that begin together differently in raw and decoded traces.
    pub wave: (Cycle, u8, u8),
    pub row: usize,
    pub arrived: u64,
    pub released: u64,
    /// Its cycles since the barrier before, indexed by `cause as usize`.
    pub spent: [u32; Cause::COUNT],
    pub delays: Vec<Delay>,
}

impl Passage {
    pub fn simd(&self) -> u8 {
        self.wave.1
    }
}

#[derive(Debug, Default)]
pub struct Approach {
    arrived: Option<u64>,
    /// The wave's cycles when it left the barrier before.
    before: CauseCycles,
    delays: Vec<Delay>,
}

impl Approach {
    #[inline(always)]
    pub fn lose(&mut self, step: &Step<'_>) {
        if step.idle.max(step.stall) >= SHORTEST_DELAY {
            self.delay(step);
        }
    }

    /// Takes a step at a barrier. The first, which may be its signal or message, is the arrival.
    pub fn arrive(&mut self, step: &Step<'_>) {
        self.arrived.get_or_insert(step.stall_start());
    }

    pub fn leave(&mut self, step: &Step<'_>, wave: &Wave, causes: &CauseCycles) -> Passage {
        let spent = std::array::from_fn(|cause| narrowed(causes[cause].saturating_sub(self.before[cause])));
        let passage = Passage {
            workgroup: (wave.dispatcher, wave.workgroup),
            wave: (wave.begin, wave.place.simd, wave.place.slot),
            row: step.row,
            arrived: self.arrived.take().unwrap_or(step.stall_start()),
            released: step.end(),
            spent,
            delays: self.delays.clone(),
        };
        self.before = *causes;
        self.delays.clear();
        passage
    }

    fn delay(&mut self, step: &Step<'_>) {
        if self.arrived.is_some() {
            return;
        }
        if self.delays.len() == MOST_DELAYS {
            self.compact();
        }
        let (cycles, cause) = (step.idle, Cause::Idle).max((step.stall, step.stall_cause));
        self.delays.push(Delay { row: step.row as u32, cycles: narrowed(cycles), cause });
    }

    fn compact(&mut self) {
        self.delays.sort_unstable_by_key(|delay| delay.row);
        self.delays.dedup_by(|later, earlier| {
            let is_same = later.row == earlier.row;
            if is_same {
                earlier.cycles = earlier.cycles.saturating_add(later.cycles);
            }
            is_same
        });
        if self.delays.len() > MOST_DELAYS / 2 {
            self.delays.select_nth_unstable_by_key(MOST_DELAYS / 2, |delay| std::cmp::Reverse(delay.cycles));
            self.delays.truncate(MOST_DELAYS / 2);
        }
    }
}

fn narrowed(cycles: u64) -> u32 {
    cycles.try_into().unwrap_or(u32::MAX)
}
