//! The short phrases of the report.

use std::collections::BTreeSet;

use wavetap_codeobj::short_name;
use wavetap_core::GpuAddress;
use wavetap_crash::{Confidence, Crash, Group, SourceFrame, WaveName};
use wavetap_dbgapi::StopReasons;

use crate::number::grouped;

pub(super) fn confidence_word(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Low => "low",
        Confidence::Medium => "medium",
        Confidence::High => "high",
    }
}

pub(super) fn state(group: &Group) -> String {
    if group.stop_reasons.is_empty() && group.is_halted {
        "halted".to_owned()
    } else {
        reasons(group.stop_reasons)
    }
}

pub(super) fn reasons(reasons: StopReasons) -> String {
    if reasons.is_empty() {
        "running".to_owned()
    } else {
        flag_words(reasons.iter_names().map(|(name, _)| name))
    }
}

pub(super) fn flag_words<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| name.to_lowercase().replace('_', " ")).collect::<Vec<_>>().join(", ")
}

pub(super) fn kernel(group: &Group) -> String {
    group.kernel.as_deref().map_or("an unknown kernel".to_owned(), short_name)
}

pub(super) fn place(group: &Group) -> String {
    within(group.function.as_deref(), group.offset, group.pc)
}

pub(super) fn within(function: Option<&str>, offset: Option<u64>, address: GpuAddress) -> String {
    match (function, offset) {
        (Some(function), Some(offset)) => format!("{}+{offset:#x}", short_name(function)),
        _ => address.to_string(),
    }
}

pub(super) fn location(frame: &SourceFrame) -> Option<String> {
    let file = frame.file.as_deref()?;
    Some(frame.line.map_or(file.to_owned(), |line| format!("{file}:{line}")))
}

pub(super) fn short_location(frame: &SourceFrame) -> Option<String> {
    location(frame)?.rsplit(['/', '\\']).next().map(str::to_owned)
}

pub(super) fn ranks(crash: &Crash, group: &Group) -> String {
    let ranks: BTreeSet<_> = group.waves.iter().map(|&wave| crash.waves[wave].name.rank as u64).collect();
    runs(ranks, 8)
}

pub(super) fn wave_name(crash: &Crash, WaveName { rank, id }: WaveName) -> String {
    if crash.ranks.len() > 1 { format!("rank {rank}'s wave {id}") } else { format!("wave {id}") }
}

pub(super) fn coordinates([x, y, z]: [u32; 3]) -> String {
    format!("({x},{y},{z})")
}

pub(super) fn lanes(mask: u64) -> String {
    if mask == 0 { "none".to_owned() } else { runs((0..64).filter(|lane| mask >> lane & 1 != 0), 8) }
}

/// Ascending numbers as in `1-4, 7`.
pub(super) fn runs(numbers: impl IntoIterator<Item = u64>, most: usize) -> String {
    let numbers: Vec<_> = numbers.into_iter().collect();
    let mut runs = numbers.chunk_by(|before, after| before + 1 == *after);
    let shown = runs.by_ref().take(most).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    with_rest(shown, runs.map(<[u64]>::len).sum())
}

/// The first few items, and how many more there are.
pub(super) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    with_rest(shown, items.count())
}

fn with_rest(shown: String, rest: usize) -> String {
    if rest == 0 { shown } else { format!("{shown} and {} more", grouped(rest)) }
}
