//! A wave on gfx10 and later. Each instruction is one token, which comes when it issues.

use std::hint::select_unpredictable;

use wavetap_core::Cycle;

use super::opcode::{Opcode, Rule};
use crate::scan::{Deal, Turn, wait_code};
use crate::waves::HandOn;
use crate::waves::track::Track;
use crate::{Category, Instruction, WaveState};

/// For each code, its instruction if it does not stall. That has no category unless the code is a plain opcode.
pub type Plain = [Instruction; Deal::CODES];

/// A wait that is over at `time` has taken all the time since the instruction before.
#[inline(always)]
fn wait_behind(last: Option<&Instruction>, time: Cycle) -> Instruction {
    let start = last.map_or(time, |last| last.end().min(time));
    let (stall, duration) = ((time - start) as u32, ((time + 1) - start) as i32);
    Instruction { time: start, duration, stall, line: None, category: Category::Immediate }
}

bitflags::bitflags! {
    /// Anything that makes the next token mean more than usual.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Condition: u8 {
        /// It is in a trap handler or switched out.
        const SUSPENDED = 1;
        /// It is in a gfx10 or gfx11 barrier, which lasts until its next token.
        const IN_BARRIER = 1 << 1;
        const RETRYING = 1 << 2;
        /// The next `INST` is the second half of a scaled matrix instruction.
        const SCALED = 1 << 3;
        const COMPLETE = 1 << 4;
    }
}

pub struct RdnaWave {
    pub track: Track,
    pub condition: Condition,
    pub end: Cycle,
    /// A `READY` up to this time belongs to a retry that is over.
    retried_at: Cycle,
}

impl RdnaWave {
    pub fn new(track: Track) -> Self {
        Self { track, condition: Condition::empty(), end: Cycle(0), retried_at: Cycle(-1) }
    }

    pub fn is_complete(&self) -> bool {
        self.condition.contains(Condition::COMPLETE)
    }

    fn is_suspended(&self) -> bool {
        self.condition.contains(Condition::SUSPENDED)
    }

    /// Nearly all tokens are taken here. Returns how many.
    #[inline(never)]
    pub fn take_plain(&mut self, base: Cycle, deals: &[Deal], plain: &Plain) -> usize {
        if !self.condition.is_empty() {
            return 0;
        }
        let mut taken = 0;
        loop {
            if self.track.timeline.state == WaveState::Executing {
                taken += self.flow(base, &deals[taken..], plain);
            }
            let Some(deal) = deals.get(taken) else { return taken };
            let (time, instruction) = (deal.time(base), &plain[deal.code() as usize]);
            match deal.code() {
                _ if instruction.category != Category::None => {
                    self.issue(time, instruction.category, instruction.duration.into());
                }
                wait_code::READY => self.ready(time),
                wait_code::IMMEDIATE => self.wait_until(time),
                _ => return taken,
            }
            taken += 1;
        }
    }

    /// Takes plain instructions, waits and whole stalls of a wave that is executing, and returns how many deals.
    /// The timeline's mark then lags, which no switch of state minds.
    #[inline(never)]
    fn flow(&mut self, base: Cycle, deals: &[Deal], plain: &Plain) -> usize {
        let timeline = &mut self.track.timeline;
        self.track.instructions.reserve(deals.len());
        let (mut list, mut rest) = (std::mem::take(&mut self.track.instructions), deals);
        // There is always room. Testing for it lets the compiler leave the growing out of each push.
        while let [deal, later @ ..] = rest
            && list.len() < list.capacity()
        {
            let (time, instruction) = (deal.time(base), &plain[deal.code() as usize]);
            if instruction.category != Category::None {
                list.push(Instruction { time, ..*instruction });
                rest = later;
            } else if deal.code() == wait_code::IMMEDIATE {
                let wait = wait_behind(list.last(), time);
                list.push(wait);
                timeline.interrupt(WaveState::Waiting, wait.time, time + 1);
                rest = later;
            } else {
                let [next, later @ ..] = later else { break };
                let (issued, instruction) = (next.time(base), &plain[next.code() as usize]);
                if deal.code() != wait_code::READY
                    || time <= self.retried_at
                    || instruction.category == Category::None
                {
                    break;
                }
                let stall = issued - timeline.mark.max(time).min(issued);
                let duration = instruction.duration.wrapping_add(stall as i32);
                list.push(Instruction {
                    time: issued - stall,
                    duration,
                    stall: stall as u32,
                    ..*instruction
                });
                timeline.interrupt(WaveState::Stalled, time, issued);
                rest = later;
            }
        }
        self.track.instructions = list;
        deals.len() - rest.len()
    }

    fn bring_mark_up_to_date(&mut self) {
        let Track { instructions, timeline, .. } = &mut self.track;
        let last_issued = instructions.iter().rfind(|last| last.category != Category::Context);
        if let Some(last) = last_issued.filter(|_| timeline.state == WaveState::Executing) {
            timeline.mark = timeline.mark.max(last.time + last.stall.into());
        }
    }

    /// Returns whether the instruction had stalled.
    #[inline(always)]
    pub fn issue(&mut self, time: Cycle, category: Category, cycles: i64) -> bool {
        let timeline = &mut self.track.timeline;
        let start = select_unpredictable(timeline.state == WaveState::Stalled, timeline.mark.min(time), time);
        timeline.switch(WaveState::Executing, time);
        self.track.push(category, start, time - start, (time + cycles) - start);
        start < time
    }

    #[inline]
    pub fn ready(&mut self, time: Cycle) {
        self.close_barrier(time - 1);
        if !self.condition.contains(Condition::RETRYING) && time > self.retried_at {
            self.track.timeline.switch(WaveState::Stalled, time);
        }
    }

    #[inline]
    pub fn immediate(&mut self, time: Cycle) {
        self.close_barrier(time);
        if !self.is_suspended() {
            self.wait_until(time);
        }
    }

    pub fn valu(&mut self, time: Cycle) {
        self.close_barrier(time);
        if !self.is_suspended() {
            self.issue(time, Category::Valu, 1);
        }
    }

    #[inline(always)]
    fn wait_until(&mut self, time: Cycle) {
        let wait = wait_behind(self.track.instructions.last(), time);
        self.track.instructions.push(wait);
        self.track.timeline.switch(WaveState::Waiting, wait.time);
        self.track.timeline.switch(WaveState::Executing, time + 1);
    }

    #[inline(always)]
    pub fn close_barrier(&mut self, time: Cycle) {
        if self.condition.contains(Condition::IN_BARRIER) {
            self.leave_barrier(time);
        }
    }

    fn leave_barrier(&mut self, time: Cycle) {
        self.condition.remove(Condition::IN_BARRIER);
        if let Some(barrier) = self.track.last_of(Category::Immediate) {
            let arrived = barrier.end();
            (barrier.duration, barrier.category) = ((time - barrier.time).max(0) as i32, Category::Message);
            self.track.timeline.switch(WaveState::Waiting, arrived);
            self.track.timeline.switch(WaveState::Executing, time + 1);
        }
    }

    /// Any `INST` of this wave. `barriers_stay_open` holds before gfx12.
    pub fn inst(&mut self, time: Cycle, opcode: Opcode, barriers_stay_open: bool) {
        match opcode.rule {
            Rule::Retry => return self.retry(),
            Rule::Scale => return self.condition.insert(Condition::SCALED),
            _ => {}
        }
        let scale = i64::from(self.condition.contains(Condition::SCALED));
        let time = time - scale;
        self.condition.remove(Condition::SCALED);
        self.close_barrier(time);
        match opcode.rule {
            Rule::LeavesTrap => return self.resume(time),
            Rule::Trap => return self.enter_handler(time),
            _ if self.is_suspended() => return,
            _ => self.end = time,
        }
        match opcode.rule {
            Rule::Ignored => {}
            Rule::Barrier => {
                self.wait_until(time);
                self.condition.set(Condition::IN_BARRIER, barriers_stay_open);
            }
            rule => {
                let stalled = self.issue(time, opcode.category, i64::from(opcode.cycles) + scale);
                if stalled && self.condition.contains(Condition::RETRYING) {
                    self.condition.remove(Condition::RETRYING);
                    self.retried_at = time;
                }
                if rule == Rule::WritesPc {
                    self.track.await_pc(self.track.instructions.len());
                }
            }
        }
    }

    /// Takes back the memory instruction that faulted, and the waits behind it.
    fn retry(&mut self) {
        self.bring_mark_up_to_date();
        let Track { instructions, timeline, .. } = &mut self.track;
        while instructions.pop_if(|last| last.category == Category::Immediate).is_some() {}
        if let Some(last) = instructions.last() {
            timeline.rewind(last.time - 1);
            instructions
                .pop_if(|last| matches!(last.category, Category::Vmem | Category::Lds | Category::Smem));
        }
        timeline.switch(WaveState::Stalled, timeline.mark);
        self.condition.insert(Condition::RETRYING);
    }

    fn enter_handler(&mut self, time: Cycle) {
        self.track.push(Category::Context, time, 0, 1);
        self.condition.insert(Condition::SUSPENDED);
    }

    fn resume(&mut self, time: Cycle) {
        self.condition.remove(Condition::SUSPENDED);
        self.track.await_pc(self.track.instructions.len());
        self.stretch_context(time);
    }

    fn stretch_context(&mut self, time: Cycle) {
        if let Some(context) = self.track.last_of(Category::Context) {
            context.duration = context.duration.max(((time + 1) - context.time) as i32);
        }
    }

    pub fn save(&mut self, time: Cycle) {
        self.track.contexts = self.track.contexts.wrapping_add(1);
        self.enter_handler(time);
    }

    pub fn restore(&mut self, time: Cycle) {
        self.track.contexts = self.track.contexts.wrapping_add(1);
        self.stretch_context(time);
        self.condition.insert(Condition::SUSPENDED);
    }

    pub fn complete(&mut self, time: Cycle) {
        self.track.timeline.switch(WaveState::Empty, time);
        self.end = time;
        self.condition.insert(Condition::COMPLETE);
        // `s_endpgm` has no token of its own.
        let last_end = self.track.instructions.last().map(|last| last.end());
        if let Some(last_end) = last_end.filter(|&last_end| last_end < time && !self.is_suspended()) {
            self.track.push(Category::Message, last_end, 0, time - last_end);
        }
    }

    pub fn finish(mut self, turn: Turn, to: &mut HandOn<'_>) {
        self.bring_mark_up_to_date();
        let complete = self.is_complete();
        self.track.finish(self.end, complete, turn, to);
    }
}
