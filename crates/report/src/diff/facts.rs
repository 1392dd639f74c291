//! What a diff says in sentences.

use wavetap_analyze::diff::{Change, DispatchDiff, Scatter};
use wavetap_analyze::explain::Finding;

use crate::Tone;
use crate::explain::machine::needs;
use crate::explain::{kernel_name, mean, percent};
use crate::number::{counted, grouped};

pub const MATRIX_LABEL: &str = "matrix issue and stall";

pub fn is_unchanged(pair: &DispatchDiff) -> bool {
    pair.time().is_some_and(|time| time.change == 0.0)
        && pair.causes.is_empty()
        && pair.instructions.is_empty()
}

pub fn title(pair: &DispatchDiff) -> String {
    let [before, after] = [&pair.before, &pair.after].map(|side| kernel_name(side.kernel.as_deref()));
    arrow(before, after)
}

pub fn outcome(pair: &DispatchDiff) -> (Tone, String) {
    let Some(time) = pair.time() else {
        return (Tone::Warning, "cannot be compared, for want of waves".to_owned());
    };
    let (tone, direction) = if time.change < 0.0 { (Tone::Good, "less") } else { (Tone::Bad, "more") };
    let amount = format!("{} {direction} time", percent(time.relative().abs()));
    match time {
        _ if is_unchanged(pair) => (Tone::Good, "no change".to_owned()),
        _ if time.change == 0.0 => (Tone::Good, "no change in time".to_owned()),
        _ if time.is_within_noise() => (Tone::Good, "no change in time beyond noise".to_owned()),
        _ if time.noise_known => (tone, amount),
        _ => (Tone::Warning, amount + ", noise unknown"),
    }
}

/// `before → after`, or one of them if they are equal.
pub fn arrow(before: String, after: String) -> String {
    if before == after { after } else { format!("{before} → {after}") }
}

pub fn of(pair: &DispatchDiff) -> Vec<(&'static str, String)> {
    if is_unchanged(pair) {
        return Vec::new();
    }
    let figures = [
        ("Duration", pair.duration.map(account)),
        ("One wave", pair.wave.map(account)),
        ("Noise", noise(pair)),
        ("Grid", grid(pair)),
        ("Resources", resources(pair)),
        ("Code", code(pair)),
    ];
    let gone = pair.findings_gone.iter().map(|gone| ("Finding gone", finding(gone)));
    let new = pair.findings_new.iter().map(|new| ("New finding", finding(new)));
    figures.into_iter().filter_map(|(label, text)| Some((label, text?))).chain(gone).chain(new).collect()
}

fn account(change: Change) -> String {
    let margin = crate::number::percent(change.noise, change.before);
    let noise = match change {
        _ if change.significant => format!("beyond noise of ±{margin}"),
        _ if change.noise_known => format!("within noise of ±{margin}"),
        _ => "noise unknown".to_owned(),
    };
    let cycles = arrow(mean(change.before), mean(change.after));
    format!("{cycles} cycles ({:+.1}%, {noise})", 100.0 * change.relative())
}

fn noise(pair: &DispatchDiff) -> Option<String> {
    const ONE_RUN: &str = "one run against one cannot show the scatter between runs";
    let runs = format!("{} before and {} after", counted(pair.before.runs, "run"), grouped(pair.after.runs));
    Some(match (pair.scatter, pair.wave.or(pair.duration)?.noise_known) {
        (Scatter::Runs, true) => format!("the scatter between runs; figures are means of {runs}"),
        (Scatter::Runs, false) => format!("{runs} are too few to tell"),
        (_, true) => format!("the scatter within each run; {ONE_RUN}"),
        (_, false) => format!("too few workgroups were traced to tell; {ONE_RUN}"),
    })
}

fn finding(finding: &Finding) -> String {
    let saving = (finding.max_saving > 0.0).then(|| format!(", up to {:.0}%", 100.0 * finding.max_saving));
    format!("{} ({}{})", finding.title, finding.remedy, saving.unwrap_or_default())
}

fn grid(pair: &DispatchDiff) -> Option<String> {
    let [before, after] = [&pair.before, &pair.after].map(|side| side.verdict.waves_seen);
    (before != after).then(|| {
        format!(
            "{} → {} on the traced engines, so a wave may not do the same work",
            grouped(before),
            counted(after, "wave")
        )
    })
}

fn resources(pair: &DispatchDiff) -> Option<String> {
    let [before, after] = [&pair.before, &pair.after].map(|side| {
        let room = side
            .resources
            .limits
            .first()
            .map(|limit| format!("room for {} per SIMD", counted(limit.waves_per_simd, "wave")));
        let target = side.target.map(|target| target.to_string());
        Vec::from_iter(target.into_iter().chain(needs(&side.resources)).chain(room))
    });
    let only_in = |one: &[String], other: &[String]| {
        Vec::from_iter(one.iter().filter(|need| !other.contains(need)).map(String::as_str)).join(", ")
    };
    let (before, after) = (only_in(&before, &after), only_in(&after, &before));
    (!before.is_empty() && !after.is_empty()).then(|| arrow(before, after))
}

fn code(pair: &DispatchDiff) -> Option<String> {
    if pair.before.has_code != pair.after.has_code {
        let side = if pair.before.has_code { "after" } else { "before" };
        return Some(format!("none {side}, so causes and findings cannot be compared"));
    }
    let (gone, new) = (grouped(pair.removed_instructions), grouped(pair.added_instructions));
    (pair.paired_instructions > 0).then(|| {
        format!("{} paired, {gone} gone, {new} new", counted(pair.paired_instructions, "instruction"))
    })
}
