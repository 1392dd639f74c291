//! Joins runs of cheap instructions into one row each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use wavetap_isa::Class;

use super::{MnemonicCount, Row};
use crate::explain::{Causes, Explanation, Site, SourceLine};

/// An instruction with this share of the listing's cycles keeps its row, so at most 200 do for their cost.
const DEAR: f64 = 0.005;
/// A wait shows the shape of the code, and keeps its row from a tenth of that.
const DEAR_WAIT: f64 = DEAR / 10.0;

/// A longer run would hide where in it the time goes. It does not hold for code that never ran.
const LONGEST_RUN: usize = 6;

pub(super) fn fold(rows: Vec<Row>, explanation: &Explanation) -> Vec<Row> {
    let total = rows.iter().map(|row| row.cycles.total as f64).sum::<f64>().max(1.0);
    let awaited: BTreeSet<_> = rows.iter().filter_map(|row| Some(row.waited_for.as_ref()?.pc)).collect();
    let stands_alone = |row: &Row| {
        let share = row.cycles.total as f64 / total;
        match explanation.instruction(row.site.pc).map(|cost| cost.class) {
            None => false,
            Some(Class::Barrier | Class::Branch | Class::ConditionalBranch | Class::Call | Class::Jump) => {
                true
            }
            Some(Class::VectorMemory | Class::Flat) => true,
            Some(_) if awaited.contains(&row.site.pc) => true,
            Some(Class::Wait) => share >= DEAR_WAIT,
            Some(_) => share >= DEAR,
        }
    };
    let (mut folded, mut run) = (Vec::new(), Vec::<Row>::new());
    // The first row of the run that is no silent hint.
    let mut leader: Option<(u64, Option<usize>)> = None;
    for row in rows {
        let key = (row.hits > 0 || Class::of_mnemonic(row.site.mnemonic()) != Class::Hint)
            .then_some((row.hits, row.in_loop));
        let is_alone = stands_alone(&row);
        let is_full = run.len() >= LONGEST_RUN && leader.is_some_and(|(hits, _)| hits > 0);
        if is_alone || is_full || leader.zip(key).is_some_and(|(leader, key)| leader != key) {
            folded.extend(joined(std::mem::take(&mut run), explanation));
            leader = None;
        }
        if is_alone {
            folded.push(row);
        } else {
            leader = leader.or(key);
            run.push(row);
        }
    }
    folded.extend(joined(run, explanation));
    folded
}

fn joined(mut run: Vec<Row>, explanation: &Explanation) -> Option<Row> {
    if run.len() <= 1 {
        return run.pop();
    }
    let (mut counts, mut causes) = (BTreeMap::<&str, usize>::new(), Causes::default());
    for row in &run {
        *counts.entry(row.site.mnemonic().trim_end_matches("_e32").trim_end_matches("_e64")).or_default() +=
            1;
        explanation.instruction(row.site.pc).into_iter().for_each(|cost| causes += &cost.causes);
    }
    let mut folded: Vec<_> = counts
        .into_iter()
        .map(|(mnemonic, count)| MnemonicCount { mnemonic: mnemonic.to_owned(), count })
        .collect();
    folded.sort_by_key(|mnemonic| Reverse(mnemonic.count));
    let sum = |part: fn(&Row) -> Option<f64>| run.iter().filter_map(part).reduce(|sum, cycles| sum + cycles);
    let ran = run.iter().rfind(|row| row.hits > 0).unwrap_or(&run[0]);
    Some(Row {
        site: Site { source: commonest_source(&run), ..run[0].site.clone() },
        instructions: run.len(),
        folded,
        in_loop: ran.in_loop,
        hits: ran.hits,
        inferred_hits: 0,
        cycles: causes.sum(),
        share: explanation.share(causes.sum().total),
        first_pass_cycles: sum(|row| row.first_pass_cycles),
        cycles_per_hit: sum(|row| row.cycles_per_hit),
        cause: causes.main(),
        waited_for: None,
        in_flight: ran.in_flight,
    })
}

fn commonest_source(run: &[Row]) -> Option<SourceLine> {
    let mut counts = BTreeMap::<&SourceLine, usize>::new();
    run.iter()
        .filter_map(|row| row.site.source.as_ref())
        .for_each(|source| *counts.entry(source).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(source, _)| source.clone())
}
