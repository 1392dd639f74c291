//! One wave's executed instructions as columns of LEB128 numbers, which `web/src/executions.js` reads.
//!
//! Rows and times are stored as differences. A loop then repeats itself within each column, and the
//! columns compress well.

use wavetap_analyze::explain::Cause;
use wavetap_core::Cycle;

/// One executed instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Execution {
    pub row: Option<usize>,
    /// Cycles since the end of the instruction before it, or since the wave began.
    pub idle: u64,
    pub stall: u64,
    pub issue: u64,
    /// How long it keeps its unit busy, which can be long after the wave has gone on.
    pub busy: u64,
    pub stall_cause: Cause,
    pub issue_cause: Cause,
}

#[derive(Debug)]
pub(super) struct Columns {
    columns: [Vec<u8>; 7],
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

    pub fn push(&mut self, execution: Execution) {
        let Execution { row, idle, stall, issue, busy, stall_cause, issue_cause } = execution;
        let row = row.map_or(-1, |row| row as i64);
        let values =
            [zigzag(row - self.last_row), stall, issue, busy, stall_cause as u64, issue_cause as u64, idle];
        for (column, value) in self.columns.iter_mut().zip(values) {
            push_varint(column, value);
        }
        self.last_row = row;
        self.count += 1;
        self.end += idle.wrapping_add(stall).wrapping_add(issue) as i64;
    }

    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.columns.iter().map(Vec::as_slice)
    }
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
