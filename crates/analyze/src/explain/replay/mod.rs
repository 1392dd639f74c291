//! Gives each cycle of a wave its cause, replaying the wait counters on the way.

mod op;
mod queues;

use wavetap_core::Cycle;
use wavetap_decode::{Category, Instruction, LineId, Listing, Wave, WavePiece};
use wavetap_store::Program;

pub(super) use self::op::{Op, Role};
pub use self::queues::Awaited;
pub(super) use self::queues::Blame;
use self::queues::{Limits, Queues};
use super::Cause;
use super::hardware::Family;
use super::hardware::access::Traffic;

/// Rows below this are for instructions without a line, one for each [`Category`].
const UNMATCHED_ROWS: usize = 16;
/// About a day and a half. Capping the times of a corrupt trace keeps products and sums from overflowing.
const LAST_CYCLE: i64 = 1 << 48;

/// A time as an unsigned number of cycles.
#[inline]
pub(super) fn cycles(time: Cycle) -> u64 {
    time.0.clamp(0, LAST_CYCLE) as u64
}

/// The row of a line in tables that also have rows for unmatched instructions.
#[inline]
pub(super) fn row_of(line: LineId) -> usize {
    UNMATCHED_ROWS + line.index()
}

/// What [`WaveReplay`] needs to know of each line of one trace's listing.
#[derive(Debug)]
pub struct LineFacts<'p> {
    program: &'p Program,
    ops: Vec<Op>,
    timing: Timing,
}

/// The part of a [`Family`] that every step needs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timing {
    issue_cycles: u64,
    pub barrier_has_message: bool,
}

impl<'p> LineFacts<'p> {
    /// Facts about `program`, which are looked up as waves reach its lines.
    pub fn new(program: &'p Program) -> Self {
        let of_number = |number| Op::of_category(Category::from_number(number as u8).unwrap_or_default());
        let timing = Family::of(program.generation()).map(|family| Timing {
            issue_cycles: family.issue_cycles,
            barrier_has_message: family.barrier_has_message,
        });
        Self {
            program,
            ops: (0..=UNMATCHED_ROWS).map(of_number).collect(),
            timing: timing.unwrap_or_default(),
        }
    }

    /// Learns the lines that are new in `listing`.
    pub(super) fn update(&mut self, listing: &Listing) {
        for (_, pc) in listing.lines_from(self.known_lines()) {
            let op = self.program.instruction(pc).map(|operation| Op::of(self.program, &operation));
            self.ops.push(op.unwrap_or(Op::of_category(Category::None)));
        }
    }

    /// The index of the first line that has not been learnt.
    pub(super) fn known_lines(&self) -> usize {
        self.ops.len() - UNMATCHED_ROWS
    }

    pub(super) fn timing(&self) -> Timing {
        self.timing
    }

    pub(super) fn ops(&self) -> &[Op] {
        &self.ops
    }
}

/// The cycles of one executed instruction: `idle`, then `stall`, then `issue`, from `start` on.
///
/// The steps of a wave adjoin. Where instructions overlap, the earlier one keeps the cycles.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The instruction's line, if it has one.
    pub line: Option<LineId>,
    /// What the trace says of it. The time after a wave's last instruction is a step of [`Category::None`].
    pub category: Category,
    /// Where the step before it ended.
    pub start: Cycle,
    /// Cycles of [`Cause::Idle`].
    pub idle: u64,
    /// Cycles in which the instruction stalled or waited.
    pub stall: u64,
    /// Their cause.
    pub stall_cause: Cause,
    /// Cycles in which it issued. Waits, barriers and `s_nop` have none.
    pub issue: u64,
    /// Their cause.
    pub issue_cause: Cause,
    /// The cycles for which it keeps the matrix unit busy.
    pub matrix_cycles: u32,
    /// What it retired, by counter and then oldest first, if it is a wait or the end of the program.
    pub retired: &'a [Awaited],
    pub(super) row: usize,
    pub(super) role: &'a Role,
    pub(super) traffic: Traffic,
    /// When the instruction issued, which may be before `start`.
    pub(super) issued: u64,
    /// Its position among the wave's instructions.
    pub(super) ordinal: u64,
    /// Whether it is an execution of its own, unlike the second half of a gfx9 barrier.
    pub(super) is_hit: bool,
    pub(super) blame: Option<Blame>,
}

impl Step<'_> {
    #[inline]
    pub(super) fn stall_start(&self) -> u64 {
        self.start.0 as u64 + self.idle
    }

    #[inline]
    pub(super) fn issue_start(&self) -> u64 {
        self.stall_start() + self.stall
    }

    #[inline]
    pub(super) fn end(&self) -> u64 {
        self.issue_start() + self.issue
    }
}

/// Turns the pieces of one wave into [`Step`]s.
#[derive(Debug)]
pub struct WaveReplay {
    begin: u64,
    reached: u64,
    executed: u64,
    queues: Queues,
    /// The row of the last instruction, if that was a gfx9 message.
    after_message: Option<usize>,
    /// How long the last instruction may put the wave to sleep.
    sleep: u64,
}

impl WaveReplay {
    /// A replay from the wave's begin.
    pub fn new(wave: &Wave) -> Self {
        Self {
            begin: cycles(wave.begin),
            reached: cycles(wave.begin),
            executed: 0,
            queues: Queues::default(),
            after_message: None,
            sleep: 0,
        }
    }

    /// Calls `each` for every instruction of the wave's next piece, and for the time left after the last.
    #[inline]
    pub fn feed(
        &mut self,
        piece: &WavePiece<'_>,
        listing: &Listing,
        facts: &mut LineFacts<'_>,
        each: impl FnMut(&Step<'_>),
    ) {
        facts.update(listing);
        self.feed_known(piece, facts, each);
    }

    /// The same, where `facts` has learnt the piece's lines.
    #[inline]
    pub(super) fn feed_known(
        &mut self,
        piece: &WavePiece<'_>,
        facts: &LineFacts<'_>,
        mut each: impl FnMut(&Step<'_>),
    ) {
        let timing = facts.timing;
        let end = piece.end.map(|end| end.time);
        let limit = end.map_or(u64::MAX, cycles);
        let ends_program = |instruction: &Instruction| matches!(facts.op(instruction).1.role, Role::End);
        let has_rest = !piece.instructions.last().is_some_and(ends_program);
        let rest = end.filter(|_| has_rest).map(|time| Instruction { time, ..Instruction::default() });
        for instruction in piece.instructions.iter().chain(&rest) {
            let (row, op) = facts.op(instruction);
            each(&self.step(instruction, row, op, limit, timing));
        }
    }

    /// The end of the last step.
    pub(super) fn reached(&self) -> u64 {
        self.reached
    }

    pub(super) fn has_started(&self) -> bool {
        self.reached != self.begin || self.executed > 0
    }

    pub(super) fn executed(&self) -> u64 {
        self.executed
    }

    #[inline(always)]
    fn step<'a>(
        &'a mut self,
        instruction: &Instruction,
        row: usize,
        op: &'a Op,
        limit: u64,
        timing: Timing,
    ) -> Step<'a> {
        let mut step = self.timed(instruction, row, op, limit);
        self.after_previous(&mut step, timing);
        step.ordinal = self.executed;
        self.executed += u64::from(step.is_hit);
        match (&op.role, instruction.line) {
            (Role::Memory(requests), Some(line)) => {
                for &request in requests.iter().flatten() {
                    self.queues.push(request, line, step.issued, step.ordinal);
                }
            }
            (Role::Wait(limits), _) => {
                step.blame = self.queues.wait(limits, step.end());
                step.stall_cause = step.blame.map_or(step.stall_cause, |blame| blame.culprit.cause);
                step.retired = self.queues.retired();
            }
            (Role::End, _) => {
                self.end_program(&mut step, limit, timing);
                step.retired = self.queues.retired();
            }
            (&Role::Sleep(most), _) => self.sleep = most.into(),
            (Role::Unmatched, _) => self.queues.forget(),
            _ => {}
        }
        step
    }

    /// Cuts the instruction's cycles to those that no earlier one took, and that come before `limit`.
    #[inline(always)]
    fn timed<'a>(&mut self, instruction: &Instruction, row: usize, op: &'a Op, limit: u64) -> Step<'a> {
        let start = self.reached;
        let time = cycles(instruction.time);
        let issued = time + u64::from(instruction.stall);
        let stall_start = time.min(limit).max(start);
        let end = (time + instruction.duration.max(0) as u64).min(limit).max(stall_start);
        let issue_start = if op.issue.is_issue() { issued.max(stall_start).min(end) } else { end };
        self.reached = end;
        Step {
            line: instruction.line,
            category: instruction.category,
            start: Cycle(start as i64),
            idle: stall_start - start,
            stall: issue_start - stall_start,
            stall_cause: op.stall,
            issue: end - issue_start,
            issue_cause: op.issue,
            matrix_cycles: op.matrix_cycles.into(),
            retired: &[],
            row,
            role: &op.role,
            traffic: op.traffic,
            issued,
            ordinal: 0,
            is_hit: !matches!(instruction.category, Category::None | Category::Context),
            blame: None,
        }
    }

    /// Applies what the previous instruction means for this one.
    #[inline(always)]
    fn after_previous(&mut self, step: &mut Step<'_>, timing: Timing) {
        if let Some(message) = self.after_message.take() {
            // A gfx9 barrier is a message and then a wait, which tells it apart even without code.
            if step.category == Category::Immediate && (message == step.row || step.line.is_none()) {
                (step.is_hit, step.stall_cause) = (false, Cause::Barrier);
            }
        } else if self.sleep != 0 && step.idle + step.stall <= std::mem::take(&mut self.sleep) {
            (step.idle, step.stall, step.stall_cause) = (0, step.idle + step.stall, Cause::WaitOther);
        }
        if timing.barrier_has_message && step.category == Category::Message {
            self.after_message = Some(step.row);
        }
    }

    /// All from the previous instruction to the wave's end is a wait for what is in flight, but for one issue.
    fn end_program(&mut self, step: &mut Step<'_>, limit: u64, timing: Timing) {
        if limit != u64::MAX {
            self.reached = self.reached.max(limit);
        }
        let cycles = self.reached - step.start.0 as u64;
        step.blame = self.queues.wait(&Limits::NOTHING_LEFT, self.reached);
        step.issue = cycles.min(timing.issue_cycles);
        (step.idle, step.stall) = (0, cycles - step.issue);
        step.stall_cause = step.blame.map_or(Cause::Idle, |blame| blame.culprit.cause);
    }
}

impl LineFacts<'_> {
    #[inline]
    fn op(&self, instruction: &Instruction) -> (usize, &Op) {
        let matched = instruction.line.map(row_of).filter(|&row| row < self.ops.len());
        let row = matched.unwrap_or(instruction.category as usize % UNMATCHED_ROWS);
        (row, &self.ops[row])
    }
}
