//! The finding that the instructions themselves are the cost.

use std::collections::BTreeMap;

use wavetap_isa::Class;

use super::Wording;
use super::words::{self, counted, number, percent};
use crate::explain::{Cause, Explanation, Finding, FindingKind, InstructionCost, ratio};

/// Beside matrix work, other instructions are overhead, and this share of the time is worth a word.
const OVERHEAD_SHARE: f64 = 0.1;
/// Elsewhere they are the work, and matter once they take this share.
const WORK_SHARE: f64 = 0.3;
const COMMONEST_SHOWN: usize = 3;

pub fn of(explanation: &Explanation) -> Option<Finding> {
    let is_other_issue = |cause: Cause| cause.is_issue() && cause != Cause::IssueMatrix;
    let cycles_of = |instruction: &InstructionCost| instruction.causes.sum_of(is_other_issue).total;
    let mut by_region: BTreeMap<Option<usize>, u64> = BTreeMap::new();
    for instruction in &explanation.instructions {
        let cycles = by_region.entry(instruction.in_loop).or_default();
        *cycles = cycles.saturating_add(cycles_of(instruction));
    }
    let (in_loop, cycles) = by_region.into_iter().max_by_key(|&(_, cycles)| cycles)?;
    let region: Vec<_> = explanation.instructions.iter().filter(|at| at.in_loop == in_loop).collect();

    // Waves issue side by side, so the time at stake is the SIMD's and not the sum of theirs.
    let simds = explanation.all_simds();
    let issuing = ratio(simds.busy_cycles.saturating_sub(simds.matrix_cycles), simds.resident_cycles);
    let share = issuing * ratio(cycles, explanation.causes.sum_of(is_other_issue).total);
    let hits_of = |class| region.iter().filter(|at| at.class == class).map(|at| at.hits).sum::<u64>();
    let has_matrix = hits_of(Class::Matrix) > 0;
    if share < if has_matrix { OVERHEAD_SHARE } else { WORK_SHARE } {
        return None;
    }

    let (runs, unit) = match in_loop {
        Some(index) => (explanation.loops[index].iterations, "An iteration"),
        None => (explanation.waves.traced, "A wave"),
    };
    let mix = [
        (Class::Matrix, "matrix"),
        (Class::VectorAlu, "VALU"),
        (Class::ScalarAlu, "SALU"),
        (Class::Lds, "LDS"),
    ];
    let mix = mix.into_iter().filter(|&(class, _)| hits_of(class) > 0);
    let mix: Vec<_> =
        mix.map(|(class, name)| format!("{} {name}", number(ratio(hits_of(class), runs)))).collect();
    let evidence = format!(
        "{unit} runs {} ({}), which keep the SIMD issuing for {} of the time{}. The commonest: {}.",
        counted(ratio(region.iter().map(|at| at.hits).sum(), runs), "instruction"),
        mix.join(", "),
        percent(share),
        if has_matrix { " while the matrix unit is idle" } else { "" },
        commonest(&region, runs),
    );
    let (title, advice) = if has_matrix {
        (
            "Other instructions crowd out the matrix work",
            "Hoist address arithmetic out of the loop, use immediate offsets, or enlarge the tile so that each \
             matrix instruction needs fewer others.",
        )
    } else {
        (
            "The instruction count sets the pace",
            "Do less per element: hoist what does not change, replace divisions and 64-bit index arithmetic, and \
             handle several elements per lane with packed or wide instructions.",
        )
    };
    let title = format!("{title}{}", words::region(explanation, in_loop));
    let start = in_loop.map(|index| &explanation.loops[index].header).or(region.first().map(|at| &at.site));
    let finding = Finding::new(
        explanation,
        FindingKind::Issue,
        share,
        Wording { title, evidence, advice: advice.into() },
    );
    Some(Finding { in_loop, sites: start.into_iter().cloned().collect(), ..finding })
}

fn commonest(region: &[&InstructionCost], runs: u64) -> String {
    let mut hits: BTreeMap<&str, u64> = BTreeMap::new();
    for instruction in
        region.iter().filter(|at| !matches!(at.class, Class::Matrix | Class::Wait | Class::Nop))
    {
        *hits.entry(instruction.opcode()).or_default() += instruction.hits;
    }
    let mut hits: Vec<_> = hits.into_iter().collect();
    hits.sort_by_key(|&(_, hits)| std::cmp::Reverse(hits));
    let shown = hits
        .iter()
        .take(COMMONEST_SHOWN)
        .map(|&(name, hits)| format!("{} {name}", number(ratio(hits, runs))));
    shown.collect::<Vec<_>>().join(", ")
}
