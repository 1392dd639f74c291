//! The finding that the instructions themselves are the cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wavetap_core::Generation;
use wavetap_isa::Class;

use super::words::{self, counted, number, percent};
use super::{Wording, waits};
use crate::explain::{Cause, Explanation, Finding, FindingKind, InstructionCost, ratio};

/// Beside matrix work, other instructions are overhead, and this share of the time is worth a word.
const OVERHEAD_SHARE: f64 = 0.1;
/// Elsewhere they are the work, and matter once they take this share.
const WORK_SHARE: f64 = 0.3;
const COMMONEST_SHOWN: usize = 3;
/// An opcode this many times rarer than the commonest is not named.
const RARE: u64 = 10;

/// The loop that issues most of the instructions, or else the whole kernel.
struct Region<'a> {
    in_loop: Option<usize>,
    instructions: Vec<&'a InstructionCost>,
    /// Its iterations, or the waves.
    runs: u64,
}

pub fn of(explanation: &Explanation, generation: Generation) -> Option<Finding> {
    let region = Region::of(explanation);
    let share = region.share_of_time(explanation);
    let has_matrix = region.per_run(|at| at.class == Class::Matrix) > 0.0;
    // Fewer instructions would only wait longer for memory that is saturated.
    let matters =
        if has_matrix { OVERHEAD_SHARE } else { WORK_SHARE.max(2.0 * waits::saturated_share(explanation)) };
    if share < matters {
        return None;
    }

    let title = if has_matrix {
        "Other instructions crowd out the matrix work"
    } else {
        "Issuing instructions takes much of the time"
    };
    let wording = Wording {
        title: format!(
            "{title}{}",
            region.in_loop.map_or(String::new(), |_| words::region(explanation, region.in_loop))
        ),
        evidence: format!(
            "{} runs {} ({}), which keep the SIMD issuing{} for {} of the time. The commonest: {}.",
            if region.in_loop.is_some() { "An iteration" } else { "A wave" },
            counted(region.per_run(|_| true), "instruction"),
            region.mix(),
            if has_matrix { " with the matrix unit idle" } else { "" },
            percent(share),
            region.commonest(),
        ),
        advice: region.advice(has_matrix, generation).to_owned(),
    };
    let start = region
        .in_loop
        .map(|index| &explanation.loops[index].header)
        .or(region.instructions.first().map(|at| &at.site));
    let finding = Finding::new(explanation, FindingKind::Issue, share, wording);
    Some(Finding { in_loop: region.in_loop, sites: start.into_iter().cloned().collect(), ..finding })
}

fn is_other_issue(cause: Cause) -> bool {
    cause.is_issue() && cause != Cause::IssueMatrix
}

impl<'a> Region<'a> {
    fn of(explanation: &'a Explanation) -> Self {
        let all = explanation.causes.sum_of(is_other_issue).total;
        // The loops that have more than half lie one inside the other, the innermost last.
        let in_loop =
            explanation.loops.iter().rposition(|found| found.causes.sum_of(is_other_issue).total > all / 2);
        let is_inside = |at: &&InstructionCost| {
            in_loop.is_none_or(|index| explanation.loops_around(at).any(|around| around == index))
        };
        Self {
            in_loop,
            instructions: explanation.instructions.iter().filter(is_inside).collect(),
            runs: in_loop.map_or(explanation.waves.traced, |index| explanation.loops[index].iterations),
        }
    }

    /// Waves issue side by side, so the time at stake is the SIMD's and not the sum of theirs.
    fn share_of_time(&self, explanation: &Explanation) -> f64 {
        let simds = explanation.all_simds();
        let issuing = ratio(simds.busy_cycles.saturating_sub(simds.matrix_cycles), simds.resident_cycles);
        let own = self
            .instructions
            .iter()
            .map(|at| at.causes.sum_of(is_other_issue).total)
            .fold(0, u64::saturating_add);
        issuing.min(1.0) * ratio(own, explanation.causes.sum_of(is_other_issue).total)
    }

    fn per_run(&self, wanted: impl Fn(&InstructionCost) -> bool) -> f64 {
        ratio(self.instructions.iter().filter(|at| wanted(at)).map(|at| at.hits).sum(), self.runs)
    }

    fn mix(&self) -> String {
        let counts = [
            (self.per_run(|at| at.class == Class::Matrix), "matrix"),
            (self.per_run(|at| at.class == Class::VectorAlu), "VALU"),
            (self.per_run(|at| at.class == Class::ScalarAlu), "SALU"),
            (self.per_run(|at| at.class == Class::Lds), "LDS"),
            (self.per_run(|at| at.class.is_memory() && at.class != Class::Lds), "memory"),
        ];
        let present = counts.into_iter().filter(|&(count, _)| count > 0.0);
        present.map(|(count, name)| format!("{} {name}", number(count))).collect::<Vec<_>>().join(", ")
    }

    fn commonest(&self) -> String {
        let mut hits: BTreeMap<&str, u64> = BTreeMap::new();
        let issued = self.instructions.iter().filter(|at| at.causes.sum_of(is_other_issue).total > 0);
        issued.for_each(|at| *hits.entry(at.opcode()).or_default() += at.hits);
        let mut hits: Vec<_> = hits.into_iter().collect();
        hits.sort_by_key(|&(_, hits)| Reverse(hits));
        let shown = hits
            .iter()
            .take(COMMONEST_SHOWN)
            .filter(|&&(_, count)| RARE * count >= hits[0].1)
            .map(|&(name, hits)| format!("{} {name}", number(ratio(hits, self.runs))));
        shown.collect::<Vec<_>>().join(", ")
    }

    fn advice(&self, has_matrix: bool, generation: Generation) -> &'static str {
        let is_mostly_fma = 2.0 * self.per_run(|at| at.mnemonic.contains("_fma")) > self.per_run(|_| true);
        match (has_matrix, self.in_loop) {
            (true, Some(_)) => {
                "Hoist address arithmetic out of the loop, use immediate offsets, or enlarge the tile."
            }
            (true, None) => {
                "Give each wave more matrix work for its set-up, with a larger tile or a longer sum."
            }
            (false, _) if is_mostly_fma && generation != Generation::Gfx10 => {
                "It is mostly multiply-adds. If they form a matrix product, use the matrix instructions."
            }
            (false, _) => {
                "Hoist what does not change, simplify index arithmetic, and use packed or wide instructions."
            }
        }
    }
}
