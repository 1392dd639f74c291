//! Follows one wave through the program, a line for each of its instructions.

use std::collections::VecDeque;

use wavetap_core::Cycle;

use super::access::{Access, NeedsTurn};
use super::graph::Graph;
use super::hidden_waits::{self, HiddenWaits};
use super::line::{Categories, Kind};
use super::resync::{self, Horizon, Outcome};
use crate::batch::{Anchor, Clue};
use crate::{Category, Gap, Instruction, LineId, Wave};

/// How many lines in a row may turn out to have left no token.
pub const MOST_PASSED_OVER: u32 = 4;
/// A wave that keeps leaving its code where no loss is marked has the wrong code, and is looked for no more.
const MOST_MISFITS: u32 = 4;

/// What a wave's walk keeps from one piece to the next.
#[derive(Default)]
pub struct Walk {
    /// The line that the next instruction should be. `None` until the next anchor once the way is lost.
    cursor: Option<LineId>,
    /// The trace itself gave the cursor.
    anchored: bool,
    passed_over: u32,
    /// How many of the wave's instructions are behind it.
    walked: u64,
    /// How many more are, in a piece that it has yet to finish.
    index: usize,
    pub unmatched: u64,
    /// The last instruction of the pieces before.
    pub previous: Option<Instruction>,
    pub hidden_waits: HiddenWaits,
    /// Set while the wave's place could be found by a search.
    lost: Option<Lost>,
    misfits: u32,
}

/// The start of a gap.
#[derive(Clone, Copy)]
struct Lost {
    /// The time of its first instruction, once that has come.
    from: Option<Cycle>,
    /// The wave's unmatched instructions before it.
    unmatched: u64,
}

/// The instructions at hand, and what lies around them.
pub struct Stretch<'a> {
    pub instructions: &'a mut [Instruction],
    pub wave: &'a Wave,
    /// Set if no more instructions follow: when the wave ended, or 0 if it is not complete.
    pub wave_end: Option<Cycle>,
}

enum Progress {
    /// So many instructions are done with.
    Took(usize),
    /// The rule needs instructions of the next piece.
    Starved,
}

impl Walk {
    /// Gives instructions their lines, and uses up their anchors. Returns how many it is done with.
    ///
    /// If it needs its turn, it goes on from the same place when it is called again.
    pub fn run(
        &mut self,
        access: &mut Access<'_>,
        stretch: &mut Stretch<'_>,
        anchors: &mut VecDeque<Anchor>,
    ) -> Result<usize, NeedsTurn> {
        let length = stretch.instructions.len();
        while self.index < length {
            let mut limit = length;
            while let Some(anchor) = anchors.front() {
                let position = anchor.index.saturating_sub(self.walked).min(length as u64) as usize;
                if position > self.index {
                    limit = position;
                    break;
                }
                self.take_clue(anchor.clue, access)?;
                anchors.pop_front();
            }
            while self.index < limit {
                self.index += self.match_plain(access.graph(), &mut stretch.instructions[self.index..limit]);
                if self.index < limit {
                    match self.match_with_care(access, stretch, self.index..limit)? {
                        Progress::Took(count) => self.index += count,
                        Progress::Starved => return Ok(self.index),
                    }
                }
            }
        }
        Ok(length)
    }

    /// Leaves the piece, of which so many instructions are done with.
    pub fn end_piece(&mut self, done: usize) {
        (self.walked, self.index) = (self.walked + done as u64, 0);
    }

    fn take_clue(&mut self, clue: Clue, access: &mut Access<'_>) -> Result<(), NeedsTurn> {
        match clue {
            Clue::At(pc) => (self.cursor, self.anchored, self.lost) = (access.line_from(pc)?, true, None),
            // If the line before did write the PC, it has no successor, and the cursor is gone already.
            Clue::Awaited => {}
            Clue::Lost => self.open_gap(),
        }
        Ok(())
    }

    /// Nearly all instructions are matched here. Returns how many.
    #[inline]
    fn match_plain(&mut self, graph: &Graph, instructions: &mut [Instruction]) -> usize {
        let (mut cursor, mut count) = (self.cursor, 0);
        while let Some(first) = cursor {
            let ahead = &graph.straight[first.index()..];
            let straight = match graph.has_scaled_matrix {
                true => match_scaled(ahead, instructions, count),
                false => match_straight(ahead, &mut instructions[count..]),
            };
            let Some(&(_, line)) = ahead.get(straight) else { break };
            (cursor, count) = (line, count + straight);

            let step = &graph.steps[first.index() + straight];
            match instructions.get_mut(count) {
                Some(instruction) if step.plain.contains(instruction.category) => instruction.line = line,
                _ => break,
            }
            cursor = step.links[usize::from(instructions[count].category == Category::Jump)];
            count += 1;
        }
        if count > 0 {
            (self.cursor, self.anchored, self.passed_over) = (cursor, false, 0);
        }
        count
    }

    fn match_with_care(
        &mut self,
        access: &mut Access<'_>,
        stretch: &mut Stretch<'_>,
        until_anchor: std::ops::Range<usize>,
    ) -> Result<Progress, NeedsTurn> {
        let index = until_anchor.start;
        let category = stretch.instructions[index].category;
        let Some(line) = self.cursor else {
            return self.go_without_line(access, stretch, until_anchor);
        };
        if category == Category::Context {
            return Ok(Progress::Took(1));
        }
        let Some(kind) = access.graph().kind(line) else {
            access.note_missing_code(line)?;
            self.cursor = None;
            return Ok(Progress::Took(0));
        };
        if !access.graph().is_linked(line) {
            access.learner()?.link(line);
            return Ok(Progress::Took(0));
        }

        let may_be_hidden =
            kind == Kind::BarrierWait && access.graph().rules().hides_barrier_waits && !self.anchored;
        let needed =
            if may_be_hidden && category == Category::Immediate { hidden_waits::LOOK_AHEAD } else { 2 };
        if stretch.wave_end.is_none() && stretch.instructions.len() - index < needed {
            return Ok(Progress::Starved);
        }
        if may_be_hidden && hidden_waits::is_hidden(access, line, &stretch.instructions[index..])? {
            self.hidden_waits.note(index, line);
            self.cursor = access.graph().successor(line, Category::Immediate);
            return Ok(Progress::Took(0));
        }
        if kind.categories().contains(&category) || (self.anchored && category != Category::Pending) {
            let count = self.correct_timing(access.graph(), kind, stretch, index);
            return Ok(self.accept(access.graph(), line, &mut stretch.instructions[index..index + count]));
        }
        if let Some(progress) = self.recover(access.graph(), line, kind, &mut stretch.instructions[index..]) {
            return Ok(progress);
        }
        access.note_misfit(line)?;
        self.misfits += 1;
        self.open_gap();
        Ok(Progress::Took(0))
    }

    /// Returns how many tokens the line has left.
    fn correct_timing(&self, graph: &Graph, kind: Kind, stretch: &mut Stretch<'_>, index: usize) -> usize {
        let previous = index.checked_sub(1).map(|before| stretch.instructions[before]).or(self.previous);
        let next = stretch.instructions.get(index + 1).copied();
        let (instruction, rules) = (&mut stretch.instructions[index], graph.rules());
        match (kind, instruction.category) {
            (Kind::Barrier, Category::Message) if rules.gfx9 => {
                return 1 + usize::from(next.is_some_and(|next| next.category == Category::Immediate));
            }
            (Kind::Move64, Category::Valu) if rules.slow_move64 && !self.anchored => {
                instruction.duration = instruction.duration.max((instruction.stall as i32).wrapping_add(2));
            }
            (Kind::ScaledMatrix, Category::Valu) if rules.gfx9 && !self.anchored => {
                let before = previous.map_or(stretch.wave.begin, |previous| previous.end());
                let after = next.map(|next| next.time).or(stretch.wave_end).unwrap_or_default();
                widen_scaled_matrix(instruction, before, after);
            }
            _ => {}
        }
        1
    }

    fn accept(&mut self, graph: &Graph, line: LineId, tokens: &mut [Instruction]) -> Progress {
        for instruction in &mut *tokens {
            instruction.line = Some(line);
            self.cursor = graph.successor(line, instruction.category);
        }
        (self.anchored, self.passed_over) = (false, 0);
        Progress::Took(tokens.len())
    }

    /// The first instruction does not fit the line. A few known habits of the hardware can explain that.
    #[cold]
    fn recover(
        &mut self,
        graph: &Graph,
        line: LineId,
        kind: Kind,
        instructions: &mut [Instruction],
    ) -> Option<Progress> {
        let (category, gfx9) = (instructions[0].category, graph.rules().gfx9);
        let following = graph.successor(line, Category::None);
        let is_usual =
            |kind: Kind, category| kind.categories().first() == Some(&category) && kind != Kind::Branch;
        if let [first, second, ..] = instructions
            && gfx9
            && is_usual(kind, second.category)
            && following.and_then(|id| graph.kind(id)).is_some_and(|kind| is_usual(kind, category))
        {
            std::mem::swap(first, second);
            return Some(Progress::Took(0));
        }
        if !gfx9 && category == Category::Immediate && kind.can_be_skipped() {
            return Some(self.accept(graph, line, &mut instructions[..1]));
        }
        if kind.may_leave_no_token() && category != Category::Pending && self.passed_over < MOST_PASSED_OVER {
            self.passed_over += 1;
            self.cursor = following;
            return Some(Progress::Took(0));
        }
        None
    }

    fn open_gap(&mut self) {
        self.cursor = None;
        self.lost.get_or_insert(Lost { from: None, unmatched: self.unmatched });
    }

    /// Leaves instructions unmatched, up to the next anchor or to where a search finds the wave again.
    #[cold]
    fn go_without_line(
        &mut self,
        access: &mut Access<'_>,
        stretch: &mut Stretch<'_>,
        until_anchor: std::ops::Range<usize>,
    ) -> Result<Progress, NeedsTurn> {
        let reaches_end = until_anchor.end == stretch.instructions.len();
        let ahead = &stretch.instructions[until_anchor];
        let entry = stretch.wave.entry.filter(|_| self.misfits <= MOST_MISFITS && access.resynchronises());
        let (Some(lost), Some(entry)) = (&mut self.lost, entry) else {
            return Ok(self.leave_unmatched(ahead));
        };
        let Some(entry) = access.line_from(entry)? else { return Ok(self.leave_unmatched(ahead)) };
        let Some(from) = lost.from else {
            lost.from = Some(ahead[0].time);
            return Ok(self.leave_unmatched(&ahead[..resync::SUSPECT.min(ahead.len())]));
        };
        let horizon = match stretch.wave_end {
            _ if ahead.len() > resync::LOOK_AHEAD => Horizon::Open,
            None if reaches_end => return Ok(Progress::Starved),
            Some(end) if reaches_end && end != Cycle(0) => Horizon::WaveEnd,
            _ => Horizon::Closed,
        };
        let (ahead, unmatched_before) = (&ahead[..ahead.len().min(resync::LOOK_AHEAD)], lost.unmatched);
        let (known, code) = access.turn()?;
        Ok(match known.search(code, entry, ahead, horizon) {
            Outcome::Unknown(count) => self.leave_unmatched(&ahead[..count]),
            Outcome::Found(index, line) => {
                let progress = self.leave_unmatched(&ahead[..index]);
                (self.cursor, self.lost, self.anchored, self.passed_over) = (Some(line), None, false, 0);
                let instructions = self.unmatched - unmatched_before;
                known.note_gap(Gap { wave: stretch.wave.id, from, to: ahead[index].time, instructions });
                progress
            }
        })
    }

    fn leave_unmatched(&mut self, instructions: &[Instruction]) -> Progress {
        let counted = instructions.iter().filter(|instruction| instruction.category != Category::Context);
        self.unmatched += counted.count() as u64;
        Progress::Took(instructions.len())
    }

    /// Whether a wave that has ended with these instructions still had code to run.
    pub fn is_in_mid_code(&self, access: &mut Access<'_>, last: &[Instruction]) -> Result<bool, NeedsTurn> {
        let last = last.last().or(self.previous.as_ref());
        let mut cursor = self.cursor.filter(|_| last.is_some_and(|last| last.category != Category::Context));
        // The last few instructions may leave no token, or have it come behind the end.
        for _ in 0..=MOST_PASSED_OVER {
            let Some((line, kind)) = cursor.and_then(|line| Some((line, access.graph().kind(line)?))) else {
                return Ok(false);
            };
            if !kind.categories().contains(&Category::Immediate) {
                return Ok(true);
            }
            cursor = access.successor(line, Category::None)?;
        }
        Ok(cursor.is_some())
    }
}

/// Lines are numbered as they are reached, so code without branches lies in order and needs no links.
#[inline(never)]
fn match_straight(lines: &[(Categories, Option<LineId>)], instructions: &mut [Instruction]) -> usize {
    let length = lines.len().min(instructions.len());
    let misfit = lines.iter().zip(instructions).position(|(&(categories, line), instruction)| {
        let fits = categories.contains(instruction.category);
        if fits {
            instruction.line = line;
        }
        !fits
    });
    misfit.unwrap_or(length)
}

/// The same from `first` on, where lines may be scaled MFMAs. It takes those only between two of the instructions.
#[inline(never)]
fn match_scaled(
    lines: &[(Categories, Option<LineId>)],
    instructions: &mut [Instruction],
    first: usize,
) -> usize {
    let length = lines.len().min(instructions.len() - first);
    for (index, &(categories, line)) in (first..).zip(&lines[..length]) {
        if !categories.contains(instructions[index].category) {
            return index - first;
        }
        if categories.is_scaled() {
            let Some([before, scaled, after]) = instructions.get_mut(index.wrapping_sub(1)..index + 2) else {
                return index - first;
            };
            widen_scaled_matrix(scaled, before.end(), after.time);
        }
        instructions[index].line = line;
    }
    length
}

/// Gives a scaled MFMA the beats of its other half, as far as its neighbours leave room.
fn widen_scaled_matrix(instruction: &mut Instruction, before: Cycle, after: Cycle) {
    let starts_earlier = instruction.time > before;
    if starts_earlier {
        instruction.time = instruction.time - 4;
        instruction.duration = instruction.duration.wrapping_add(4);
    }
    if if starts_earlier { instruction.end() < after } else { instruction.end() + 4 <= after } {
        instruction.duration = instruction.duration.wrapping_add(4);
    }
}
