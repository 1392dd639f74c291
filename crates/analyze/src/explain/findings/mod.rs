//! Runs the rules, keeps one finding for each remedy, and ranks them.

mod draft;
mod kernel;
mod notes;
mod region;
mod rules;

use self::draft::Draft;
use self::kernel::Kernel;
use self::region::Region;
use super::hardware::Gpu;
use super::words::{self, counted};
use super::{Explanation, Finding, Note, Remedy};

/// A finding is worth the reader's time if it could save the first share, and is expected to save the second.
const SMALLEST_BOUND: f64 = 0.03;
const SMALLEST_EXPECTED: f64 = 0.01;

/// Remedies that pull opposite ways. Of each pair, only the higher ranked is kept.
const OPPOSITES: [(Remedy, Remedy); 9] = [
    (Remedy::RaiseOccupancy, Remedy::DeepenPipeline),
    (Remedy::RaiseOccupancy, Remedy::CutSpills),
    (Remedy::RaiseOccupancy, Remedy::Unroll),
    (Remedy::CutSpills, Remedy::DeepenPipeline),
    (Remedy::CutSpills, Remedy::PrefetchLds),
    (Remedy::CutSpills, Remedy::IssueLoadsEarlier),
    (Remedy::CutSpills, Remedy::Unroll),
    (Remedy::StaggerWaves, Remedy::FewerBarriers),
    (Remedy::MoveFewerBytes, Remedy::DeepenPipeline),
];

pub fn of(explanation: &Explanation, gpu: Option<&Gpu>) -> (Vec<Finding>, Vec<Note>) {
    let kernel = gpu.filter(|_| explanation.waves.traced > 0).map(|gpu| Kernel::new(explanation, gpu));
    let findings = kernel.as_ref().map(ranked).unwrap_or_default();
    let notes = notes::of(explanation, gpu, &findings);
    (findings, notes)
}

fn ranked(kernel: &Kernel<'_>) -> Vec<Finding> {
    let explanation = kernel.explanation;
    // What else these waves show is not about the kernel.
    if let Some(draft) = rules::trace_elsewhere::find(kernel) {
        return vec![draft.finish(Remedy::TraceElsewhere, None, explanation)];
    }
    let regions = Region::all(kernel);
    let of_kernel = rules::OF_KERNEL
        .iter()
        .filter_map(|&(remedy, find)| Some(find(kernel)?.finish(remedy, None, explanation)));
    let of_regions = rules::OF_REGION.iter().filter_map(|&(remedy, find)| {
        summed(
            remedy,
            regions.iter().filter_map(|region| Some((region.in_loop, find(region)?))).collect(),
            explanation,
        )
    });
    let is_worth_it =
        |found: &Finding| found.max_saving >= SMALLEST_BOUND && found.expected_saving >= SMALLEST_EXPECTED;
    let mut candidates: Vec<_> = of_kernel.chain(of_regions).filter(is_worth_it).collect();
    candidates.sort_by(|one, other| other.expected_saving.total_cmp(&one.expected_saving));

    let mut findings: Vec<Finding> = Vec::new();
    for candidate in candidates {
        let opposes = |kept: &Finding| {
            OPPOSITES.contains(&(kept.remedy, candidate.remedy))
                || OPPOSITES.contains(&(candidate.remedy, kept.remedy))
        };
        if !findings.iter().any(opposes) {
            findings.push(candidate);
        }
    }
    findings
}

/// One finding with the savings of all regions, in the words of the one that saves most.
fn summed(remedy: Remedy, drafts: Vec<(Option<usize>, Draft)>, explanation: &Explanation) -> Option<Finding> {
    let (saving, others) = (drafts.iter().map(|(_, draft)| draft.saving).sum(), drafts.len().checked_sub(1)?);
    let (in_loop, mut draft) = drafts
        .into_iter()
        .max_by(|(_, one), (_, other)| one.saving.expected.total_cmp(&other.saving.expected))?;
    draft.title += &words::region(explanation, in_loop);
    if draft.saving.is_much_less_than(saving) {
        draft.evidence +=
            &format!(" The saving includes {} of the code.", counted(others as f64, "other part"));
    }
    Some(Draft { saving, ..draft }.finish(remedy, in_loop, explanation))
}
