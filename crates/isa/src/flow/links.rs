//! Links the instructions that write registers with those that read them.

use std::collections::{HashMap, HashSet, VecDeque};

use wavetap_core::Pc;

use super::Dataflow;
use super::dataflow::Budget;
use crate::{Class, RegisterSet};

const MOST_STEPS: u32 = 1 << 14;

/// The instructions at the other end of one instruction's registers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Links {
    /// The nearest first.
    pub found: Vec<Link>,
    /// False if a path was given up: at a call or a return, at an instruction that is not understood,
    /// or after 16,384 instructions.
    pub is_complete: bool,
}

/// One instruction that a value comes from or goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Where it is.
    pub pc: Pc,
    /// The fewest steps from the writer to the reader: 1 if one follows the other.
    pub distance: u32,
    /// Whether that shortest path starts another iteration of a loop.
    pub crosses_back_edge: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    ToReaders,
    ToWriters,
}

/// How far a path has come, and the registers that it still looks for.
#[derive(Clone, Copy)]
struct Trail {
    index: usize,
    distance: u32,
    crosses_back_edge: bool,
    registers: RegisterSet,
}

impl Dataflow<'_> {
    /// On each path from `pc`, the first instruction that reads any of what it wrote.
    pub fn first_uses(&self, pc: Pc) -> Links {
        self.links(pc, Direction::ToReaders, u32::MAX).unwrap_or_default()
    }

    /// On each path to `pc`, the last writer of each register that it reads, implicit ones too.
    ///
    /// After a write to part of a register, the writer of the rest is found as well.
    pub fn producers(&self, pc: Pc) -> Links {
        self.producers_within(pc, u32::MAX)
    }

    /// Those [`producers`](Self::producers) that are at most `distance` steps away. This is much quicker, as
    /// the writers of `exec` and of a loop's constants are far off.
    pub fn producers_within(&self, pc: Pc, distance: u32) -> Links {
        self.links(pc, Direction::ToWriters, distance).unwrap_or_default()
    }

    fn links(&self, pc: Pc, direction: Direction, farthest: u32) -> Option<Links> {
        let index = self.graph.index_of(pc)?;
        let own = self.effects(index).registers?;
        let registers = if direction == Direction::ToReaders { own.writes } else { own.reads };
        let mut links = Links { found: Vec::new(), is_complete: true };
        let mut open = VecDeque::new();
        links.is_complete &= self.go_on(
            Trail { index, distance: 0, crosses_back_edge: false, registers },
            direction,
            &mut open,
        );

        let mut budget = Budget(MOST_STEPS);
        let mut searched: HashMap<usize, RegisterSet> = HashMap::new();
        let mut linked = HashSet::new();
        while let Some(mut trail) = open.pop_front() {
            let Trail { index, distance, crosses_back_edge, .. } = trail;
            if self.graph.starts_block(index) || self.graph.ends_block(index) {
                let searched = searched.entry(index).or_default();
                trail.registers -= *searched;
                *searched |= trail.registers;
            }
            if trail.registers.is_empty() {
                continue;
            }
            if distance > farthest || !budget.spend() {
                return Some(Links { is_complete: false, ..links });
            }
            let effects = self.effects(index);
            let Some(other) = effects.registers else {
                links.is_complete = false;
                continue;
            };
            let touched = if direction == Direction::ToReaders { other.reads } else { other.writes };
            if touched.intersects(trail.registers) {
                if linked.insert(index) {
                    links.found.push(Link { pc: self.pc(index), distance, crosses_back_edge });
                }
                if direction == Direction::ToReaders {
                    continue;
                }
            }
            trail.registers -= other.writes - other.partial;
            links.is_complete &= trail.registers.is_empty()
                || (effects.class != Class::Call && self.go_on(trail, direction, &mut open));
        }
        Some(links)
    }

    /// Queues the next steps of a trail, and says whether those are all the ways on.
    fn go_on(&self, trail: Trail, direction: Direction, open: &mut VecDeque<Trail>) -> bool {
        let (graph, here) = (&self.graph, trail.index);
        let step = |index, is_back_edge| Trail {
            index,
            distance: trail.distance + 1,
            crosses_back_edge: trail.crosses_back_edge || is_back_edge,
            ..trail
        };
        if direction == Direction::ToReaders {
            open.extend(graph.successors(here).map(|next| step(next, graph.is_back_edge(here, next))));
            !graph.leaves_at(here)
        } else {
            open.extend(graph.predecessors(here).map(|last| step(last, graph.is_back_edge(last, here))));
            !graph.enters_at(here)
        }
    }
}
