//! Sums the engines' summaries into a verdict.

use std::collections::{BTreeMap, BTreeSet};

use wavetap_core::{GpuAddress, Pc};
use wavetap_decode::Summary;

use super::observer::Observed;
use super::raw::Raw;
use super::{Dispatch, Source};
use crate::{Doubt, Note, Verdict};

/// A damaged trace can name any number of code objects.
const MOST_MISSING_CODE: usize = 16;
/// If waves find their place again and no more than this share is unmatched, tokens were lost: the code is right.
const MOST_UNMATCHED_IN_RIGHT_CODE: f64 = 0.1;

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
    doubts.extend(wrong_arch(dispatch));
    doubts.extend(damage(summaries));
    let mut notes = match &*dispatch.source {
        Source::Raw(raw) => {
            doubts.extend(missing_code(dispatch, raw, summaries));
            doubts.extend(mismatch(raw, summaries));
            raw.bound().findings.notes.iter().cloned().chain(damaged_code(raw, observed)).collect()
        }
        Source::Decoded(directory, _) if directory.is_totals_only => {
            doubts.push(Doubt::TotalsOnly);
            Vec::new()
        }
        Source::Decoded(directory, _) => vec![directory.note()],
    };
    doubts.extend(summaries.positive(|summary| summary.unmatched).map(|count| Doubt::Unmatched {
        count,
        of: summaries.sum(|summary| summary.instructions),
        first_pc: summaries.0.iter().find_map(|(_, summary)| summary.first_unmatched),
    }));
    doubts.extend(gaps(summaries));
    notes.extend(summaries.positive(|summary| summary.inferred_waits).map(|_| Note::InferredWaits));
    doubts.extend(no_instructions(dispatch, summaries, observed));
    Verdict {
        waves_seen: summaries.sum(|summary| summary.waves_seen),
        waves_traced: observed.waves.values().map(|waves| waves.traced).sum(),
        synthetic: dispatch.synthetic,
        doubts,
        notes,
        adviser: dispatch.options().adviser,
    }
}

fn wrong_arch(dispatch: &Dispatch) -> Option<Doubt> {
    let given = dispatch.options().arch.filter(|&given| Some(given) != dispatch.target())?;
    Some(Doubt::WrongArch { given, generation: dispatch.generation(), target: dispatch.target() })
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
    let in_mid_code = summaries
        .positive(|summary| summary.waves_ended_in_mid_code)
        .map(|count| Doubt::EndedInMidCode { count });
    let of_engines = summaries.0.iter().flat_map(|&(engine, summary)| {
        let size = summary.bytes;
        let zeros =
            summary.zeros.as_ref().map(|run| Doubt::Zeros { engine, start: run.start, end: run.end, size });
        let leap =
            summary.time_leap.map(|leap| Doubt::TimeLeap { engine, at: leap.at.0, cycles: leap.cycles });
        [zeros, leap]
    });
    of_engines.chain([lost, cut_off, invalid, incomplete, in_mid_code]).flatten()
}

fn gaps(summaries: Summaries<'_>) -> Option<Doubt> {
    let earliest = |&(engine, summary): &(u32, &Summary)| {
        Some((engine, *summary.gaps.iter().min_by_key(|gap| gap.from)?))
    };
    let (engine, first) = summaries.0.iter().find_map(earliest)?;
    let count = summaries.sum(|summary| summary.gap_count);
    Some(Doubt::Gaps { count, engine, from: first.from.0, to: first.to.0 })
}

/// A trace that could not be read says nothing of where waves ran.
fn no_instructions(dispatch: &Dispatch, summaries: Summaries<'_>, observed: &Observed) -> Option<Doubt> {
    let is_known = !observed.has_failed && dispatch.recorded_totals().is_none();
    (is_known && summaries.sum(|summary| summary.instructions) == 0).then(|| {
        let traced_cus: BTreeSet<u8> =
            dispatch.engines.iter().filter_map(|engine| engine.traced_cu).collect();
        let busy_cus = observed.busy_cus.iter().copied().collect();
        Doubt::NoInstructions { traced_cus: traced_cus.into_iter().collect(), busy_cus }
    })
}

fn missing_code(dispatch: &Dispatch, raw: &Raw, summaries: Summaries<'_>) -> Vec<Doubt> {
    let mut first_by_id = BTreeMap::<u64, Pc>::new();
    for &pc in summaries.0.iter().flat_map(|(_, summary)| &summary.missing_code) {
        first_by_id.entry(pc.code_object).or_insert(pc);
    }
    let (program, findings, adviser) = (raw.program(), &raw.bound().findings, dispatch.options().adviser);
    let doubt = |pc: Pc| {
        let file = program.objects().and_then(|objects| objects.file(pc));
        match (file.map(|(file, _)| (file, file.opened(program.generation()))), pc.code_object) {
            (Some((_, Err(unusable))), _) => adviser.bad_file(&unusable),
            (Some((file, Ok(_))), _) => Doubt::OutsideCode { pc, file: file.extent.clone() },
            (None, 0) => Doubt::UnknownAddress {
                address: GpuAddress(pc.address),
                candidate: findings.hints.get(&pc).cloned(),
            },
            (None, id) => Doubt::MissingCode { id },
        }
    };
    let unreadable = findings.unreadable.iter().filter(|_| !first_by_id.is_empty()).map(AsRef::as_ref);
    let bad_files = findings.unused.iter().chain(unreadable).map(|error| adviser.bad_file(error));
    bad_files.chain(first_by_id.values().copied().take(MOST_MISSING_CODE).map(doubt)).collect()
}

/// The code is there and a wave left it, in a trace that shows no damage of its own.
fn mismatch(raw: &Raw, summaries: Summaries<'_>) -> Option<Doubt> {
    let objects = raw.program().objects()?;
    let is_whole = |engine: &&(u32, &Summary)| {
        let Summary { gap_count, unmatched, instructions, .. } = *engine.1;
        let lost_tokens =
            gap_count > 0 && unmatched as f64 <= instructions as f64 * MOST_UNMATCHED_IN_RIGHT_CODE;
        !lost_tokens && damage(Summaries(&[**engine])).next().is_none()
    };
    let mut places = summaries.0.iter().filter(is_whole).filter_map(|(_, summary)| summary.first_unmatched);
    let pc = places.find(|&pc| objects.line(pc).is_some())?;
    Some(Doubt::Mismatch { pc, file: objects.file(pc)?.0.extent.clone() })
}

/// What is wrong with the metadata and the line info of the kernels that were traced.
fn damaged_code(raw: &Raw, observed: &Observed) -> Vec<Note> {
    let Some(objects) = raw.program().objects() else { return Vec::new() };
    let traced = observed.waves.iter().filter(|(_, waves)| waves.traced > 0).filter_map(|(entry, _)| *entry);
    let faults: BTreeSet<_> = traced.flat_map(|entry| objects.damage(entry)).collect();
    faults.into_iter().map(|(file, problem)| Note::DamagedCode { file: file.clone(), problem }).collect()
}
