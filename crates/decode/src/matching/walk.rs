//! Follows one wave through the program, a line for each of its instructions.

use wavetap_core::{Cycle, Pc};

use super::graph::Graph;
use super::hidden_waits::{self, HiddenWaits};
use super::line::{Categories, Code, Kind};
use super::resync::{self, Horizon, Outcome, Search};
use crate::batch::{Anchor, Clue};
use crate::{Category, Gap, Instruction, LineId, Summary, Wave};

/// How many lines in a row may turn out to have left no token.
pub const MOST_PASSED_OVER: u32 = 4;
/// A wave that keeps leaving its code where no loss is marked has the wrong code, and is looked for no more.
const MOST_MISFITS: u32 = 4;
const MOST_GAPS: usize = 256;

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
    pub search: Option<&'a mut Search>,
}

enum Progress {
    /// So many instructions are done with.
    Took(usize),
    /// The rule needs instructions of the next piece.
    Starved,
}

impl Walk {
    /// Gives instructions their lines, and uses up their anchors. Returns how many it is done with.
    pub fn run<C: Code>(
        &mut self,
        graph: &mut Graph<C>,
        stretch: &mut Stretch<'_>,
        anchors: &mut Vec<Anchor>,
        summary: &mut Summary,
    ) -> usize {
        let (mut index, mut anchors_used, length) = (0, 0, stretch.instructions.len());
        while index < length {
            let mut limit = length;
            for anchor in &anchors[anchors_used..] {
                let position = anchor.index.saturating_sub(self.walked).min(length as u64) as usize;
                if position > index {
                    limit = position;
                    break;
                }
                self.take_clue(anchor.clue, graph);
                anchors_used += 1;
            }
            while index < limit {
                index += self.match_plain(graph, &mut stretch.instructions[index..limit]);
                if index < limit {
                    match self.match_with_care(graph, stretch, index..limit, summary) {
                        Progress::Took(count) => index += count,
                        Progress::Starved => return self.pause(index, anchors, anchors_used),
                    }
                }
            }
        }
        self.pause(length, anchors, anchors_used)
    }

    fn pause(&mut self, walked: usize, anchors: &mut Vec<Anchor>, anchors_used: usize) -> usize {
        anchors.drain(..anchors_used);
        self.walked += walked as u64;
        walked
    }

    fn take_clue<C: Code>(&mut self, clue: Clue, graph: &mut Graph<C>) {
        match clue {
            Clue::At(pc) => (self.cursor, self.anchored, self.lost) = (graph.line_from(pc), true, None),
            // If the line before did write the PC, it has no successor, and the cursor is gone already.
            Clue::Awaited => {}
            Clue::Lost => self.open_gap(),
        }
    }

    /// Nearly all instructions are matched here. Returns how many.
    #[inline]
    fn match_plain<C>(&mut self, graph: &Graph<C>, instructions: &mut [Instruction]) -> usize {
        let (mut cursor, mut count) = (self.cursor, 0);
        while let Some(first) = cursor {
            let ahead = &graph.straight[first.index()..];
            let straight = match_straight(ahead, &mut instructions[count..]);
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

    fn match_with_care<C: Code>(
        &mut self,
        graph: &mut Graph<C>,
        stretch: &mut Stretch<'_>,
        until_anchor: std::ops::Range<usize>,
        summary: &mut Summary,
    ) -> Progress {
        let index = until_anchor.start;
        let category = stretch.instructions[index].category;
        let Some(line) = self.cursor else {
            return self.go_without_line(graph, stretch, until_anchor, summary);
        };
        if category == Category::Context {
            return Progress::Took(1);
        }
        let Some(kind) = graph.kind(line) else {
            note_missing_code(graph.listing.pc(line), summary);
            summary.first_unmatched.get_or_insert(graph.listing.pc(line));
            self.cursor = None;
            return Progress::Took(0);
        };
        if graph.link(line) {
            return Progress::Took(0);
        }

        let rules = graph.rules();
        let may_be_hidden = kind == Kind::BarrierWait && rules.hides_barrier_waits && !self.anchored;
        let needed =
            if may_be_hidden && category == Category::Immediate { hidden_waits::LOOK_AHEAD } else { 2 };
        if stretch.wave_end.is_none() && stretch.instructions.len() - index < needed {
            return Progress::Starved;
        }
        if may_be_hidden && hidden_waits::is_hidden(graph, line, &stretch.instructions[index..]) {
            self.hidden_waits.note(index, line);
            self.cursor = graph.successor(line, Category::Immediate);
            return Progress::Took(0);
        }
        if kind.categories().contains(&category) || (self.anchored && category != Category::Pending) {
            let count = self.correct_timing(graph, kind, stretch, index);
            return self.accept(graph, line, &mut stretch.instructions[index..index + count]);
        }
        self.recover(graph, line, kind, &mut stretch.instructions[index..], summary)
    }

    /// Returns how many tokens the line has left.
    fn correct_timing<C: Code>(
        &self,
        graph: &Graph<C>,
        kind: Kind,
        stretch: &mut Stretch<'_>,
        index: usize,
    ) -> usize {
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

    fn accept<C: Code>(
        &mut self,
        graph: &mut Graph<C>,
        line: LineId,
        tokens: &mut [Instruction],
    ) -> Progress {
        for instruction in &mut *tokens {
            instruction.line = Some(line);
            self.cursor = graph.successor(line, instruction.category);
        }
        (self.anchored, self.passed_over) = (false, 0);
        Progress::Took(tokens.len())
    }

    /// The first instruction does not fit the line. A few known habits of the hardware can explain that.
    #[cold]
    fn recover<C: Code>(
        &mut self,
        graph: &mut Graph<C>,
        line: LineId,
        kind: Kind,
        instructions: &mut [Instruction],
        summary: &mut Summary,
    ) -> Progress {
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
            return Progress::Took(0);
        }
        if !gfx9 && category == Category::Immediate && kind.can_be_skipped() {
            return self.accept(graph, line, &mut instructions[..1]);
        }
        if kind.may_leave_no_token() && category != Category::Pending && self.passed_over < MOST_PASSED_OVER {
            self.passed_over += 1;
            self.cursor = following;
            return Progress::Took(0);
        }
        summary.first_unmatched.get_or_insert(graph.listing.pc(line));
        self.misfits += 1;
        self.open_gap();
        Progress::Took(0)
    }

    fn open_gap(&mut self) {
        self.cursor = None;
        self.lost.get_or_insert(Lost { from: None, unmatched: self.unmatched });
    }

    /// Leaves instructions unmatched, up to the next anchor or to where a search finds the wave again.
    #[cold]
    fn go_without_line<C: Code>(
        &mut self,
        graph: &mut Graph<C>,
        stretch: &mut Stretch<'_>,
        until_anchor: std::ops::Range<usize>,
        summary: &mut Summary,
    ) -> Progress {
        let reaches_end = until_anchor.end == stretch.instructions.len();
        let ahead = &stretch.instructions[until_anchor];
        let entry = stretch.wave.entry.filter(|_| self.misfits <= MOST_MISFITS);
        let (Some(search), Some(lost), Some(entry)) = (&mut stretch.search, &mut self.lost, entry) else {
            return self.leave_unmatched(ahead);
        };
        let Some(entry) = graph.line_from(entry) else { return self.leave_unmatched(ahead) };
        let Some(from) = lost.from else {
            lost.from = Some(ahead[0].time);
            return self.leave_unmatched(&ahead[..resync::SUSPECT.min(ahead.len())]);
        };
        let horizon = match stretch.wave_end {
            _ if ahead.len() > resync::LOOK_AHEAD => Horizon::Open,
            None if reaches_end => return Progress::Starved,
            Some(end) if reaches_end && end != Cycle(0) => Horizon::WaveEnd,
            _ => Horizon::Closed,
        };
        let (ahead, unmatched_before) = (&ahead[..ahead.len().min(resync::LOOK_AHEAD)], lost.unmatched);
        match search.find(graph, entry, ahead, horizon, summary.instructions) {
            Outcome::Unknown(count) => self.leave_unmatched(&ahead[..count]),
            Outcome::Found(index, line) => {
                let progress = self.leave_unmatched(&ahead[..index]);
                (self.cursor, self.lost, self.anchored, self.passed_over) = (Some(line), None, false, 0);
                summary.gap_count += 1;
                if summary.gaps.len() < MOST_GAPS {
                    let instructions = self.unmatched - unmatched_before;
                    summary.gaps.push(Gap {
                        wave: stretch.wave.id,
                        from,
                        to: ahead[index].time,
                        instructions,
                    });
                }
                progress
            }
        }
    }

    fn leave_unmatched(&mut self, instructions: &[Instruction]) -> Progress {
        let counted = instructions.iter().filter(|instruction| instruction.category != Category::Context);
        self.unmatched += counted.count() as u64;
        Progress::Took(instructions.len())
    }

    /// Whether a wave that has ended still had code to run.
    pub fn is_in_mid_code<C: Code>(&self, graph: &mut Graph<C>) -> bool {
        let mut cursor =
            self.cursor.filter(|_| self.previous.is_some_and(|last| last.category != Category::Context));
        // The last few instructions may leave no token, or have it come behind the end.
        for _ in 0..=MOST_PASSED_OVER {
            let Some((line, kind)) = cursor.and_then(|line| Some((line, graph.kind(line)?))) else {
                return false;
            };
            if !kind.categories().contains(&Category::Immediate) {
                return true;
            }
            cursor = graph.successor(line, Category::None);
        }
        cursor.is_some()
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

fn note_missing_code(pc: Pc, summary: &mut Summary) {
    const MOST_NOTED: usize = 256;
    let noted = &mut summary.missing_code;
    if noted.len() < MOST_NOTED && noted.iter().all(|other| other.code_object != pc.code_object) {
        noted.push(pc);
    }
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
