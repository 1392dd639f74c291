//! A gfx9 wave. Each instruction takes two tokens: `ISSUE` says when, and a later `INST` says what.

use std::mem;

use wavetap_core::Cycle;

use super::opcode::{self, OPCODES, RETRIABLE};
use crate::engine::Engine;
use crate::waves::track::Track;
use crate::{Category, Instruction, WaveState};

/// A wave issues every fourth cycle, so no instruction is shorter.
const BEAT: i64 = 4;

/// In real traces an `INST` comes less than 32 cycles after its `ISSUE`.
const PROMPT: i64 = 32;
const OVERDUE: i64 = 4 * PROMPT;

/// The steps of a context switch. Only a running wave is in its own code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Running,
    SaveAsked,
    Saved,
    Resuming,
}

pub struct Gfx9Wave {
    pub track: Track,
    pub phase: Phase,
    /// The oldest instruction that awaits its `INST`, or the length of the list.
    ///
    /// Such an instruction keeps in `stall` how long before its issue it had stalled.
    pending: usize,
    /// From here on the list holds only pending instructions. It spares a look at the next one, which may
    /// or may not be there.
    settled_until: usize,
    /// When the wave last stalled, if it has not issued since.
    stalled_at: Cycle,
    /// The number within the wave of the latest instruction that each kind of retry would mean, plus 1.
    latest_use: [u64; RETRIABLE + 1],
}

const NOT_STALLED: Cycle = Cycle(i64::MAX);

/// Ends an instruction no later than `time`, when the next one begins.
#[inline(always)]
fn trim(instruction: &mut Instruction, time: Cycle) -> &Instruction {
    if time < instruction.end() {
        instruction.duration = (time - instruction.time).max(BEAT) as i32;
        instruction.stall = instruction.stall.min(instruction.duration as u32);
    }
    instruction
}

impl Gfx9Wave {
    pub fn new(track: Track) -> Self {
        Self {
            track,
            phase: Phase::Running,
            pending: 0,
            settled_until: 0,
            stalled_at: NOT_STALLED,
            latest_use: [0; _],
        }
    }

    #[inline(always)]
    pub fn stall(&mut self, time: Cycle) {
        self.track.timeline.switch(WaveState::Stalled, time);
        self.stalled_at = time;
    }

    #[inline(always)]
    pub fn issue(&mut self, time: Cycle) {
        self.track.timeline.switch(WaveState::Executing, time);
        let stalled_for =
            if self.stalled_at < time { time - mem::replace(&mut self.stalled_at, NOT_STALLED) } else { 0 };
        self.track.push(Category::Pending, time, stalled_for, 0);
    }

    /// A wait or no-op, which has taken all the time since the instruction before.
    #[inline(always)]
    pub fn finish_wait(&mut self, time: Cycle) {
        let mut start = time;
        if let Some(last) =
            self.track.instructions.last_mut().filter(|last| last.category != Category::Pending)
        {
            start = trim(last, time).end().min(time);
        }
        let duration = (time + BEAT) - start;
        self.push_settled(Category::Immediate, start, duration, duration);
        let timeline = &mut self.track.timeline;
        timeline.mark = timeline.mark.max(start);
        timeline.append(WaveState::Waiting, duration, time + BEAT);
        timeline.state = WaveState::Executing;
    }

    fn push_settled(&mut self, category: Category, time: Cycle, stall: i64, duration: i64) {
        self.pending += usize::from(self.pending == self.track.instructions.len());
        self.track.push(category, time, stall, duration);
        self.settled_until = self.track.instructions.len();
    }

    /// Gives up on instructions whose `INST` was lost. Otherwise each later one would get the `INST` of the next.
    #[inline(always)]
    pub fn skip_overdue(&mut self, time: Cycle) {
        if self.track.instructions.get(self.pending).is_some_and(|oldest| time - oldest.time > OVERDUE) {
            self.skip_to_prompt(time);
        }
    }

    #[cold]
    fn skip_to_prompt(&mut self, time: Cycle) {
        let waiting = &mut self.track.instructions[self.pending..];
        let is_prompt =
            |issued: &Instruction| issued.category == Category::Pending && time - issued.time < PROMPT;
        let skipped = waiting.iter().position(is_prompt).unwrap_or(0);
        waiting[..skipped]
            .iter_mut()
            .filter(|lost| lost.category == Category::Pending)
            .for_each(|lost| lost.stall = 0);
        self.pending += skipped;
    }

    /// Says what the oldest pending instruction was. `rotation` is the arbiter's, which all waves share.
    #[inline(always)]
    pub fn identify(&mut self, time: Cycle, number: u64, simd: usize, rotation: &mut usize) {
        let list = &mut self.track.instructions[..];
        let second_last_end = list.get(list.len().wrapping_sub(2)).map_or(Cycle(i64::MIN), Instruction::end);
        let Some((earlier, [issued, ..])) = list.split_at_mut_checked(self.pending) else { return };
        *rotation = rotation.wrapping_add((issued.time < second_last_end).into());
        let (opcode, issued_at, stalled_for) = (OPCODES[number as usize % 32], issued.time, issued.stall);
        let lag = (rotation.wrapping_add(simd) % 4 + usize::from(opcode.lag)) as i64 & !3;
        let busy = ((time - lag) - issued_at).max(0).wrapping_add(BEAT);
        (issued.category, issued.duration) = (opcode.category, busy as i32);

        let previous = earlier.last_mut().map(|previous| trim(previous, issued_at));
        if stalled_for != 0 {
            let stalled_at = issued_at - i64::from(stalled_for);
            issued.time = previous.map_or(stalled_at, |previous| previous.end().max(stalled_at));
            issued.stall = (issued_at - issued.time).max(0) as u32;
            issued.duration = ((issued_at + busy) - issued.time).max(BEAT) as i32;
        }
        self.pending += 1;
        self.latest_use[usize::from(opcode.retry).min(RETRIABLE)] =
            self.track.handed_on + self.pending as u64;
        if opcode.is_special {
            self.apply_special(time, number, (stalled_for != 0).then(|| issued_at - i64::from(stalled_for)));
        }
        while self.pending < self.settled_until
            && self.track.instructions[self.pending].category != Category::Pending
        {
            self.pending += 1;
        }
    }

    #[cold]
    fn apply_special(&mut self, time: Cycle, number: u64, stalled_at: Option<Cycle>) {
        match number {
            opcode::WRITES_PC => self.track.await_pc(self.pending),
            opcode::TRAP => self.phase = Phase::Resuming,
            _ => {
                self.pending -= 1;
                self.track.instructions.remove(self.pending);
                self.settled_until = self.settled_until.saturating_sub(1);
                if let Some(stalled_at) = stalled_at {
                    self.pass_on_stall(stalled_at);
                }
                let retry = number.wrapping_sub(opcode::FIRST_RETRY) as usize;
                if retry < RETRIABLE {
                    self.stretch_retried(retry, time);
                }
            }
        }
    }

    /// A stall before an issue that was no instruction belongs to the next one.
    fn pass_on_stall(&mut self, stalled_at: Cycle) {
        match self.track.instructions[self.pending..]
            .iter_mut()
            .find(|next| next.category == Category::Pending)
        {
            Some(next) if next.stall == 0 => next.stall = (next.time - stalled_at).max(0) as u32,
            None if self.stalled_at == NOT_STALLED => self.stalled_at = stalled_at,
            _ => {}
        }
    }

    fn stretch_retried(&mut self, retry: usize, time: Cycle) {
        let number = mem::take(&mut self.latest_use[retry]);
        let Some(index) = number.checked_sub(self.track.handed_on + 1) else { return };
        if (index as usize) + 1 < self.pending {
            let instruction = &mut self.track.instructions[index as usize];
            let extra = ((time + BEAT) - instruction.end()).max(0);
            instruction.duration = instruction.duration.wrapping_add(extra as i32);
            instruction.stall = instruction.stall.wrapping_add(extra as u32);
        }
    }

    /// A start token with a count above 64 moves a context switch on.
    pub fn advance_context_switch(&mut self, time: Cycle) {
        match self.phase {
            Phase::SaveAsked => {
                self.phase = Phase::Saved;
                self.track.contexts = self.track.contexts.saturating_add(1);
                self.push_settled(Category::Context, time, 0, BEAT);
            }
            Phase::Saved => self.phase = Phase::Resuming,
            Phase::Running | Phase::Resuming => {}
        }
    }

    /// The handler has jumped back to the wave's own code.
    pub fn resume(&mut self, time: Cycle) {
        self.phase = Phase::Running;
        self.track.await_pc(self.track.instructions.len());
        if let Some(context) = self.track.last_of(Category::Context) {
            context.duration = ((time + BEAT) - context.time) as i32;
        }
    }

    pub fn lose_pc(&mut self) {
        self.track.lose_pc(self.pending);
    }

    pub fn hand_on(&mut self, slot: usize, least: usize, engine: &mut Engine) {
        let before = self.track.handed_on;
        self.track.hand_on(slot, self.pending, least, engine);
        let count = (self.track.handed_on - before) as usize;
        self.settled_until = self.settled_until.saturating_sub(count);
        self.pending = self.pending.checked_sub(count).unwrap_or_else(|| {
            self.track.instructions.iter().take_while(|held| held.category != Category::Pending).count()
        });
    }

    pub fn complete(mut self, slot: usize, time: Cycle, engine: &mut Engine) {
        let (end, ran) = (time + BEAT, !self.track.instructions.is_empty());
        let timeline = &mut self.track.timeline;
        timeline.write_to_mark();
        if ran && !timeline.spans.is_empty() && end > timeline.mark {
            timeline.append(timeline.state, end - timeline.mark, end);
        }
        self.into_track().finish(slot, end, true, engine);
    }

    pub fn abandon(self, slot: usize, engine: &mut Engine) {
        self.into_track().finish(slot, Cycle(0), false, engine);
    }

    fn into_track(mut self) -> Track {
        let unidentified = self.track.instructions[self.pending..].iter_mut();
        unidentified.filter(|held| held.category == Category::Pending).for_each(|held| held.stall = 0);
        self.track
    }
}
