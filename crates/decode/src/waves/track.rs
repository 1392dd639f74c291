//! One traced wave, while its tokens arrive.

use std::mem;

use wavetap_core::{Cycle, Pc};

use super::HandOn;
use super::timeline::Timeline;
use crate::batch::{Anchor, Clue, Lists, Piece, SlotBatch};
use crate::engine::Launch;
use crate::scan::Turn;
use crate::wave::earliest_time;
use crate::{Category, Instruction, Wave, WaveEnd};

/// Later tokens change only the last few instructions, so this many stay behind when a piece is handed on.
const HELD: usize = 32;
/// A wave that waits this long for a token that settles an instruction will not get it.
const MOST_HELD: usize = 4096;

/// Until the end of its first round, a wave's id is this plus the turn in which it began.
pub const UNNUMBERED: u64 = 1 << 63;

pub struct Track {
    pub instructions: Vec<Instruction>,
    pub timeline: Timeline,
    pub contexts: u8,
    /// How many instructions have been handed on.
    pub handed_on: u64,
    wave: Wave,
    anchors: Vec<Anchor>,
    /// How many anchors at the end of the list still await their PC.
    awaited: usize,
    ever_anchored: bool,
    announced: bool,
}

impl Track {
    pub fn new(launch: Launch, turn: Turn, keeps_spans: bool, batch: &mut SlotBatch) -> Self {
        let Lists { instructions, spans, mut anchors } = batch.empty_lists();
        anchors.extend(launch.entry.map(|pc| Anchor { index: 0, clue: Clue::At(pc) }));
        let wave = Wave {
            id: UNNUMBERED + u64::from(turn),
            place: launch.place,
            begin: launch.time,
            entry: launch.entry,
            dispatcher: launch.pipe.me * 16 + launch.pipe.pipe,
            workgroup: launch.workgroup,
            cluster: launch.cluster,
        };
        Self {
            instructions,
            timeline: Timeline::new(launch.time, keeps_spans, spans),
            contexts: 0,
            handed_on: 0,
            wave,
            anchors,
            awaited: 0,
            ever_anchored: launch.entry.is_some(),
            announced: false,
        }
    }

    pub fn id_mut(&mut self) -> &mut u64 {
        &mut self.wave.id
    }

    #[inline(always)]
    pub fn push(&mut self, category: Category, time: Cycle, stall: i64, duration: i64) {
        self.instructions.push(Instruction {
            time,
            duration: duration as i32,
            stall: stall as u32,
            line: None,
            category,
        });
    }

    pub fn last_of(&mut self, category: Category) -> Option<&mut Instruction> {
        self.instructions.last_mut().filter(|last| last.category == category)
    }

    /// A later token will give the PC of the instruction at this place in the list.
    pub fn await_pc(&mut self, position: usize) {
        self.anchor(position, Clue::Awaited);
        self.awaited += 1;
    }

    pub fn lose_pc(&mut self, position: usize) {
        self.anchor(position, Clue::Lost);
        self.awaited = 0;
    }

    pub fn learn_pc(&mut self, pc: Pc) {
        if self.awaited > 0 {
            let oldest = self.anchors.len() - self.awaited;
            self.anchors[oldest].clue = Clue::At(pc);
            self.awaited -= 1;
        } else if self.ever_anchored {
            self.anchor(self.instructions.len(), Clue::At(pc));
        }
    }

    fn anchor(&mut self, position: usize, clue: Clue) {
        let anchor = Anchor { index: self.handed_on + position as u64, clue };
        self.ever_anchored = true;
        // Only the last clue for an instruction counts, and a flood of them must not pile up.
        if self.anchors.len() > MOST_HELD && self.anchors.pop_if(|last| last.index >= anchor.index).is_some()
        {
            self.awaited = self.awaited.saturating_sub(1);
        }
        self.anchors.push(anchor);
    }

    /// Whether a load marker could yet say which code object the wave is in.
    pub fn lacks_code_object(&self) -> bool {
        self.wave.entry.is_some_and(|entry| entry.code_object == 0)
    }

    /// Nothing that the wave has yet to hand on is older.
    pub fn held_since(&self) -> Cycle {
        let first = earliest_time(&self.instructions)
            .map_or(self.timeline.mark, |first| first.min(self.timeline.mark));
        if self.announced { first } else { first.min(self.wave.begin) }
    }

    /// Hands on the settled instructions, if there are enough of them. The first unsettled is `unsettled`.
    pub fn hand_on(&mut self, unsettled: usize, to: &mut HandOn<'_>) {
        let first_awaited = self.anchors.get(self.anchors.len() - self.awaited).map(|anchor| anchor.index);
        let undecided =
            first_awaited.map_or(usize::MAX, |index| index.saturating_sub(self.handed_on) as usize);
        let length = self.instructions.len();
        let count = unsettled.min(undecided).saturating_sub(HELD).max(length.saturating_sub(MOST_HELD));
        let spans = self.timeline.spans.len().saturating_sub(2 * HELD);
        let least = to.least_instructions;
        if !to.allows(self) || (count.max(spans) < least.max(1) && (self.announced || least > 0)) {
            return;
        }

        self.handed_on += count as u64;
        let anchors = self.anchors.iter().take_while(|anchor| anchor.index < self.handed_on).count();
        let mut lists = to.batch.empty_lists();
        split_front(&mut self.instructions, count, &mut lists.instructions);
        split_front(&mut self.timeline.spans, spans, &mut lists.spans);
        split_front(&mut self.anchors, anchors, &mut lists.anchors);
        self.awaited = self.awaited.min(self.anchors.len());
        self.emit(lists, None, to.round_end, to);
    }

    /// Hands on the rest. `end` is the wave's last known moment.
    pub fn finish(mut self, end: Cycle, complete: bool, turn: Turn, to: &mut HandOn<'_>) {
        self.timeline.write_to_mark();
        let last_end =
            self.instructions.iter().rev().take(HELD).map(|instruction| instruction.end() + 4).max();
        let time = if complete { end } else { end.max(last_end.unwrap_or(self.wave.begin)) };
        let lists = Lists {
            instructions: mem::take(&mut self.instructions),
            spans: mem::take(&mut self.timeline.spans),
            anchors: mem::take(&mut self.anchors),
        };
        self.emit(lists, Some(WaveEnd { time, complete, contexts: self.contexts, unmatched: 0 }), turn, to);
    }

    fn emit(&mut self, mut lists: Lists, end: Option<WaveEnd>, closed: Turn, to: &mut HandOn<'_>) {
        let is_first = !mem::replace(&mut self.announced, true);
        if is_first {
            self.wave.entry = self.wave.entry.map(|pc| to.code.resolve_late(pc));
        }
        for anchor in &mut lists.anchors {
            if let Clue::At(pc) = &mut anchor.clue {
                *pc = to.code.resolve_late(*pc);
            }
        }
        to.batch.pieces.push(Piece { wave: self.wave, lists, inferred: Vec::new(), end, closed, is_first });
    }
}

/// Moves the first `count` items into the empty list `front`, copying only the few that stay.
fn split_front<T: Copy>(list: &mut Vec<T>, count: usize, front: &mut Vec<T>) {
    mem::swap(list, front);
    list.extend_from_slice(&front[count..]);
    front.truncate(count);
}
