//! The executions of one SIMD that wait to learn which of their cycles were exposed.

use std::collections::VecDeque;
use std::ops::Range;

use wavetap_decode::{Wave, WaveEnd};

use super::exposure::{Activity, Exposure, Ledger};
use crate::explain::{Cause, Execution, ExecutionSink};

/// Executions are handed on in batches of at least this many.
const BATCH: usize = 1024;

#[derive(Default)]
pub struct Backlog {
    exposure: Exposure,
    /// That of the piece at hand.
    activity: Activity,
    held: Held,
    /// Each piece of `held`: its wave, its length and the wave's end.
    pieces: VecDeque<(Wave, usize, Option<WaveEnd>)>,
    /// The executions that belong to `pieces`.
    in_pieces: usize,
    /// The executions that the last batch left.
    left: usize,
}

/// An execution has two tags, which count on from the first's and wrap: one for its idle time, and one for its stall.
#[derive(Default)]
struct Held {
    executions: Vec<Execution>,
    first_tag: u32,
}

impl Held {
    fn index_of(&self, tag: u32) -> usize {
        (tag.wrapping_sub(self.first_tag) / 2) as usize
    }
}

impl Ledger for Held {
    fn expose(&mut self, tag: u32, _: Cause, cycles: u64) {
        let index = self.index_of(tag);
        let execution = &mut self.executions[index];
        *if tag.is_multiple_of(2) { &mut execution.exposed_idle } else { &mut execution.exposed_stall } +=
            cycles;
    }
}

impl Backlog {
    /// `matrix` is when the execution keeps the matrix unit busy.
    pub fn push(&mut self, execution: Execution, matrix: Option<Range<u64>>) {
        let tag = self.held.first_tag.wrapping_add(2 * self.held.executions.len() as u32) as usize;
        let start = execution.start.0 as u64;
        let (stall_start, issue_start) = (start + execution.idle, start + execution.idle + execution.stall);
        self.activity.lose(start..stall_start, tag, Cause::Idle);
        self.activity.lose(stall_start..issue_start, tag + 1, execution.stall_cause);
        if execution.issue != 0 {
            self.activity.work(issue_start..issue_start + execution.issue);
        }
        if let Some(busy) = matrix {
            self.activity.work(busy);
        }
        self.held.executions.push(execution);
    }

    pub fn end_piece(&mut self, wave: &Wave, end: Option<WaveEnd>) {
        let length =
            self.held.executions.len() - std::mem::replace(&mut self.in_pieces, self.held.executions.len());
        self.pieces.push_back((*wave, length, end));
        self.exposure.add(&mut self.activity);
        self.exposure.make_room(length);
    }

    /// Hands on what is certain, now and then. No more work will be reported before `horizon`.
    pub fn advance(&mut self, horizon: u64, sink: &mut impl ExecutionSink) {
        if self.held.executions.len() >= self.left + self.left / 2 + BATCH {
            self.settle(horizon, sink);
        }
    }

    /// The same at once.
    pub fn settle(&mut self, horizon: u64, sink: &mut impl ExecutionSink) {
        self.exposure.resolve(horizon, &mut self.held);
        self.hand_on(sink);
    }

    pub fn flush(&mut self, sink: &mut impl ExecutionSink) {
        self.settle(u64::MAX, sink);
    }

    fn hand_on(&mut self, sink: &mut impl ExecutionSink) {
        let certain = self.exposure.oldest_open().map_or(self.in_pieces, |tag| self.held.index_of(tag));
        let mut handed = 0;
        while let Some((wave, length, end)) =
            self.pieces.pop_front_if(|(_, length, _)| handed + *length <= certain)
        {
            sink.executions(&wave, &self.held.executions[handed..handed + length], end);
            handed += length;
        }
        self.held.executions.drain(..handed);
        self.held.first_tag = self.held.first_tag.wrapping_add(2 * handed as u32);
        self.in_pieces -= handed;
        self.left = self.in_pieces;
    }
}
