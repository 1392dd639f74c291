//! Totals for each line of one trace.

use crate::explain::noise::Grouped;
use crate::explain::replay::{Awaited, Step, row_of};
use crate::explain::{Cause, Causes, Cycles, FirstPass};

/// An instruction has one cause of issue, one of stall, idle time, and the five kinds of wait.
const CELLS: usize = 8;

/// A table, because a `match` on what a wave did next is a mispredicted branch. Issue has cell 0.
#[inline]
fn cell_of(cause: Cause) -> usize {
    const BY_CAUSE: [u8; Cause::ALL.len()] = {
        let mut cells = [0; _];
        let mut index = Cause::StallMatrix as usize;
        while index < cells.len() {
            cells[index] = match Cause::ALL[index] {
                Cause::Idle => 1,
                Cause::WaitLoad => 2,
                Cause::WaitStore => 3,
                Cause::WaitLds => 4,
                Cause::WaitScalar => 5,
                Cause::WaitOther => 6,
                _ => 7,
            };
            index += 1;
        }
        cells
    };
    usize::from(BY_CAUSE[cause as usize]) % CELLS
}

#[derive(Clone, Debug)]
pub struct Row {
    pub hits: u64,
    cell_causes: [Cause; CELLS],
    cells: [Cycles; CELLS],
    /// Cycles of issue that are taken back. Another thread's row may have been charged with them.
    pub refunded: u64,
    pub grouped: Grouped,
    /// The waits that were for this instruction. It is rarely more than one or two, however many
    /// instructions a wait retires, so a search is quick.
    pub waits: Vec<(usize, Edge)>,
    /// The fewest cycles until the same wave's next matrix instruction.
    pub least_spacing: Option<u64>,
    pub details: Details,
}

/// The sums of a line that only some executions add to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub first_pass: FirstPass,
    pub inferred_hits: u64,
    /// Of a load: the cycles from its issue to the end of the wait that retired it.
    pub in_flight: u64,
    /// Of an access: how often it was next in line at its port, and for how long.
    pub turns: u64,
    pub turn_cycles: u64,
    /// Of a wait: the cycles in which it drained loads that the wait before had left in flight, unused.
    pub draining: u64,
    /// Of a wait: the cycles of it that were a wave's first wait for a vector load.
    pub first_load: u64,
}

impl Details {
    pub fn add(&mut self, more: &Self) {
        for (sum, more) in [
            (&mut self.first_pass.hits, more.first_pass.hits),
            (&mut self.first_pass.cycles, more.first_pass.cycles),
            (&mut self.first_pass.idle_cycles, more.first_pass.idle_cycles),
            (&mut self.inferred_hits, more.inferred_hits),
            (&mut self.in_flight, more.in_flight),
            (&mut self.turns, more.turns),
            (&mut self.turn_cycles, more.turn_cycles),
            (&mut self.draining, more.draining),
            (&mut self.first_load, more.first_load),
        ] {
            add(sum, more);
        }
    }
}

/// A corrupt trace must not make a sum overflow.
#[inline]
pub fn add(sum: &mut u64, more: u64) {
    *sum = sum.saturating_add(more);
}

impl Default for Row {
    fn default() -> Self {
        Self {
            hits: 0,
            cell_causes: [Cause::Idle; CELLS],
            cells: Default::default(),
            refunded: 0,
            grouped: Grouped::default(),
            waits: Vec::new(),
            least_spacing: None,
            details: Details::default(),
        }
    }
}

impl Row {
    #[inline]
    pub fn charge(&mut self, cause: Cause, cycles: u64) {
        let cell = cell_of(cause);
        self.cell_causes[cell] = cause;
        self.cells[cell].total = self.cells[cell].total.saturating_add(cycles);
    }

    /// Marks cycles that were charged before as exposed.
    #[inline]
    pub fn expose(&mut self, cause: Cause, cycles: u64) {
        let exposed = &mut self.cells[cell_of(cause)].exposed;
        *exposed = exposed.saturating_add(cycles);
    }

    /// Adds another thread's sums for the same line.
    pub fn merge(&mut self, other: Self) {
        self.hits += other.hits;
        for (cell, more) in other.cells.into_iter().enumerate() {
            self.cells[cell] += more;
            self.cell_causes[cell] =
                if more.total == 0 { self.cell_causes[cell] } else { other.cell_causes[cell] };
        }
        add(&mut self.refunded, other.refunded);
        self.grouped += &other.grouped;
        self.waits.extend(other.waits);
        self.least_spacing = self.least_spacing.into_iter().chain(other.least_spacing).min();
        self.details.add(&other.details);
    }

    pub fn add_to(&self, causes: &mut Causes) {
        let mut cells = self.cells;
        let issue = &mut cells[cell_of(Cause::IssueValu)].total;
        *issue = issue.saturating_sub(self.refunded);
        let used = self.cell_causes.iter().zip(cells).filter(|(_, cycles)| *cycles != Cycles::default());
        used.for_each(|(&cause, cycles)| causes[cause] += cycles);
    }
}

/// What one wait instruction had to do with one memory instruction.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub cause: Cause,
    pub retired: Occasions,
    pub blamed: Occasions,
    pub cycles: u64,
    pub ambiguous_cycles: u64,
}

/// A count, with the sums of the distances from the memory instruction to the wait.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occasions {
    pub count: u64,
    pub instructions: u64,
    pub cycles: u64,
}

impl Occasions {
    fn of(operation: &Awaited, wait: &Step<'_>) -> Self {
        let cycles = wait.stall_start().saturating_sub(operation.issued);
        Self { count: 1, instructions: wait.ordinal - operation.ordinal, cycles }
    }

    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.instructions = self.instructions.saturating_add(other.instructions);
        self.cycles = self.cycles.saturating_add(other.cycles);
    }
}

impl Edge {
    pub fn new(cause: Cause) -> Self {
        Self {
            cause,
            retired: Occasions::default(),
            blamed: Occasions::default(),
            cycles: 0,
            ambiguous_cycles: 0,
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.cause = self.cause.min(other.cause);
        self.retired.add(other.retired);
        self.blamed.add(other.blamed);
        self.cycles = self.cycles.saturating_add(other.cycles);
        self.ambiguous_cycles = self.ambiguous_cycles.saturating_add(other.ambiguous_cycles);
    }
}

/// Records what a wait retired, and what it is blamed on.
pub fn record_wait(rows: &mut [Row], wait: &Step<'_>) {
    for operation in wait.retired {
        edge(rows, operation, wait).retired.add(Occasions::of(operation, wait));
        add(&mut rows[row_of(operation.line)].details.in_flight, wait.end().saturating_sub(operation.issued));
    }
    if let Some(blame) = wait.blame {
        edge(rows, &blame.culprit, wait).merge(&Edge {
            blamed: Occasions::of(&blame.culprit, wait),
            cycles: wait.stall,
            ambiguous_cycles: if blame.ambiguous { wait.stall } else { 0 },
            ..Edge::new(blame.culprit.cause)
        });
    }
}

fn edge<'r>(rows: &'r mut [Row], operation: &Awaited, wait: &Step<'_>) -> &'r mut Edge {
    let waits = &mut rows[row_of(operation.line)].waits;
    let index = waits.iter().position(|&(row, _)| row == wait.row).unwrap_or_else(|| {
        waits.push((wait.row, Edge::new(operation.cause)));
        waits.len() - 1
    });
    // An instruction can count on two counters, and the order in which waves are met must not matter.
    let edge = &mut waits[index].1;
    edge.cause = edge.cause.min(operation.cause);
    edge
}
