//! Puts the instructions of both captures on the source lines of one.
//!
//! Lines move when the source is edited, and a rebuild may have none. Paired instructions carry them over.

use std::collections::BTreeMap;

use super::matching::Pair;
use super::samples::Samples;
use crate::explain::noise::Grouped;
use crate::explain::{Explanation, LineInfo, SourceLine};

/// The cycles of each line, before and after, and those of the instructions that have none.
pub fn costs<'a>(
    old: &Samples<'a>,
    new: &Samples<'a>,
    pairs: &[Pair],
) -> BTreeMap<Option<&'a SourceLine>, [Grouped; 2]> {
    let (before, after) = (old.typical, new.typical);
    let both = pairs.iter().filter_map(|pair| pair.before.zip(pair.after));
    let lines = match [before, after].map(|side| side.line_info == LineInfo::Usable) {
        [_, true] => [carried_over(before, after, both.collect()), own_lines(after)],
        [true, false] => {
            [own_lines(before), carried_over(after, before, both.map(|(old, new)| (new, old)).collect())]
        }
        [false, false] => return BTreeMap::new(),
    };
    let mut costs: BTreeMap<_, [Grouped; 2]> = BTreeMap::new();
    for (side, (samples, lines)) in [old, new].into_iter().zip(lines).enumerate() {
        for (index, line) in lines.into_iter().enumerate() {
            costs.entry(line).or_default()[side] += samples.instruction(index);
        }
    }
    costs
}

fn own_lines(explanation: &Explanation) -> Vec<Option<&SourceLine>> {
    explanation.instructions.iter().map(|instruction| instruction.site.source.as_ref()).collect()
}

/// The line in `home` of each instruction of `away`. `partners` maps indices of `away` to those of `home`.
fn carried_over<'a>(
    away: &'a Explanation,
    home: &'a Explanation,
    partners: BTreeMap<usize, usize>,
) -> Vec<Option<&'a SourceLine>> {
    let (away_lines, home_lines) = (own_lines(away), own_lines(home));
    if away.line_info != LineInfo::Usable {
        return (0..away_lines.len()).map(|index| home_lines[*partners.get(&index)?]).collect();
    }
    let mut votes: BTreeMap<&SourceLine, BTreeMap<&SourceLine, usize>> = BTreeMap::new();
    for (from, to) in partners.iter().filter_map(|(&one, &other)| away_lines[one].zip(home_lines[other])) {
        // Staying put counts double, as common opcodes are easily paired across lines.
        let stays = (from.file_name(), from.line) == (to.file_name(), to.line);
        *votes.entry(from).or_default().entry(to).or_default() += 1 + usize::from(stays);
    }
    let moved = |line| Some(*votes.get(line)?.iter().max_by_key(|&(_, votes)| votes)?.0);
    away_lines.iter().map(|&line| line.map(|line| moved(line).unwrap_or(line))).collect()
}
