//! Makes drafts of a wave's issues and gives each its `INST`, one token at a time.

use wavetap_core::Cycle;

use super::BEAT;
use super::opcode::{self, OPCODES};
use super::overlaps::Overlap;
use super::plain::{BLOCK, Block};
use super::rotation::{Correction, Effects};
use super::tag;
use super::wave::{Gfx9Wave, NOT_STALLED, Phase};
use crate::scan::{Deal, Feed, Turn, issue_code};
use crate::{Category, Instruction, WaveState};

/// In real traces an `INST` comes less than 32 cycles after its `ISSUE`.
const PROMPT: i64 = 32;
pub const OVERDUE: i64 = 4 * PROMPT;
/// A retry is of one of so many instructions before it.
const RETRY_REACH: usize = 1024;

/// What a wave's next `INST` needs to know of the instruction in front of its own.
#[derive(Clone, Copy)]
pub struct Latest {
    /// It neither began nor issued later.
    pub issued: Cycle,
    /// It ends no later, unless it lasts only one beat. With the rotation it can lose a beat.
    pub reach: Cycle,
    /// The tag of its `INST`, or 0 if that does not matter.
    pub inst: u32,
    /// A correction has moved its end.
    pub is_in_doubt: bool,
}

impl Latest {
    const LONG_AGO: Cycle = Cycle(i64::MIN / 2);
    pub const NONE: Self =
        Self { issued: Self::LONG_AGO, reach: Self::LONG_AGO, inst: 0, is_in_doubt: false };

    /// Whether it is of no concern to an issue at this time, but for its reach.
    pub fn is_clear_of(self, issue: Cycle) -> bool {
        !self.is_in_doubt && self.issued < issue
    }

    /// For the next round, in which its end is known.
    pub fn timed(self, end: Option<Cycle>) -> Self {
        Self { reach: end.unwrap_or(Self::LONG_AGO), inst: 0, is_in_doubt: false, ..self }
    }
}

impl Gfx9Wave {
    /// Takes the issues and `INST`s that come before `until`.
    pub fn pair(&mut self, feeds: [&mut Feed<'_>; 2], until: Turn, effects: &mut Effects, block: &mut Block) {
        let [issue_feed, inst_feed] = feeds;
        while let Some((base, end)) = issue_feed.next_section(until) {
            let mut issues = issue_feed.before(end).map_or(&[][..], |(_, run)| run);
            let mut insts = inst_feed.before(end).map_or(&[][..], |(_, run)| run);
            // A block that is not plain is taken token by token.
            let mut unusual = 0_usize;
            loop {
                unusual = unusual.checked_sub(1).unwrap_or_else(|| {
                    let paired =
                        self.pair_plain(base, [&mut issues, &mut insts], &mut effects.overlaps, block);
                    if paired.is_ok() { 0 } else { BLOCK / 2 }
                });
                let next = issues.split_off_first();
                while let Some(&inst) =
                    insts.first().filter(|inst| next.is_none_or(|next| inst.tag() < next.tag()))
                {
                    self.identify(inst.time(base), inst, effects);
                    insts = &insts[1..];
                }
                let Some(&next) = next else { break };
                self.issue(next.time(base), next);
            }
        }
    }

    fn issue(&mut self, time: Cycle, issue: Deal) {
        let (timeline, mut stall) = (&mut self.track.timeline, 0);
        match issue.code() {
            issue_code::STALL => {
                timeline.switch(WaveState::Stalled, time);
                return self.stalled_at = time;
            }
            issue_code::WAIT if timeline.keeps_spans => self.open_waits.push(timeline.open_wait(time + BEAT)),
            issue_code::WAIT => timeline.switch(WaveState::Executing, time),
            _ => {
                timeline.switch(WaveState::Executing, time);
                if self.stalled_at < time {
                    stall = time - std::mem::replace(&mut self.stalled_at, NOT_STALLED);
                }
            }
        }
        self.track.instructions.push(draft(issue, time, stall));
        self.tags.push(issue.tag());
        self.pass_settled();
    }

    /// Says what the oldest pending instruction was. Returns whether there is one.
    fn identify(&mut self, time: Cycle, inst: Deal, effects: &mut Effects) -> bool {
        self.pass_settled();
        let has_issued = self.tags.get(self.pending).is_some_and(|&issue| issue < inst.tag());
        let Some(oldest) = self.track.instructions.get(self.pending).filter(|_| has_issued) else {
            return false;
        };
        if self.resynchronises && time - oldest.time > OVERDUE {
            self.skip_to_prompt(time);
        }
        let (index, drafts) = (self.pending, &mut self.track.instructions[..]);
        let (issued, latest) = (drafts[index].time, self.latest);
        // The rotation moves on if the second last instruction so far ends behind this one's issue.
        if let [.., second_last, _] = &drafts[index..] {
            effects.overlaps.push(Overlap::new(inst, 0, second_last.end() - issued));
        } else if !latest.is_clear_of(issued) {
            effects.overlaps.push(Overlap::new(inst, 0, 0));
            effects.correct(inst.turn(), index, Correction::Overlap { issued });
        } else {
            effects.overlaps.push(Overlap::new(inst, latest.inst, latest.reach - issued));
        }
        let opcode = OPCODES[inst.code() as usize % 32];
        let (tag, duration) = tag::identified(inst, time - issued);
        (drafts[index].category, drafts[index].duration) = (opcode.category, duration);
        self.tags[index] = if latest.is_clear_of(issued) { tag | tag::PLAIN } else { tag };
        let (issued, reach) = (issued.max(latest.issued + BEAT), time + (BEAT - i64::from(opcode.lag)));
        self.latest = Latest { issued, reach, inst: inst.tag(), is_in_doubt: false };
        self.pending += 1;
        true
    }

    /// Moves on to the next instruction that awaits its `INST`.
    pub fn pass_settled(&mut self) {
        let is_settled = |draft: &&Instruction| draft.category != Category::Pending;
        for settled in self.track.instructions[self.pending..].iter().take_while(is_settled) {
            let (issued, is_in_doubt) = (settled.end() - BEAT, settled.category != Category::Immediate);
            (self.latest, self.pending) = (Latest { issued, is_in_doubt, ..Latest::NONE }, self.pending + 1);
        }
    }

    /// Gives up on instructions whose `INST` was lost. Otherwise each later one would get the `INST` of the next.
    #[cold]
    fn skip_to_prompt(&mut self, time: Cycle) {
        let waiting = &mut self.track.instructions[self.pending..];
        let prompt = waiting.iter().enumerate().rev().take_while(|(_, draft)| time - draft.time < PROMPT);
        let first = prompt.filter(|(_, draft)| draft.category == Category::Pending).last();
        let skipped = first.map_or(0, |(index, _)| index);
        for lost in &mut waiting[..skipped] {
            lost.stall = if lost.category == Category::Pending { 0 } else { lost.stall };
            self.latest = Latest { issued: lost.time, is_in_doubt: true, ..Latest::NONE };
        }
        self.pending += skipped;
    }

    /// An `INST` that does more than name an instruction.
    pub fn identify_special(&mut self, time: Cycle, inst: Deal, effects: &mut Effects) {
        if !self.identify(time, inst, effects) {
            return;
        }
        match u64::from(inst.code()) {
            opcode::WRITES_PC => self.track.await_pc(self.pending),
            opcode::TRAP => self.phase = Phase::Resuming,
            number => {
                self.remove_latest(inst.turn(), effects);
                if let Some(index) =
                    opcode::retried_by(number).and_then(|opcode| self.take_latest_use(opcode))
                {
                    effects.correct(inst.turn(), self.pending, Correction::Retry { index, end: time + BEAT });
                }
            }
        }
    }

    /// The issue was no instruction. It still ends the one before, and its stall belongs to the next.
    fn remove_latest(&mut self, turn: Turn, effects: &mut Effects) {
        self.pending -= 1;
        let removed = self.track.instructions.remove(self.pending);
        self.tags.remove(self.pending);
        effects.correct(turn, self.pending, Correction::Trim { time: removed.time });
        self.latest.is_in_doubt = true;
        if self.track.instructions.get(self.pending).is_some_and(|next| next.category == Category::Immediate)
        {
            self.tags[self.pending] |= tag::ALONE;
        }
        if removed.stall != 0 {
            let stalled_at = removed.time - i64::from(removed.stall);
            let mut later = self.track.instructions[self.pending..].iter_mut();
            match later.find(|next| next.category == Category::Pending) {
                Some(next) if next.stall == 0 => next.stall = (next.time - stalled_at).max(0) as u32,
                None if self.stalled_at == NOT_STALLED => self.stalled_at = stalled_at,
                _ => {}
            }
        }
    }

    /// The latest instruction with this opcode, unless it has been retried before or is the very latest.
    fn take_latest_use(&mut self, opcode: u32) -> Option<usize> {
        let has_opcode = |&index: &usize| {
            self.tags[index] % 32 == opcode
                && self.track.instructions[index].category == OPCODES[opcode as usize].category
        };
        let index = (0..self.pending).rev().take(RETRY_REACH).find(has_opcode)?;
        let is_first_retry = self.tags[index] & tag::RETRIED == 0;
        self.tags[index] |= tag::RETRIED;
        (is_first_retry && index + 1 < self.pending).then_some(index)
    }
}

/// The draft of an issue or a wait.
#[inline(always)]
pub fn draft(issue: Deal, time: Cycle, stall: i64) -> Instruction {
    let is_wait = issue.code() == issue_code::WAIT;
    let (category, duration) =
        if is_wait { (Category::Immediate, BEAT as i32) } else { (Category::Pending, 0) };
    Instruction { time, duration, stall: stall as u32, line: None, category }
}
