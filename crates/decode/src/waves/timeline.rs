//! A wave's states over time.

use wavetap_core::Cycle;

use crate::{Span, WaveState};

pub struct Timeline {
    pub state: WaveState,
    /// The state is known up to here.
    pub mark: Cycle,
    /// The spans reach up to here. The rest, up to `mark`, is written when the state changes.
    written: Cycle,
    keeps_spans: bool,
    pub spans: Vec<Span>,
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

    /// Adds a span that merges with no earlier one, and moves the mark to `end`.
    #[inline]
    pub fn append(&mut self, state: WaveState, duration: i64, end: Cycle) {
        if self.keeps_spans {
            self.write_to_mark();
            self.spans.push(Span { state, duration: duration as i32 });
        }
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
