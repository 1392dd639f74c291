//! Puts the largest costs into words, with what to try.

mod advice;
mod issue;
mod losses;
mod residency;
mod waits;
mod words;

use wavetap_core::Generation;

use super::{Explanation, Finding, FindingKind};

const MOST_FINDINGS: usize = 5;
/// A smaller saving is not worth the reader's time.
const SMALLEST_SAVING: f64 = 0.02;

pub fn of(explanation: &Explanation, generation: Generation) -> Vec<Finding> {
    let mut findings = losses::of(explanation, generation);
    findings.extend(issue::of(explanation, generation));
    findings.extend(residency::occupancy(explanation));
    findings.extend(residency::tail(explanation));
    findings.retain(|finding| finding.max_saving >= SMALLEST_SAVING);
    findings.sort_by(|one, other| other.max_saving.total_cmp(&one.max_saving));
    findings.truncate(MOST_FINDINGS);
    findings
}

/// What a finding says.
struct Wording {
    title: String,
    evidence: String,
    advice: String,
}

impl Finding {
    /// A finding about the kernel as a whole.
    fn new(explanation: &Explanation, kind: FindingKind, max_saving: f64, wording: Wording) -> Self {
        Self {
            kind,
            cause: None,
            title: wording.title,
            evidence: wording.evidence,
            sites: Vec::new(),
            in_loop: None,
            max_saving,
            max_saving_cycles: (max_saving * explanation.traced_cycles() as f64).round() as u64,
            advice: wording.advice,
        }
    }
}
