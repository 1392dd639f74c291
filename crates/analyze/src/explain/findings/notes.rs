//! What has no remedy: a limit that is near, and costs that the evidence does not explain.

use crate::explain::hardware::Gpu;
use crate::explain::words::percent;
use crate::explain::{Cause, Explanation, Finding, FindingKind, Limiter, Note, NoteKind, Remedy};

/// With a unit this busy, no change that leaves its work alone saves a tenth.
const NEAR_LIMIT: f64 = 0.9;
/// A cause with this exposed share of the wave time should not go without a word.
const LARGE_COST: f64 = 0.2;
const TRAP_COST: f64 = 0.02;

pub fn of(explanation: &Explanation, gpu: Option<&Gpu>, findings: &[Finding]) -> Vec<Note> {
    if findings.iter().any(|finding| finding.remedy == Remedy::TraceElsewhere) {
        return Vec::new();
    }
    let undecided = [
        missing_evidence(explanation, gpu).or_else(|| unexplained_cost(explanation, findings)),
        unexplained_tail(explanation, findings),
        traps(explanation),
    ];
    let undecided = undecided.into_iter().flatten().map(|text| Note { kind: NoteKind::Undecided, text });
    near_limit(explanation)
        .map(|text| Note { kind: NoteKind::NearLimit, text })
        .into_iter()
        .chain(undecided)
        .collect()
}

fn near_limit(explanation: &Explanation) -> Option<String> {
    let bound = explanation
        .main_measures()
        .bound
        .filter(|bound| bound.limit != Limiter::Latency && bound.share >= NEAR_LIMIT)?;
    let less = match bound.limit {
        Limiter::Matrix => "matrix work",
        Limiter::Memory => "memory traffic",
        Limiter::Lds => "LDS traffic",
        _ => "instructions to issue",
    };
    let left = percent((1.0 - bound.share).max(0.01));
    Some(format!("It is near that limit: with the same {less}, no change there saves more than {left}."))
}

fn missing_evidence(explanation: &Explanation, gpu: Option<&Gpu>) -> Option<String> {
    if explanation.totals_only {
        let text = "Only totals are left, which do not show what was exposed or what a wait was for. For findings, \
                    keep the .att files with their code objects, or the wave files.";
        return Some(text.to_owned());
    }
    if explanation.waves.traced == 0 {
        return None;
    }
    if gpu.is_none() {
        return Some(
            "This generation of GPUs is not supported, so there are costs but no conclusions.".to_owned(),
        );
    }
    // The verdict says why, and what to do about it.
    let share = percent(explanation.share(explanation.unmatched_cycles));
    (!explanation.is_mostly_matched()).then(|| {
        format!(
            "{share} of wave time is not matched to code, so only the grid and the waves' work are judged."
        )
    })
}

fn unexplained_cost(explanation: &Explanation, findings: &[Finding]) -> Option<String> {
    let cost = explanation.causes.ranked().into_iter().max_by_key(|cost| cost.exposed_cycles)?;
    let exposed = Some(explanation.share(cost.exposed_cycles)).filter(|&share| share >= LARGE_COST)?;
    let is_explained = |finding: &Finding| {
        let is_about_time_lost = !matches!(finding.kind, FindingKind::Issue | FindingKind::Occupancy);
        finding.cause == Some(cost.cause) || (is_about_time_lost && finding.max_saving >= exposed)
    };
    if findings.iter().any(is_explained) || near_limit(explanation).is_some() {
        return None;
    }
    let next = match cost.cause {
        Cause::WaitLoad | Cause::WaitStore | Cause::StallVmem => {
            "Count L2 hits and the bytes fetched from memory, which a trace lacks"
        }
        Cause::WaitLds | Cause::StallLds => "Count LDS bank conflicts",
        Cause::Barrier => {
            "Trace another SIMD, or mark the phases with s_ttracedata, to see the wave that comes last"
        }
        Cause::Idle | Cause::WaitScalar | Cause::StallSmem => {
            "Count the misses of the instruction and scalar caches"
        }
        Cause::Trap => return None,
        _ => "Trace a dispatch with more waves on each SIMD, to see whether they hide it",
    };
    Some(format!(
        "{} of wave time is exposed as \"{}\", and no remedy fits the evidence. {next}.",
        percent(exposed),
        cost.cause
    ))
}

fn unexplained_tail(explanation: &Explanation, findings: &[Finding]) -> Option<String> {
    let tail = explanation.occupancy.as_ref().filter(|occupancy| occupancy.unfinished_waves == 0)?.tail;
    let is_explained =
        findings.iter().any(|finding| matches!(finding.remedy, Remedy::FillGrid | Remedy::BalanceWork));
    let is_sample = explanation.verdict.waves_seen > explanation.waves.traced && explanation.waves.traced > 0;
    (tail.lost >= LARGE_COST && is_sample && !is_explained && near_limit(explanation).is_none()).then(|| {
        format!(
            "Waves end at different times, which leaves {} of the time unfilled, but the traced ones do about equal \
             work. Trace another compute unit to compare.",
            percent(tail.lost)
        )
    })
}

fn traps(explanation: &Explanation) -> Option<String> {
    let share =
        Some(explanation.share(explanation.causes[Cause::Trap].total)).filter(|&share| share >= TRAP_COST)?;
    Some(format!(
        "Waves were trapped or switched out for {} of their time. Capture on a GPU that no other process uses, with no \
         debugger or PC sampling.",
        percent(share)
    ))
}
