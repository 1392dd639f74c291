//! Finds the operations that may be unfinished at an instruction, by walking back over every way to it
//! until the waits have covered all that is older.

use std::collections::{BTreeMap, HashMap, VecDeque};

use wavetap_core::{Generation, Pc};

use super::dataflow::Budget;
use super::{Dataflow, Request};
use crate::{Class, Counter};

/// No counter holds more, so an operation with this many newer ones behind it has finished.
const MOST_IN_FLIGHT: u8 = 64;
const MOST_STEPS: u32 = 1 << 18;

/// An operation that may be unfinished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InFlight {
    /// Its instruction.
    pub pc: Pc,
    /// What it counts as.
    pub request: Request,
    /// The fewest operations that have queued behind it on its counter.
    pub newer: u8,
}

pub(super) struct Pending {
    pub index: usize,
    pub request: Request,
    pub newer: u8,
    /// Whether the wait in question, as it is written, is for it on some path.
    pub is_awaited: bool,
}

pub(super) struct Backlog {
    /// The newest first.
    pub pending: Vec<Pending>,
    /// Whether all paths were followed to their ends.
    pub is_complete: bool,
}

/// What lies between a point of the walk and its start.
#[derive(Clone, Copy)]
struct Path {
    newer: u8,
    /// How many more of the operations that finish in order can be unfinished.
    room: u8,
}

impl Dataflow<'_> {
    /// The operations on `counter` that may be unfinished when `pc` is the next instruction, newest first.
    ///
    /// Those of a caller or a callee are not seen, nor any more than 262,144 instructions back.
    pub fn in_flight(&self, pc: Pc, counter: Counter) -> Vec<InFlight> {
        let backlog = self.graph.index_of(pc).map(|index| self.backlog(index, counter, None));
        let pending = backlog.into_iter().flat_map(|backlog| backlog.pending);
        pending.map(|it| InFlight { pc: self.pc(it.index), request: it.request, newer: it.newer }).collect()
    }

    /// With `questioned`, `start` is a wait with that count, and its earlier passes cover nothing.
    pub(super) fn backlog(&self, start: usize, counter: Counter, questioned: Option<u8>) -> Backlog {
        let written = questioned.unwrap_or(0);
        let looks_for_unordered = self.may_be_unordered(counter);
        let mut found = BTreeMap::new();
        let mut is_complete = !self.graph.enters_at(start);
        let mut budget = Budget(MOST_STEPS);
        let mut seen = Seen::default();
        let whole = Path { newer: 0, room: MOST_IN_FLIGHT };
        let mut open: VecDeque<_> = self.graph.predecessors(start).map(|index| (index, whole)).collect();
        while let Some((index, mut path)) = open.pop_front() {
            if self.graph.ends_block(index) && !seen.is_new(index, path, written) {
                continue;
            }
            if !budget.spend() {
                is_complete = false;
                break;
            }
            let effects = self.effects(index);
            let count = effects.waits.get(counter).filter(|_| index != start || questioned.is_none());
            // A callee starts and ends by waiting for everything but stores.
            let is_call = effects.class == Class::Call;
            let outlives_calls =
                matches!(counter, Counter::Vs | Counter::Store | Counter::Async | Counter::Tensor);
            if count == Some(0) || (is_call && !outlives_calls) {
                continue;
            }
            path.room = path.room.min(count.unwrap_or(MOST_IN_FLIGHT));
            if let Some(request) = effects.request_on(counter).filter(|it| it.out_of_order || path.room > 0) {
                let Path { newer, .. } = path;
                let pending =
                    found.entry(index).or_insert(Pending { index, request, newer, is_awaited: false });
                pending.newer = pending.newer.min(newer);
                pending.is_awaited |= if request.out_of_order { written == 0 } else { newer >= written };
                if !request.out_of_order {
                    path = Path { newer: newer + 1, room: path.room - 1 };
                }
            }
            if path.room > 0 || looks_for_unordered {
                is_complete &= !is_call && effects.class != Class::Unknown && !self.graph.enters_at(index);
                open.extend(self.graph.predecessors(index).map(|earlier| (earlier, path)));
            }
        }
        let mut pending: Vec<_> = found.into_values().collect();
        pending.sort_by_key(|it| (it.newer, it.index >= start, std::cmp::Reverse(it.index)));
        Backlog { pending, is_complete }
    }

    /// Only a wait for zero covers such operations, so the search for them goes further back.
    fn may_be_unordered(&self, counter: Counter) -> bool {
        match counter {
            Counter::Lgkm | Counter::Km => true,
            Counter::Vm => self.generation == Generation::Gfx9 && self.graph.has_flat_access(),
            _ => false,
        }
    }
}

/// The paths that have come to the end of each block.
#[derive(Default)]
struct Seen(HashMap<usize, Vec<Path>>);

impl Seen {
    /// A path shows nothing new if another had no less room and no more newer operations, unless only
    /// this one brings an operation up to the `written` count.
    fn is_new(&mut self, index: usize, path: Path, written: u8) -> bool {
        let known = self.0.entry(index).or_default();
        let covers = |other: &Path| {
            other.room >= path.room && (path.newer.min(written)..=path.newer).contains(&other.newer)
        };
        let is_new = !known.iter().any(covers);
        known.extend(is_new.then_some(path));
        is_new
    }
}
