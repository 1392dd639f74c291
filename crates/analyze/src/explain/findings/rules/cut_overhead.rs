//! Issuing instructions is itself the cost.

use std::collections::BTreeMap;

use wavetap_isa::Class;

use crate::explain::findings::draft::Draft;
use crate::explain::findings::region::Region;
use crate::explain::words::{counted, number, percent};
use crate::explain::{Cause, Confidence, Cycles, FindingKind, HeldBy, InstructionCost, Limiter, ratio};

/// Without matrix work, the instructions are the work, and matter once issuing them takes this share of the time.
const WORK_SHARE: f64 = 0.3;
/// Real fixes removed from a fifth to a half of the instructions.
const REMOVABLE: f64 = 1.0 / 3.0;
const COMMONEST_SHOWN: usize = 3;

fn is_other_issue(cause: Cause) -> bool {
    cause.is_issue() && cause != Cause::IssueMatrix
}

pub fn find(region: &Region<'_>) -> Option<Draft> {
    let bound = region.bound;
    let matrix = region
        .per_pass(region.instructions.iter().filter(|at| at.class == Class::Matrix).map(|at| at.hits).sum());
    // Measures cover inner loops too, so the region has its part of their issue.
    let explanation = region.kernel.explanation;
    let around = region.in_loop.map_or(&explanation.causes, |index| &explanation.loops[index].causes);
    let own = ratio(region.causes.sum_of(is_other_issue).total, around.sum_of(is_other_issue).total);
    let weight = own / ratio(region.causes.sum().total, around.sum().total).max(f64::MIN_POSITIVE);
    let issuing = (weight * bound.issue).min(1.0);
    if region.is_held_by_memory() || (matrix == 0.0 && issuing < WORK_SHARE) {
        return None;
    }
    // What issues while the matrix unit works is free, unless a barrier makes the other waves wait for it.
    let in_the_open = (weight * (1.0 - bound.latency - bound.matrix)).clamp(0.0, issuing);
    let held_up = region.root_causes.sum_of(is_other_issue).exposed;
    let slow = region.loss(|at| {
        if at.held_by == Some(HeldBy::Unit) { at.causes[Cause::StallValu] } else { Cycles::default() }
    });
    let cost = in_the_open + region.part(held_up.saturating_add(slow.cycles.exposed));

    let (title, beside) = if matrix > 0.0 {
        (
            "Other instructions crowd out the matrix work",
            format!(" for {} on the matrix unit", number(matrix)),
        )
    } else {
        ("Issuing instructions takes much of the time", String::new())
    };
    let first = region.instructions.first()?;
    Some(Draft {
        kind: FindingKind::Issue,
        cause: None,
        confidence: Confidence::Likely,
        saving: region.saving(REMOVABLE * cost, issuing.max(cost), &[Limiter::Issue]),
        title: title.to_owned(),
        evidence: format!(
            "In {}, {} issue{beside}. Issuing them takes {} of the time there. The commonest: {}.",
            region.pass(),
            counted(
                region.per_pass(issued(region).map(|at| at.hits).sum()),
                if matrix > 0.0 { "other instruction" } else { "instruction" }
            ),
            percent(issuing),
            commonest(region),
        ),
        advice: advice(region, matrix > 0.0).to_owned(),
        sites: vec![region.in_loop.map_or(&first.site, |index| &explanation.loops[index].header).clone()],
    })
}

fn issued<'a>(region: &Region<'a>) -> impl Iterator<Item = &'a InstructionCost> {
    region.instructions.iter().copied().filter(|at| at.causes.sum_of(is_other_issue).total > 0)
}

fn commonest(region: &Region<'_>) -> String {
    let mut hits: BTreeMap<&str, u64> = BTreeMap::new();
    issued(region).for_each(|at| *hits.entry(at.opcode()).or_default() += at.hits);
    let mut hits: Vec<_> = hits.into_iter().collect();
    hits.sort_by_key(|&(_, hits)| std::cmp::Reverse(hits));
    let shown = hits
        .iter()
        .take(COMMONEST_SHOWN)
        .map(|&(name, hits)| format!("{} {name}", number(region.per_pass(hits))));
    shown.collect::<Vec<_>>().join(", ")
}

fn advice(region: &Region<'_>, has_matrix: bool) -> &'static str {
    let multiply_adds: u64 = issued(region).filter(|at| at.mnemonic.contains("_fma")).map(|at| at.hits).sum();
    let is_mostly_products = multiply_adds > issued(region).map(|at| at.hits).sum::<u64>() / 2;
    match (has_matrix, region.in_loop) {
        (true, Some(_)) => {
            "Hoist address arithmetic out of the loop, use immediate offsets, and drop needless moves and conversions."
        }
        (true, None) => "Simplify the set-up and the epilogue, and use immediate offsets.",
        (false, _) if is_mostly_products && region.kernel.gpu.family.has_matrix_unit() => {
            "It is mostly multiply-adds. If they form a matrix product, use the matrix instructions."
        }
        (false, _) => {
            "Hoist what does not change, simplify index arithmetic, and use packed or cheaper instructions."
        }
    }
}
