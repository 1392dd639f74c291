//! What a rule gives.

use crate::explain::{Cause, Confidence, Explanation, Finding, FindingKind, Remedy, Site};

/// What a fix wins of the cost that it aims at, unless it removes the cost's cause outright. Doubling the bytes
/// in flight, the waves or the work of a pass halves a wait.
pub const HALF: f64 = 0.5;

/// A finding without its remedy and its loop, which the rule's place in the tables gives.
pub struct Draft {
    pub kind: FindingKind,
    pub cause: Option<Cause>,
    pub confidence: Confidence,
    pub saving: Saving,
    pub title: String,
    pub evidence: String,
    pub advice: String,
    pub sites: Vec<Site>,
}

/// Shares of the dispatch's time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Saving {
    pub expected: f64,
    pub most: f64,
}

impl Saving {
    pub fn is_much_less_than(self, all: Self) -> bool {
        self.most < 0.8 * all.most
    }
}

impl std::iter::Sum for Saving {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            expected: sum.expected + part.expected,
            most: sum.most + part.most,
        })
    }
}

impl Draft {
    pub fn finish(self, remedy: Remedy, in_loop: Option<usize>, explanation: &Explanation) -> Finding {
        let Self { kind, cause, confidence, saving, title, evidence, advice, sites } = self;
        let max_saving = saving.most.clamp(0.0, 1.0);
        Finding {
            remedy,
            confidence,
            kind,
            cause,
            title,
            evidence,
            sites,
            in_loop,
            max_saving,
            max_saving_cycles: (max_saving * explanation.traced_cycles() as f64).round() as u64,
            expected_saving: saving.expected.min(max_saving).max(0.0),
            advice,
        }
    }
}
