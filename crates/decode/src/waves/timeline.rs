//! A wave's states over time.

use wavetap_core::Cycle;

use crate::{Span, WaveState};

pub struct Timeline {
    pub state: WaveState,
    /// The state is known up to here.
    pub mark: Cycle,
    /// The spans reach up to here. The rest, up to `mark`, is written when the state changes.
    written: Cycle,
    pub keeps_spans: bool,
    pub spans: Vec<Span>,
}

/// A wait whose start is not known yet. It has two spans: one for the state before it, and its own.
pub struct OpenWait {
    first_span: usize,
    /// The mark before it.
    mark: Cycle,
    end: Cycle,
}

impl Timeline {
    pub fn new(begin: Cycle, keeps_spans: bool, spans: Vec<Span>) -> Self {
        Self { state: WaveState::Idle, mark: begin, written: begin, keeps_spans, spans }
    }

    /// The current state lasts until `time`, and then `state` takes over.
    #[inline(always)]
    pub fn switch(&mut self, state: WaveState, time: Cycle) {
        self.mark = self.mark.max(time);
        if self.keeps_spans && state != self.state {
            self.write_to_mark();
        }
        self.state = state;
    }

    /// Whether the wave is executing at `time`, which is the mark, and its next span would merge with no other.
    pub fn has_executed_until(&self, time: Cycle) -> bool {
        (self.state, self.mark) == (WaveState::Executing, time)
            && self.spans.last().is_none_or(|last| last.state != WaveState::Executing)
    }

    /// The wave leaves off executing for another state, from one time to another.
    #[inline(always)]
    pub fn interrupt(&mut self, state: WaveState, from: Cycle, to: Cycle) {
        let merges = self.spans.last().is_none_or(|last| last.state == WaveState::Executing);
        if !merges && self.written < from && self.mark <= from && from < to {
            let executing = Span { state: WaveState::Executing, duration: (from - self.written) as i32 };
            self.spans.extend([executing, Span { state, duration: (to - from) as i32 }]);
            (self.mark, self.written) = (to, to);
        } else if self.keeps_spans {
            self.switch_twice(state, from, to);
        } else {
            self.mark = self.mark.max(from).max(to);
        }
    }

    #[inline(never)]
    fn switch_twice(&mut self, state: WaveState, from: Cycle, to: Cycle) {
        self.switch(state, from);
        self.switch(WaveState::Executing, to);
    }

    /// Adds a wait that is over at `end`, when the wave executes again.
    #[inline(always)]
    pub fn open_wait(&mut self, end: Cycle) -> OpenWait {
        let wait = OpenWait { first_span: self.spans.len(), mark: self.mark, end };
        let before = Span { state: self.state, duration: (self.mark - self.written) as i32 };
        self.spans.extend([before, Span { state: WaveState::Waiting, duration: 0 }]);
        (self.state, self.mark, self.written) = (WaveState::Executing, end, end);
        wait
    }

    /// Gives all the open waits their starts.
    pub fn close_waits(&mut self, waits: &[OpenWait], starts: &[Cycle]) {
        let Some(first) = waits.first() else { return };
        let (spans, mut kept, mut read) = (&mut self.spans, first.first_span, first.first_span);
        for (&OpenWait { first_span, mark, end }, &start) in waits.iter().zip(starts) {
            spans.copy_within(read..first_span, kept);
            kept += first_span - read;
            let Span { state, duration } = spans[first_span];
            let duration = duration.wrapping_add((start - mark).max(0) as i32);
            match spans[..kept].last_mut() {
                Some(last) if last.state == state => last.duration = last.duration.wrapping_add(duration),
                _ => {
                    spans[kept] = Span { state, duration };
                    kept += usize::from(duration != 0);
                }
            }
            spans[kept] = Span { state: WaveState::Waiting, duration: (end - start) as i32 };
            (kept, read) = (kept + 1, first_span + 2);
        }
        spans.drain(kept..read);
    }

    #[inline]
    pub fn write_to_mark(&mut self) {
        let duration = self.mark - self.written;
        self.written = self.mark;
        if duration > 0 && self.keeps_spans {
            match self.spans.last_mut() {
                Some(last) if last.state == self.state => {
                    last.duration = last.duration.wrapping_add(duration as i32)
                }
                _ => self.spans.push(Span { state: self.state, duration: duration as i32 }),
            }
        }
    }

    /// Adds a span of the current state that merges with no earlier one, from the mark to `end`.
    pub fn append_until(&mut self, end: Cycle) {
        self.write_to_mark();
        self.spans.push(Span { state: self.state, duration: (end - self.mark) as i32 });
        (self.mark, self.written) = (end, end);
    }

    /// Forgets all that came after `time`.
    pub fn rewind(&mut self, time: Cycle) {
        self.write_to_mark();
        let mut start = self.mark;
        while let Some(last) = self.spans.last_mut() {
            start = start - i64::from(last.duration);
            if start <= time {
                last.duration = (time - start) as i32;
                break;
            }
            self.spans.pop();
        }
        (self.mark, self.written) = (time, time);
    }
}
