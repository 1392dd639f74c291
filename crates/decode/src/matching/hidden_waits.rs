//! On gfx12 an `s_barrier_wait` leaves a token only sometimes. The others are found here and filled in.

use std::collections::VecDeque;

use wavetap_core::Cycle;

use super::access::{Access, NeedsTurn};
use super::line::Kind;
use crate::{Category, Instruction, LineId, Span, WaveState};

/// How many instructions may be needed to tell.
pub const LOOK_AHEAD: usize = 48;
/// How many further barrier waits among those are tried both ways.
const MOST_BRANCHINGS: u32 = 4;

/// Whether the instructions fit the program at least as well if the wait at `line` left no token.
pub fn is_hidden(
    access: &mut Access<'_>,
    line: LineId,
    instructions: &[Instruction],
) -> Result<bool, NeedsTurn> {
    let [first, rest @ ..] = &instructions[..instructions.len().min(LOOK_AHEAD)] else { return Ok(true) };
    if !matches!(first.category, Category::Immediate) {
        return Ok(true);
    }
    let next = access.successor(line, Category::Immediate)?;
    let if_hidden = fitting(access, next, &instructions[..=rest.len()], MOST_BRANCHINGS)?;
    Ok(if_hidden > rest.len() || if_hidden > fitting(access, next, rest, MOST_BRANCHINGS)?)
}

/// How many of the instructions have the usual category of the lines from `cursor` on.
fn fitting(
    access: &mut Access<'_>,
    mut cursor: Option<LineId>,
    instructions: &[Instruction],
    branchings: u32,
) -> Result<usize, NeedsTurn> {
    for (count, instruction) in instructions.iter().enumerate() {
        let Some((line, kind)) = cursor.and_then(|line| Some((line, access.graph().kind(line)?))) else {
            return Ok(count);
        };
        cursor = access.successor(line, instruction.category)?;
        let fits = match (kind, instruction.category) {
            (Kind::BarrierWait, category) => {
                let Some(branchings) = branchings.checked_sub(1) else { return Ok(instructions.len()) };
                let if_hidden = count + fitting(access, cursor, &instructions[count..], branchings)?;
                if category != Category::Immediate || if_hidden == instructions.len() {
                    return Ok(if_hidden);
                }
                let if_shown = count + 1 + fitting(access, cursor, &instructions[count + 1..], branchings)?;
                return Ok(if_hidden.max(if_shown));
            }
            (Kind::Immediate | Kind::WaitCount, Category::Message)
            | (Kind::Message | Kind::End, Category::Immediate) => false,
            (kind, category) => kind.categories().contains(&category),
        };
        if !fits {
            return Ok(count);
        }
    }
    Ok(instructions.len())
}

#[derive(Default)]
pub struct HiddenWaits {
    /// In the current piece: the instruction before which each lies, and its line.
    found: Vec<(usize, LineId)>,
    /// The start and end of those that the timeline does not show yet.
    unmarked: VecDeque<(Cycle, Cycle)>,
    /// Spans in which a wait that is yet to be found may lie, and the cycles of all spans before them.
    held: Vec<Span>,
    elapsed: i64,
}

impl HiddenWaits {
    pub fn note(&mut self, index: usize, line: LineId) {
        if self.found.last().is_none_or(|&(last, _)| last != index) {
            self.found.push((index, line));
        }
    }

    /// Puts each wait that was found between its neighbours, where it takes up the time between them.
    /// Their indices go to `inferred`.
    pub fn insert(
        &mut self,
        instructions: &mut Vec<Instruction>,
        previous: Option<Instruction>,
        marks_timeline: bool,
        inferred: &mut Vec<u32>,
    ) {
        self.found.retain(|&(index, _)| index < instructions.len() && (index > 0 || previous.is_some()));
        inferred.extend(
            self.found.iter().enumerate().map(|(earlier_waits, (index, _))| (index + earlier_waits) as u32),
        );
        let (first_new, mut unmoved) = (self.unmarked.len(), instructions.len());
        instructions.resize(unmoved + self.found.len(), Instruction::default());
        for (earlier_waits, (index, line)) in self.found.drain(..).enumerate().rev() {
            let before = index.checked_sub(1).map(|before| instructions[before]).or(previous);
            let (start, next) = (before.unwrap_or_default().end(), &mut instructions[index]);
            if next.time == start && next.duration > 1 {
                (next.time, next.duration) = (start + 1, next.duration - 1);
            }
            let end = next.time;
            instructions.copy_within(index..unmoved, index + earlier_waits + 1);
            instructions[index + earlier_waits] = Instruction {
                time: start,
                duration: (end - start) as i32,
                stall: 0,
                line: Some(line),
                category: Category::Immediate,
            };
            unmoved = index;
            if marks_timeline {
                self.unmarked.insert(first_new, (start, end));
            }
        }
    }

    /// Cuts the waits into `spans`, and holds back those that end after `certain_until`.
    pub fn mark(&mut self, spans: &mut Vec<Span>, wave_begin: Cycle, certain_until: Cycle) {
        if self.held.is_empty() && self.unmarked.is_empty() {
            let elapsed = spans.iter().fold(self.elapsed, |sum, span| sum.wrapping_add(span.duration.into()));
            if wave_begin + elapsed <= certain_until {
                return self.elapsed = elapsed;
            }
        }
        self.held.append(spans);
        let (mut reached, mut copied, mut count) = (wave_begin + self.elapsed, 0, 0);
        let is_final = certain_until == Cycle(i64::MAX);
        loop {
            let next_wait =
                self.unmarked.front().map_or(certain_until, |&(start, _)| start.min(certain_until));
            let last = self.held.len().saturating_sub(is_final.into());
            for span in &self.held[count..last.max(count)] {
                if reached + span.duration.into() > next_wait {
                    break;
                }
                (reached, count) = (reached + span.duration.into(), count + 1);
            }
            let Some(span) = self.held.get_mut(count) else { break };
            let span_end = reached + span.duration.into();
            let Some((start, end)) = self.unmarked.pop_front_if(|_| span_end <= certain_until) else { break };
            if reached <= start && end <= span_end {
                let before = Span { duration: (start - reached) as i32, ..*span };
                span.duration = (span_end - end) as i32;
                spans.extend_from_slice(&self.held[copied..count]);
                spans.extend([before, Span { state: WaveState::Waiting, duration: (end - start) as i32 }]);
                (reached, copied) = (end, count);
            }
        }
        let count = if is_final { self.held.len() } else { count };
        spans.extend_from_slice(&self.held[copied..count]);
        self.held.drain(..count);
        self.elapsed = reached - wave_begin;
    }
}
