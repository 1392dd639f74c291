//! Sums the engines' summaries into a verdict.

use std::collections::{BTreeMap, BTreeSet};

use wavetap_core::{GpuAddress, Pc};
use wavetap_decode::Summary;

use super::observer::Observed;
use super::{Dispatch, Source};
use crate::{Doubt, Note, Verdict};

/// A damaged trace can name any number of code objects.
const MOST_MISSING_CODE: usize = 16;

#[derive(Clone, Copy)]
struct Summaries<'a>(&'a [(u32, &'a Summary)]);

impl Summaries<'_> {
    fn sum(self, count: fn(&Summary) -> u64) -> u64 {
        self.0.iter().map(|(_, summary)| count(summary)).sum()
    }

    fn positive(self, count: fn(&Summary) -> u64) -> Option<u64> {
        Some(self.sum(count)).filter(|&sum| sum > 0)
    }

    fn engines(self, test: fn(&Summary) -> bool) -> Option<Vec<u32>> {
        let engines: Vec<u32> =
            self.0.iter().filter(|(_, summary)| test(summary)).map(|&(number, _)| number).collect();
        Some(engines).filter(|engines| !engines.is_empty())
    }
}

pub(super) fn verdict(dispatch: &Dispatch, summaries: &[(u32, &Summary)], observed: &Observed) -> Verdict {
    let summaries = Summaries(summaries);
    let mut doubts = [dispatch.doubts.as_slice(), &observed.doubts].concat();
    doubts.extend(damage(summaries));
    doubts.extend(missing_code(dispatch, summaries));
    doubts.extend(summaries.positive(|summary| summary.unmatched).map(|count| Doubt::Unmatched {
        count,
        of: summaries.sum(|summary| summary.instructions),
        first_pc: summaries.0.iter().find_map(|(_, summary)| summary.first_unmatched),
    }));
    if summaries.sum(|summary| summary.instructions) == 0 && dispatch.recorded_totals().is_none() {
        let traced_cus: BTreeSet<u8> =
            dispatch.engines.iter().filter_map(|engine| engine.traced_cu).collect();
        let busy_cus = observed.busy_cus.iter().copied().collect();
        doubts.push(Doubt::NoInstructions { traced_cus: traced_cus.into_iter().collect(), busy_cus });
    }
    let note = match &dispatch.source {
        Source::Raw(raw) => raw.bound().note.clone(),
        Source::Decoded(..) => Some(Note::AlreadyDecoded),
    };
    Verdict {
        waves_seen: summaries.sum(|summary| summary.waves_seen),
        waves_traced: observed.waves.values().map(|waves| waves.traced).sum(),
        synthetic: dispatch.synthetic,
        doubts,
        notes: note.into_iter().collect(),
    }
}

fn damage(summaries: Summaries<'_>) -> impl Iterator<Item = Doubt> {
    let lost = summaries.engines(|summary| summary.data_lost).map(|engines| Doubt::DataLost { engines });
    // After a loss, waves without an end are no sign of a short buffer.
    let cut_off = summaries
        .engines(|summary| summary.cut_off || (summary.waves_unfinished > 0 && !summary.data_lost))
        .map(|engines| Doubt::CutOff {
            engines,
            waves_running: summaries.sum(|summary| summary.waves_unfinished),
        });
    let invalid = summaries.engines(|summary| summary.invalid_tokens > 0).map(|engines| {
        Doubt::InvalidTokens { engines, count: summaries.sum(|summary| summary.invalid_tokens) }
    });
    let incomplete =
        summaries.positive(|summary| summary.waves_incomplete).map(|count| Doubt::WavesIncomplete { count });
    [lost, cut_off, invalid, incomplete].into_iter().flatten()
}

fn missing_code(dispatch: &Dispatch, summaries: Summaries<'_>) -> Vec<Doubt> {
    let Source::Raw(raw) = &dispatch.source else { return Vec::new() };
    let mut first_by_id = BTreeMap::<u64, Pc>::new();
    for &pc in summaries.0.iter().flat_map(|(_, summary)| &summary.missing_code) {
        first_by_id.entry(pc.code_object).or_insert(pc);
    }
    let program = raw.program();
    let doubt = |pc: Pc| {
        let file = program.objects().and_then(|objects| objects.file(pc));
        match (file.map(|(file, _)| (file, file.object(program.generation()))), pc.code_object) {
            (Some((_, Err(unusable))), _) => unusable,
            (Some((file, Ok(_))), _) => Doubt::OutsideCode { pc, file: file.extent.clone() },
            (None, 0) => Doubt::UnknownAddress {
                address: GpuAddress(pc.address),
                candidate: raw.candidates.suggest(pc),
            },
            (None, id) => Doubt::MissingCode { id },
        }
    };
    first_by_id.into_values().take(MOST_MISSING_CODE).map(doubt).collect()
}
