//! Finds a wave's place in the code again, after tokens were lost.
//!
//! Every line that the kernel can reach is tried against the instructions that follow, all at once. A line is
//! accepted only if it is the one reading left, and then goes on fitting.

use std::collections::{HashMap, HashSet};

use super::graph::Learner;
use super::line::Kind;
use super::walk::MOST_PASSED_OVER;
use crate::{Category, Instruction, LineId};

/// The instructions that a search wants to see.
pub const LOOK_AHEAD: usize = 4096;
/// Bytes that are out of step make a few false tokens before they fall into step again.
pub const SUSPECT: usize = 8;
/// The one reading must fit so many further instructions, unless the wave's end bears it out first.
const CONFIRMING: usize = 256;
/// The same, where the instructions stop short of the wave's end.
const FEWEST_CONFIRMING: usize = 32;
const MOST_LINES: usize = 1 << 18;
/// The readings that may be tried in a trace, and for each of its instructions. Wrong code never fits, and must
/// not make decoding slow.
const FIRST_ALLOWANCE: u64 = 1 << 24;
const ALLOWANCE_PER_INSTRUCTION: u64 = 4;

/// The line that a wave would be at now, and the one at which this reading began, unless several lead here.
type Reading = (LineId, Option<LineId>);

#[derive(Default)]
pub struct Search {
    /// The lines that can be reached from each entry point.
    reachable: HashMap<LineId, Vec<LineId>>,
    tried: u64,
}

/// How the instructions that a search gets come to an end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Horizon {
    /// More follow.
    Open,
    /// The trace ends, or has its next clue.
    Closed,
    /// The wave ends.
    WaveEnd,
}

pub enum Outcome {
    /// The instruction of this index is at this line.
    Found(usize, LineId),
    /// So many instructions, at least one, have no certain line.
    Unknown(usize),
}

impl Search {
    /// `decoded` counts the trace's instructions so far.
    pub fn find(
        &mut self,
        learner: &mut Learner<'_>,
        entry: LineId,
        instructions: &[Instruction],
        horizon: Horizon,
        decoded: u64,
    ) -> Outcome {
        let allowance = FIRST_ALLOWANCE.saturating_add(decoded.saturating_mul(ALLOWANCE_PER_INSTRUCTION));
        let lines = self.reachable.entry(entry).or_insert_with(|| {
            let lines = if self.tried < allowance { reachable_from(learner, entry) } else { Vec::new() };
            self.tried += lines.len() as u64;
            lines
        });
        if self.tried >= allowance || lines.is_empty() {
            return Outcome::Unknown(instructions.len());
        }
        let mut readings: Vec<Reading> = lines.iter().map(|&line| (line, Some(line))).collect();
        let (mut start, mut next) = (0, Vec::new());
        // The index from which all readings have had one origin, and that origin.
        let mut agreed: Option<(usize, LineId)> = None;
        for (index, instruction) in instructions.iter().enumerate() {
            match instruction.category {
                Category::Context => continue,
                Category::Pending => break,
                _ => self.tried += readings.len() as u64,
            }
            let mut ended = Vec::new();
            for &(line, origin) in &readings {
                advance(learner, line, instruction.category, |kind, to| match to {
                    Some(to) => next.push((to, origin)),
                    None if kind == Kind::End => ended.push(origin),
                    None => {}
                });
            }
            let is_last = index + 1 == instructions.len();
            if let ([Some(origin)], true) = (&ended[..], is_last && horizon == Horizon::WaveEnd)
                && index - start >= SUSPECT
            {
                return Outcome::Found(start, *origin);
            }
            if is_last && horizon == Horizon::Closed {
                break;
            }
            merge(&mut next);
            readings = std::mem::take(&mut next);
            let Some(&(_, first)) = readings.first().filter(|_| self.tried < allowance) else {
                return Outcome::Unknown(index + 1);
            };
            match (readings.iter().all(|&(_, origin)| origin == first), first) {
                (true, Some(origin)) if index - agreed.get_or_insert((index, origin)).0 >= CONFIRMING => {
                    return Outcome::Found(start, origin);
                }
                // Several starts have run together, so only what comes from here on can be told.
                (true, None) => {
                    readings.iter_mut().for_each(|(line, origin)| *origin = Some(*line));
                    (start, agreed) = (index + 1, None);
                }
                _ => {}
            }
        }
        let known =
            instructions.iter().take_while(|instruction| instruction.category != Category::Pending).count();
        match agreed {
            Some((since, origin)) if known - since > FEWEST_CONFIRMING => Outcome::Found(start, origin),
            _ if known < instructions.len() => Outcome::Unknown(known + 1),
            // The second half is tried again with what follows it.
            _ if horizon == Horizon::Open => Outcome::Unknown(instructions.len().div_ceil(2)),
            _ => Outcome::Unknown(instructions.len()),
        }
    }
}

/// Empty if there are too many.
fn reachable_from(learner: &mut Learner<'_>, entry: LineId) -> Vec<LineId> {
    let (mut lines, mut seen) = (vec![entry], HashSet::from([entry]));
    let mut visited = 0;
    while let Some(&line) = lines.get(visited) {
        if lines.len() > MOST_LINES {
            return Vec::new();
        }
        // A call comes back to the line behind it.
        let behind =
            if learner.graph.kind(line) == Some(Kind::WritesPc) { learner.following(line) } else { None };
        let onward =
            [learner.successor(line, Category::Next), learner.successor(line, Category::Jump), behind];
        lines.extend(onward.into_iter().flatten().filter(|&to| seen.insert(to)));
        visited += 1;
    }
    lines
}

/// Reports each way in which a wave at `line` could leave a token of this category: the kind of line that left it,
/// and where the wave would be next. It allows all that the walk does, but for swapped neighbours.
fn advance(
    learner: &mut Learner<'_>,
    mut line: LineId,
    category: Category,
    mut reach: impl FnMut(Kind, Option<LineId>),
) {
    let rules = learner.graph.rules();
    for _ in 0..=MOST_PASSED_OVER {
        let Some(kind) = learner.graph.kind(line) else { return };
        let fits = kind.categories().contains(&category);
        if fits || (!rules.gfx9 && category == Category::Immediate && kind.can_be_skipped()) {
            reach(kind, learner.successor(line, category));
        }
        if rules.gfx9 && kind == Kind::Barrier && category == Category::Message {
            reach(kind, Some(line));
        }
        let is_hidden = kind == Kind::BarrierWait && rules.hides_barrier_waits;
        let passes_over = is_hidden || (!fits && kind.may_leave_no_token());
        let Some(following) = learner.successor(line, Category::None).filter(|_| passes_over) else { return };
        line = following;
    }
}

/// Makes one reading of those at the same line.
fn merge(readings: &mut Vec<Reading>) {
    readings.sort_unstable_by_key(|(line, _)| line.index());
    readings.dedup_by(|(line, origin), (kept_line, kept_origin)| {
        if line == kept_line && origin != kept_origin {
            *kept_origin = None;
        }
        line == kept_line
    });
}
