//! One wave's executed instructions and iterations as columns of LEB128 numbers, which `web/src/executions.js`
//! reads.
//!
//! Rows and times are stored as differences. A loop then repeats itself within each column, and the
//! columns compress well.

use std::cmp::Reverse;
use std::iter;

use wavetap_analyze::explain::{Cause, Execution, Iteration};
use wavetap_core::{Cycle, Pc};

#[derive(Debug)]
pub(super) struct Columns {
    columns: [Vec<u8>; 10],
    last_row: i64,
    /// The number of executions.
    pub count: u64,
    /// When the last of them ended.
    pub end: Cycle,
}

impl Columns {
    pub fn new(begin: Cycle) -> Self {
        Self { columns: Default::default(), last_row: 0, count: 0, end: begin }
    }

    /// Takes a wave's executions in order, from its first.
    pub fn push(&mut self, execution: &Execution, row: Option<usize>) {
        let &Execution { idle, stall, issue, stall_cause, issue_cause, position, .. } = execution;
        let row = row.map_or(-1, |row| row as i64);
        let busy = issue.max(execution.matrix_cycles.into());
        let awaited = execution.producer.and_then(|source| position.checked_sub(source.position?));
        let ends_barrier = !execution.is_hit && stall_cause == Cause::Barrier && self.count > 0;
        let values = [
            zigzag(row - self.last_row),
            stall,
            issue,
            busy,
            stall_cause as u64,
            issue_cause as u64,
            execution.exposed(),
            awaited.unwrap_or(0),
            ends_barrier.into(),
            idle,
        ];
        for (column, value) in self.columns.iter_mut().zip(values) {
            push_varint(column, value);
        }
        self.last_row = row;
        self.count += 1;
        self.end += execution.cycles() as i64;
    }

    /// The PCs, cycles and causes of the executions again; all else is that of `template`.
    pub fn replay(
        &self,
        template: Execution,
        pc_of_row: impl Fn(usize) -> Pc,
    ) -> impl Iterator<Item = Execution> {
        let (mut columns, mut row) = (self.columns.each_ref().map(|column| varints(column)), 0);
        iter::repeat_n(template, self.count as usize).map(move |mut execution| {
            let [step, stall, issue, _, stall_cause, issue_cause, _, _, ends_barrier, idle] =
                columns.each_mut().map(|column| column.next().unwrap_or(0));
            row += (step >> 1) as i64 ^ -(step as i64 & 1);
            (execution.pc, execution.is_hit) = (usize::try_from(row).ok().map(&pc_of_row), ends_barrier == 0);
            (execution.idle, execution.stall, execution.issue) = (idle, stall, issue);
            (execution.exposed_idle, execution.exposed_stall) = (0, 0);
            [execution.stall_cause, execution.issue_cause] =
                [stall_cause, issue_cause].map(|cause| Cause::ALL[cause as usize]);
            execution
        })
    }

    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.columns.iter().map(Vec::as_slice)
    }
}

/// The iterations of a wave that began at `begin`, by time, and outer ones before inner ones.
pub(super) fn of_iterations(begin: Cycle, iterations: &mut [Iteration]) -> Vec<u8> {
    iterations.sort_by_key(|iteration| (iteration.begin, Reverse(iteration.end), iteration.in_loop));
    let (mut columns, mut before) = (<[Vec<u8>; 4]>::default(), begin);
    for &Iteration { in_loop, number, begin, end, .. } in &*iterations {
        let [cycles, delay] = [end - begin, begin - before].map(|cycles| cycles.max(0) as u64);
        for (column, value) in columns.iter_mut().zip([in_loop as u64, number, cycles, delay]) {
            push_varint(column, value);
        }
        before = before.max(begin);
    }
    columns.concat()
}

fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

fn push_varint(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

fn varints(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let value = |bytes: &[u8]| bytes.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f));
    bytes.split_inclusive(|&byte| byte < 0x80).map(value)
}
