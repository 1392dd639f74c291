//! What rocprofv3's sums for each instruction give, when no wave is left to replay.

use wavetap_isa::{Class, Counter};
use wavetap_store::{Operation, RecordedTotals};

use super::merge::{Line, Merged};
use crate::explain::Cause;
use crate::explain::fold::costs;
use crate::explain::graphs::Graphs;
use crate::explain::replay::Op;

pub fn add(merged: &mut Merged, totals: &[RecordedTotals], graphs: &Graphs<'_>) {
    let mut hits_before = 0_u64;
    for row in totals.iter().filter(|row| row.hits > 0) {
        let Some(operation) = graphs.program.instruction(row.pc) else { continue };
        let op = Op::of(graphs.program, &operation);
        // Later writers count the message and the wait of a gfx9 barrier apart.
        let is_doubled = operation.class == Class::Barrier && row.hits == hits_before.saturating_mul(2);
        hits_before = if is_doubled { hits_before } else { row.hits };

        let [latency, stall, idle] = [row.latency, row.stall, row.idle].map(|cycles| cycles.max(0) as u64);
        let stall = if op.issue.is_issue() { stall.min(latency) } else { latency };
        let block = graphs.around(row.pc).block_at(row.pc).map_or(row.pc, |block| block.first);
        // A damaged table can list an address twice.
        let empty = || Line { block, matrix_cycles: op.matrix_cycles, ..Line::default() };
        let line = merged.lines.entry(row.pc).or_insert_with(empty);
        costs::add(&mut line.hits, hits_before);
        for (cause, cycles) in [
            (Cause::Idle, idle),
            (wait_cause(&operation).unwrap_or(op.stall), stall),
            (op.issue, latency - stall),
        ] {
            costs::add(&mut line.causes[cause].total, cycles);
            costs::add(&mut merged.waves.cycles, cycles);
        }
    }
}

/// What a wait is for, as far as its counters alone tell. Before gfx10, stores are on the counter of loads.
fn wait_cause(operation: &Operation) -> Option<Cause> {
    let cause = |(counter, _)| match counter {
        Counter::Vm | Counter::Load | Counter::Sample | Counter::Bvh => Cause::WaitLoad,
        Counter::Vs | Counter::Store => Cause::WaitStore,
        Counter::Ds => Cause::WaitLds,
        Counter::Km => Cause::WaitScalar,
        _ => Cause::WaitOther,
    };
    operation
        .wait_counts
        .iter()
        .map(cause)
        .reduce(|one, other| if one == other { one } else { Cause::WaitOther })
}
